#pragma once

#include "action/Dialect.h"
#include "sandbox/control/TakeoverController.h"
#include "sandbox/lifecycle/Checkpoints.h"
#include "sandbox/lifecycle/TimeLimits.h"

namespace glovebox {

/// What its process lends a sandbox. All of it outlives it.
struct SandboxServices {
    EngineClient *engine = nullptr;
    Launcher *launcher = nullptr;
    ScreenReader *reader = nullptr;
    std::function<QList<Secret>()> secrets;
    /// The ports of this machine that no map may lead to.
    std::shared_ptr<const OwnAddresses> ownAddresses;
};

/// The answer to a vendor's turn.
struct TurnResult {
    QJsonValue reply;
    /// That of the first call that did not succeed, else that of the last.
    Outcome outcome;
    /// As in Turn::leavesSafetyCheckOpen().
    bool endsConversation = false;
};

/// One throwaway desktop, from its reservation to its end. It lasts as long as its process, and so outlives every task.
class Sandbox : public QObject {
    Q_OBJECT

public:
    /// A reserved sandbox has an id, and as yet no VM and no log.
    enum class State { Reserved, Starting, Running, Stopping, Ended };

    struct Ending {
        QString reason;
        QString message;
    };

    Sandbox(QString id, SandboxOptions options, SandboxServices services);

    const QString &id() const { return m_context->id; }
    State state() const { return m_state; }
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
    using ShutdownHook = std::function<Task<QString>()>;
    /// There is room for one; an empty one clears it.
    Result<> setShutdownHook(ShutdownHook hook);
    bool hasShutdownHook() const { return m_shutdownHook != nullptr; }

    Task<Outcome> submit(Call call, Caller caller);
    Task<Outcome> resume(QString handle, Caller caller);
    /// Runs the turn's calls in order, until one does not succeed. `turnId` serves the calls that have no id.
    Task<Result<TurnResult>> act(Dialect dialect, QJsonValue untrusted, Caller caller, QString turnId = {});

    /// Releases the keys and buttons that the agent left down.
    Task<> agentLeft();
    void noteAgentActivity() { m_calls.noteActivity(); }
    TakeoverController &takeover() { return m_takeover; }
    Checkpoints &checkpoints() { return m_checkpoints; }
    /// Makes a reserved sandbox start as a copy of another.
    void forkFrom(ForkOrigin origin);
    QStringList warnings() const { return m_vm.warnings(); }
    bool isEngineStopping() const { return m_endRequests.contains("engine_stopped"); }

Q_SIGNALS:
    void changed();

private:
    Task<> releaseInput();
    Task<> boot();
    Task<QString> runShutdownHook();
    Task<Result<>> bringUp();
    Task<Outcome> runCall(std::shared_ptr<PendingCall> run);
    Outcome explainEnding(Outcome outcome) const;
    Failure endedError() const;
    void setState(State state);

    SandboxServices m_services;
    std::shared_ptr<SandboxContext> m_context;
    QString m_created;
    State m_state = State::Reserved;
    Notifier m_stateChanged;
    BuildProgress m_progress;
    Ending m_ending;
    bool m_booting = false;
    CancelToken m_stopBoot;
    ShutdownHook m_shutdownHook;
    /// The reason of each call to end().
    QStringList m_endRequests;
    SandboxVm m_vm;
    CallQueue m_calls;
    ActionPipeline m_pipeline;
    /// Its hash, and the id that it was given.
    std::pair<QByteArray, QString> m_unansweredTurn;
    TimeLimits m_time;
    TakeoverController m_takeover;
    Checkpoints m_checkpoints;
};

} // namespace glovebox
