#pragma once

#include "action/Dialect.h"
#include "sandbox/Checkpoints.h"
#include "sandbox/Handover.h"
#include "sandbox/Timekeeper.h"

namespace glovebox {

class Archivist;
class NetworkHome;

/// What the engine lends to each sandbox. All of it outlives them.
struct SandboxServices {
    Archivist *archivist = nullptr;
    ImageStore *images = nullptr;
    Launcher *launcher = nullptr;
    ApprovalQueue *approvals = nullptr;
    NetworkHome *network = nullptr;
    Grants *grants = nullptr;
    ScreenReader *reader = nullptr;
};

/// The answer to a vendor's turn.
struct TurnResult {
    QJsonValue reply;
    /// That of the first call that did not succeed, else that of the last.
    Outcome outcome;
    /// As in Turn::leavesSafetyCheckOpen().
    bool endsConversation = false;
};

/// One throwaway desktop, from its reservation to its end.
class Sandbox : public QObject, public std::enable_shared_from_this<Sandbox> {
    Q_OBJECT

public:
    /// A reserved sandbox has an id and a token, and as yet no VM and no log.
    enum class State { Reserved, Starting, Running, Stopping, Ended };

    struct Ending {
        QString reason;
        QString message;
    };

    Sandbox(SandboxOptions options, SandboxServices services);

    const QString &id() const { return m_context->id; }
    const QByteArray &token() const { return m_token; }
    State state() const { return m_state; }
    bool hasStarted() const { return !m_created.isEmpty(); }
    const Ending &ending() const { return m_ending; }
    const std::shared_ptr<SandboxContext> &context() const { return m_context; }
    Viewport viewport() const;
    QJsonObject toJson() const;

    /// Starts a reserved sandbox, in the background.
    void start();
    /// Starts it if need be. An error says why it ended instead.
    Task<Result<>> waitUntilRunning(CancelToken cancel);
    /// Returns once the VM and its files are gone. The first ending is the one recorded.
    Task<> end(Ending ending);

    /// Runs when the sandbox ends, while its VM still does, and adds a sentence to the ending. It may wait for a
    /// person, unless the engine is stopping. Removing the sandbox a second time abandons it.
    using Errand = std::function<Task<QString>()>;
    /// There is room for one; an empty one clears it.
    Result<> setLastErrand(Errand errand);
    bool hasLastErrand() const { return m_lastErrand != nullptr; }

    Task<Outcome> submit(Call call, Caller caller);
    Task<Outcome> resume(QString handle, Caller caller);
    /// Runs the turn's calls in order, until one does not succeed. `turnId` serves the calls that have no id.
    Task<Result<TurnResult>> act(Dialect dialect, QJsonValue untrusted, Caller caller, QString turnId = {});

    /// Releases the keys and buttons that the agent left down.
    Task<> agentLeft();
    Handover &handover() { return m_handover; }
    Checkpoints &checkpoints() { return m_checkpoints; }
    /// Makes a reserved sandbox start as a copy of another.
    void forkFrom(ForkOrigin origin);
    QStringList templateWarnings() const { return m_vm.templateWarnings(); }
    void sampleUsage() { m_vm.sampleUsage(); }

Q_SIGNALS:
    void changed();

private:
    Task<> releaseInput();
    Task<> boot();
    Task<QString> runLastErrand();
    Task<Result<>> bringUp();
    Task<Result<>> openLog();
    Task<Outcome> runCall(std::shared_ptr<CallRun> run);
    Outcome explainEnding(Outcome outcome) const;
    Failure endedError() const;
    void showProgress(BuildProgress progress);
    void setState(State state);

    SandboxServices m_services;
    std::shared_ptr<SandboxContext> m_context;
    QByteArray m_token;
    QString m_created;
    State m_state = State::Reserved;
    Notifier m_stateChanged;
    BuildProgress m_progress;
    Ending m_ending;
    bool m_booting = false;
    CancelToken m_stopBoot;
    Errand m_lastErrand;
    /// The reason of each call to end().
    QStringList m_endRequests;
    SandboxVm m_vm;
    CallQueue m_calls;
    ActionPath m_path;
    /// Its hash, and the id that it was given.
    std::pair<QByteArray, QString> m_unansweredTurn;
    Timekeeper m_time;
    Handover m_handover;
    Checkpoints m_checkpoints;
};

} // namespace glovebox
