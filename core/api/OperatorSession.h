#pragma once

#include "api/McpSession.h"
#include "base/Lineage.h"
#include "rpc/MessageChannel.h"

#include <map>

namespace glovebox {

class Engine;
class OperatorSession;

/// One request on the operator socket, while it is being answered.
struct OperatorRequest {
    Engine *engine = nullptr;
    std::shared_ptr<OperatorSession> session;
    qint64 id = 0;
    QJsonObject params;
    QByteArray blob;
    CancelToken cancel;

    QString text(const QString &name) const { return params[name].toString(); }
    /// The sandbox that "id" names.
    Result<std::shared_ptr<Sandbox>> sandbox() const;
    /// The same, once its desktop takes input.
    Task<Result<std::shared_ptr<Sandbox>>> runningSandbox() const;

    void update(const QJsonObject &json, const QByteArray &bytes = {}) const;
    /// Says that a request holds this one up, but not which, nor how to decide it: the client may be an agent.
    void sayHeld(const Approval &approval) const;
    /// Waits until the client has taken all updates. False once the request is cancelled.
    Task<bool> drained() const;
};

/// Starts a reserved sandbox, with updates on its progress, and ends it if the request is cancelled first.
Task<Result<>> startWithProgress(OperatorRequest request, std::shared_ptr<Sandbox> sandbox);

using OperatorMethods = QMap<QString, Task<Result<Message>> (*)(OperatorRequest)>;

// docs/operator-protocol.md describes them.
OperatorMethods approvalMethods();
OperatorMethods checkpointMethods();
OperatorMethods controlMethods();
OperatorMethods engineMethods();
OperatorMethods networkMethods();
OperatorMethods sandboxMethods();
OperatorMethods transferMethods();
OperatorMethods watchMethods();

/// One client of the operator socket.
class OperatorSession : public QObject, public std::enable_shared_from_this<OperatorSession> {
    Q_OBJECT

public:
    OperatorSession(Engine *engine, std::unique_ptr<QLocalSocket> socket, QString user, pid_t process);

    MessageChannel &channel() { return m_channel; }
    /// As in "alice (window)", for the log.
    QString operatorName() const;

    /// The process that this one relays MCP for, as in Lineage; empty if there is none.
    QString mcpClient() const { return m_mcpClient; }

    /// Ends the sandbox when this session ends.
    void own(const std::shared_ptr<Sandbox> &sandbox) { m_owned.push_back(sandbox); }

    // What one request leaves for a later one.
    std::shared_ptr<McpSession> mcp;
    QByteArray stagedFiles;
    /// Why the client could not store a sandbox's downloads; empty if it could.
    Completion<QString> collected;

Q_SIGNALS:
    void ended();

private:
    void receive(const Message &message);
    Task<> answer(QString method, OperatorRequest request);
    Result<Message> greet(const QJsonObject &params);
    bool comesFromAgent() const;
    void end();

    Engine *m_engine;
    MessageChannel m_channel;
    QString m_user;
    Lineage m_lineage;
    QString m_mcpClient;
    std::optional<QString> m_client;
    OperatorMethods m_methods;
    std::map<qint64, CancelToken> m_running;
    std::vector<std::weak_ptr<Sandbox>> m_owned;
};

} // namespace glovebox
