#pragma once

#include "sandbox/actions/ActionApproval.h"
#include "sandbox/actions/LoopDetector.h"
#include "sandbox/text/ScreenText.h"

namespace glovebox {

/// The one way of every action, which runStep() shows whole.
class ActionPipeline {
public:
    /// Both outlive the path and its tasks.
    ActionPipeline(SandboxContext *context, CallQueue *queue)
        : m_context(context), m_queue(queue), m_observer(context), m_approval(context, queue), m_text(context)
    {
    }

    Task<Outcome> run(std::shared_ptr<PendingCall> run);

    /// Lets go of the keys and buttons that the agent left down.
    Task<> releaseInput();
    /// The same, for a caller that does not have the turn.
    Task<> releaseInputBetweenCalls();

    /// Cancels the requests of held actions.
    void withdrawRequests(const QString &why) { m_approval.withdrawAll(why); }
    /// The desktop is no longer as the agent left it. No input is performed until a result has told it so.
    /// `memory` is what rules then know of it.
    void noteDesktopChanged(const QString &notice, const ScreenObserver::Memory &memory = {});
    ScreenObserver::Memory memory() const { return m_observer.memory(); }

    qint64 actionCount() const { return m_actionCount; }
    /// How many actions that are not passive have been performed.
    qint64 changeCount() const { return m_changeCount; }

private:
    Task<Outcome> runAction(std::shared_ptr<PendingCall> run, size_t index);
    Task<Outcome> runStep(std::shared_ptr<PendingCall> run, Step step);
    /// For a call that cannot even be judged.
    Task<Outcome> reject(std::shared_ptr<PendingCall> run, Error problem);
    Task<Outcome> recordClaim(gesture::Claim claim);

    Task<Result<>> takeTurn(std::shared_ptr<PendingCall> run, Step *step);
    /// Reads the screen, and fetches what the step would take out of the guest.
    Task<Result<>> observe(std::shared_ptr<PendingCall> run, Step *step);
    /// By the rules and then, if there is one, by the external reviewer.
    Task<Result<>> evaluate(std::shared_ptr<PendingCall> run, Step *step);
    Task<Result<>> consultReviewer(std::shared_ptr<PendingCall> run, Step *step);
    Task<Result<>> recordVerdict(std::shared_ptr<PendingCall> run, Step *step);
    /// After a yes: whether it still holds. If not, the step is as it now is, and this says why it is asked again.
    Task<Result<std::optional<QString>>> checkAgain(std::shared_ptr<PendingCall> run, Step *step);
    Task<Outcome> recordResult(std::shared_ptr<PendingCall> run, const Step *step, Outcome outcome,
                               Milliseconds duration);
    Task<Outcome> perform(std::shared_ptr<PendingCall> run, const Step *step);
    /// For a call that performs its own action.
    Task<> recordLateResult(Task<Outcome> performing, qint64 action);
    Task<QString> warnOfRepeats(QByteArray input, const Step *step);
    Task<> releaseAfterFailure(std::shared_ptr<PendingCall> run, qint64 changesBefore);
    /// Adds what the agent should know as its call ends. Waits while a person has the desktop.
    Task<Outcome> conclude(std::shared_ptr<PendingCall> run, Outcome outcome);

    SandboxContext *m_context;
    CallQueue *m_queue;
    ScreenObserver m_observer;
    ActionApproval m_approval;
    ScreenText m_text;
    ActionLimits m_limits;
    LoopDetector m_repeats;
    QString m_notice;
    qint64 m_changeCount = 0;
    qint64 m_actionCount = 0;
};

} // namespace glovebox
