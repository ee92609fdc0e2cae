#pragma once

#include "sandbox/actions/ActionPipeline.h"
#include "sandbox/lifecycle/SandboxVm.h"

namespace glovebox {

/// All that saves a sandbox's VM or takes it back in time. Only the guest goes back: the log, the policy, the grants
/// and every count stay as they are. One of these runs at a time, and `by` is the operator, for the log.
class Checkpoints : public QObject {
    Q_OBJECT

public:
    /// All four outlive it, and its owner keeps it alive while a task of it runs.
    Checkpoints(SandboxContext *context, SandboxVm *vm, CallQueue *calls, ActionPipeline *pipeline)
        : m_context(context), m_vm(vm), m_calls(calls), m_pipeline(pipeline)
    {
    }

    /// Between two of the agent's calls. Without a name, it gets the next free number.
    Task<Result<QJsonObject>> take(QString name, Principal by);
    Task<Result<>> remove(QString name);
    /// To the latest, if `name` is empty. The checkpoints all stay.
    Task<Result<QJsonObject>> rewind(QString name, Principal by);
    /// To the template as the sandbox began with it.
    Task<Result<>> reset(Principal by);
    /// Has the engine start a copy, of the present moment if `name` is empty. Returns its id.
    Task<Result<QString>> fork(QString name, Principal by);
    Task<Result<>> saveTemplate(QString name, Principal by);
    Task<Result<>> setKept(bool kept, Principal by);

    /// Ends what is under way, refuses more, and deletes the checkpoints.
    Task<> close();

    /// The fields `checkpoints` and `busy` of a sandbox.
    void describe(QJsonObject &json) const;

Q_SIGNALS:
    void changed();

private:
    using Turn = std::shared_ptr<void>;

    Task<Result<Turn>> takeTurn(QString activity);
    Result<Checkpoint> find(const QString &name) const;
    Task<Result<Checkpoint>> capture();
    Task<Result<>> copyDisk(QString path);
    /// Takes over `vm`, also on failure.
    Task<Result<>> goBack(std::shared_ptr<Vm> vm, Checkpoint state, Event event, QString notice);
    void stopAgent();
    QString nextMachineName();

    SandboxContext *m_context;
    SandboxVm *m_vm;
    CallQueue *m_calls;
    ActionPipeline *m_pipeline;
    std::vector<Checkpoint> m_checkpoints;
    int m_lastNumber = 0;
    int m_machines = 1;
    /// Empty while nothing is under way.
    QString m_activity;
    Notifier m_turnEnded;
    CancelToken m_closed;
};

} // namespace glovebox
