#pragma once

#include "sandbox/actions/ActionPipeline.h"

namespace glovebox {

/// Carries out a sandbox's changes of control, and the input of a person who has taken over.
class TakeoverController : public QObject {
    Q_OBJECT

public:
    /// All three outlive it and its tasks.
    TakeoverController(SandboxContext *context, CallQueue *calls, ActionPipeline *pipeline);

    /// Neither judged nor recorded. `events` are as for the operator method control.input.
    Task<Result<>> giveInput(QJsonArray events);

Q_SIGNALS:
    /// Keys and buttons that are down belong to someone who no longer acts.
    void inputAbandoned();

private:
    void follow();
    void followHalt();
    void followHolder();
    void record(const QString &state, const QString &note);

    SandboxContext *m_context;
    CallQueue *m_calls;
    ActionPipeline *m_pipeline;
    ControlState::Holder m_holder = ControlState::Holder::Agent;
    bool m_halted = false;
    /// Cancelled when the takeover ends.
    CancelToken m_takeover;
};

} // namespace glovebox
