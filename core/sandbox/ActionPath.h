#pragma once

#include "action/Description.h"
#include "sandbox/AgentTransfer.h"
#include "sandbox/CallQueue.h"
#include "sandbox/IntentGate.h"
#include "sandbox/SandboxContext.h"

namespace glovebox {

/// The one path of every action: describe, judge, record, ask a person if need be, perform, settle, record.
class ActionPath {
public:
    /// Both outlive the path and its tasks.
    ActionPath(SandboxContext *context, CallQueue *queue) : m_context(context), m_queue(queue) {}

    Task<Outcome> run(std::shared_ptr<CallRun> run);

    /// Lets go of the keys and buttons that the agent left down.
    Task<> releaseInput();

    qint64 actionCount() const { return m_actionCount; }
    /// How many actions that are not passive have been performed.
    qint64 changeCount() const { return m_changeCount; }

private:
    Task<Outcome> runAction(std::shared_ptr<CallRun> run, size_t index);
    /// For a call that cannot even be judged.
    Task<Outcome> reject(std::shared_ptr<CallRun> run, Error problem);
    Task<Outcome> recordClaim(gesture::Claim claim);

    /// Counts the action against the rate limit, and fetches the cargo that it would take out of the guest.
    Task<Result<Decision>> decideFirst(Action action, Cargo *cargo, CancelToken cancel);
    Decision decide(const Action &action) const;
    /// Returns once a person has approved and the run has its turn again.
    Task<Result<>> awaitApproval(std::shared_ptr<CallRun> run, size_t index, Decision decision,
                                 std::optional<Cargo> cargo, qint64 seq);
    Task<Outcome> perform(const std::shared_ptr<CallRun> &run, size_t index, std::optional<Cargo> cargo);
    Task<Outcome> afterFailure(std::shared_ptr<CallRun> run, Outcome outcome, qint64 changesBefore);
    Description describeNow(const Action &action) const;

    SandboxContext *m_context;
    CallQueue *m_queue;
    QString m_typedLine;
    ActionRate m_rate;
    /// They hold only for the guest as the agent had left it when they were raised.
    QStringList m_openRequests;
    qint64 m_changeCount = 0;
    qint64 m_actionCount = 0;
};

} // namespace glovebox
