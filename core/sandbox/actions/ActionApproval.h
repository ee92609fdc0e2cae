#pragma once

#include "sandbox/actions/ActionCard.h"
#include "sandbox/actions/CallQueue.h"

namespace glovebox {

/// Puts one sandbox's held actions before a person, and tells whether the screen is still as they saw it.
class ActionApproval {
public:
    /// Both outlive it and its tasks.
    ActionApproval(SandboxContext *context, CallQueue *queue) : m_context(context), m_queue(queue) {}

    /// Returns once a person has approved the step, and its call has its turn again. `again` is why they are asked
    /// anew.
    Task<Result<std::shared_ptr<const Approval>>> ask(std::shared_ptr<PendingCall> run, const Step *step,
                                                      QString again);

    /// A sentence on what is different, at this very moment, from what was `seen`. `now` is a later observation.
    Task<Result<std::optional<QString>>> changeSince(const Observation *seen, const Observation *now);

    /// Cancels the open approvals, which hold only for the guest as it was when they were raised.
    void withdrawAll(const QString &why);

private:
    SandboxContext *m_context;
    CallQueue *m_queue;
    QStringList m_open;
};

} // namespace glovebox
