#pragma once

#include "cdp/CommandReader.h"
#include "cdp/RetryGuard.h"
#include "http/Socket.h"
#include "sandbox/Sandbox.h"
#include "service/cdp/GuestBrowser.h"

#include <deque>

namespace glovebox {

/// One browser agent's connection. Its commands reach Chromium in order, each by way of the checks that its kind needs.
class CdpConnection {
public:
    /// Takes over the client's socket.
    CdpConnection(Sandbox *sandbox, int socket);

    /// Sends `acceptance` once the browser is there, and returns when the connection has ended. After an error, nothing
    /// has been sent.
    Task<Result<>> serve(HttpHead acceptance);

private:
    enum class Leftovers { Remove, Keep };

    Task<Result<>> connectToBrowser();
    Task<Outcome> openBrowser();
    Task<> readCommands();
    Task<> passCommands();
    Task<Result<>> pass(CdpMessage command);
    Task<Result<>> takeStep(CdpMessage command, Action action);
    Task<Result<>> submit(Action action, std::function<Task<Outcome>()> perform);
    Task<Outcome> outcomeOf(CdpMessage command);
    Task<Result<>> checkFilesExist(QStringList paths);
    Task<Result<>> recordBookkeeping(QString method, QString text);
    Task<> keepContext(CdpMessage command);
    Task<> passAnswers();

    void followSandbox();
    /// No later command or answer is passed on. The client is told `reason`.
    void end(const QString &reason, Leftovers leftovers = Leftovers::Remove);
    Task<> wrapUp();

    Sandbox *m_sandbox;
    SandboxContext *m_context;
    CancelToken m_ended;
    CancelToken m_cut;
    QString m_reason;
    Leftovers m_leftovers = Leftovers::Remove;
    std::shared_ptr<Socket> m_socket;
    WebSocket m_client;
    std::optional<GuestBrowser> m_browser;
    Completion<Result<>> m_opened;
    QObject m_subscription;
    /// The one under which CDP was last found to be on.
    std::shared_ptr<const Policy> m_policy;
    Notifier m_changed;

    std::deque<CdpMessage> m_commands;
    qint64 m_queuedBytes = 0;
    CommandReader m_reader;
    RetryGuard m_retries;
    bool m_pressWasRefused = false;
    /// The event that holds each long script, by its hash.
    QHash<QByteArray, qint64> m_recordedScripts;
    /// The browser contexts that are to end with the client.
    QSet<QString> m_ownContexts;
};

} // namespace glovebox
