#include "sandbox/SandboxContext.h"

namespace glovebox {

Task<Result<std::shared_ptr<const Approval>>> SandboxContext::raiseApproval(ApprovalRequest request, qint64 subject)
{
    request.sandbox = id;
    request.task = options.task;
    for (const auto &[claimSubject, text] : claims.asKeyValueRange())
        request.claims += {claimSubject, text};
    GB_CO_LET(const auto approval, approvals->raise(request, policy().approvalExpiry()));
    const auto recorded = co_await log->append({.kind = "approval",
                                                .facts = {{"request", approval->id},
                                                          {"rule", request.rule},
                                                          {"fingerprint", QString(request.fingerprint().toHex())}},
                                                .png = request.png,
                                                .action = subject});
    if (!recorded) {
        approvals->cancel(approval->id, recorded.error().message);
        co_return Failure(recorded.error());
    }
    co_return approval;
}

Task<Result<>> SandboxContext::recordDecision(std::shared_ptr<const Approval> approval, qint64 subject)
{
    GB_CO_TRY(co_await log->append({.kind = "decision",
                                    .facts = {{"request", approval->id},
                                              {"state", approvalStateName(approval->state)},
                                              {"by", approval->decidedBy}},
                                    .texts = {{"note", approval->note}},
                                    .action = subject}));
    co_return {};
}

} // namespace glovebox
