#pragma once

#include "gateway/ConnectionRecord.h"
#include "sandbox/SandboxContext.h"

#include <QRegion>
#include <QTimer>

namespace glovebox {

class EngineClient;
class PasswordWatch;

/// Puts into one sandbox's log what no gate does: its screen over time, bodies, and the guest's reports. It keeps a
/// takeover out of all three, has passwords sealed, and pauses the sandbox when the log runs out of room.
class Recorder : public QObject {
    Q_OBJECT

public:
    /// The context has its log. It, the engine and this recorder last as long as the process.
    Recorder(SandboxContext *context, EngineClient *engine);

    /// Once the context's desktop is ready.
    void watchDesktop();
    /// Drops what the guest has noted so far, which after a rewind is old, and may tell of a takeover.
    void restartGuestReports();
    /// While the VM still runs.
    Task<> finish();

    /// Of a request or a reply, under the event `subject`.
    void recordBody(const Body &body, qint64 subject);
    /// The values of a request's password fields. Call it before the request is recorded.
    void notePasswords(const QStringList &untrusted);

private:
    Task<> conceal(Concealer concealer);
    void followLog(const Event &event);
    void followControl();
    void readScreensSoon();
    void followScreen(const QRegion &changed);
    void stopForTrouble(const Error &trouble);
    Task<> showScreenAgain();
    Task<> takeGuestReport(Milliseconds timeout);

    SandboxContext *m_context;
    EngineClient *m_engine;
    QTimer m_readingDelay;
    std::shared_ptr<PasswordWatch> m_passwords;
    int m_concealing = 0;
    Notifier m_concealed;
    bool m_isWatching = false;
    bool m_hasStoppedNetwork = false;
    bool m_isPrivate = false;
    /// An uptime.
    Milliseconds m_handedBack{0};
    bool m_hidesScreen = false;
    /// What has changed on the screen since it was last offered for reading.
    QRegion m_unread;
    QTimer m_reportTimer;
    bool m_isAskingGuest = false;
    Notifier m_guestAnswered;
    /// Reports are dropped until one that was asked for after the last break has come.
    qint64 m_breaks = 0;
    qint64 m_breaksPassed = 0;
    bool m_hasActedSinceReport = false;
};

} // namespace glovebox
