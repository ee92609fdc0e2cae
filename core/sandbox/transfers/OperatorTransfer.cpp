#include "sandbox/transfers/OperatorTransfer.h"

#include "sandbox/ApprovalService.h"
#include "sandbox/Verdicts.h"

namespace glovebox {

namespace {

Task<Result<>> askAboutTransfer(std::shared_ptr<SandboxContext> context, OperatorTransfer transfer, Decision decision,
                                qint64 seq)
{
    const TransferPayload &payload = transfer.payload;
    const ApprovalRequest card{.rule = decision.rule,
                               .reason = decision.reason,
                               .type = payload.isClipboard() ? "clipboard" : "files",
                               .summary = payload.summary(),
                               .text = payload.preview(),
                               .demand = decision.demand};
    const ApprovalService::Waiter waiter{transfer.cancel, "The transfer was cancelled.",
                                         [&transfer](const auto &approval) { transfer.onHeld(*approval); }};
    GB_CO_TRY(co_await ApprovalService(context.get()).request(card, seq, waiter));

    // The policy may have changed while the person thought.
    TransferPayload again = payload;
    if (const Decision now = co_await judgePayload(context.get(), &again); now.verdict == Verdict::Deny)
        co_return refusedByPolicy(now);
    if (again.tree.entries.size() != payload.tree.entries.size())
        co_return failure(ErrorKind::Refused, "Not performed: the policy has changed. %1", again.tree.leftOut.last());
    co_return {};
}

} // namespace

Task<Result<TransferPayload>> runOperatorTransfer(std::shared_ptr<SandboxContext> context, OperatorTransfer transfer)
{
    TransferPayload &payload = transfer.payload;
    GB_CO_LET(const Decision decision,
              co_await inspectPayload(context.get(), &payload, largestFileTransfer, transfer.cancel));
    const Event event{.kind = EventKind::Transfer,
                      .facts = {{"type", payload.isClipboard() ? "clipboard" : "files"},
                                {"direction", payload.goesIn() ? "to_guest" : "from_guest"},
                                {"bytes", payload.tree.bytes()},
                                {"by", transfer.by.name()}},
                      .texts = {{"summary", payload.summary()},
                                {"path", payload.guestPath},
                                {"files", co_await runBlocking([&payload] { return payload.manifest(); })},
                                {"left_out", payload.tree.leftOut.join('\n')}}};
    GB_CO_LET(const qint64 seq, co_await context->log->append(event, {verdictEvent(decision)}));

    Result<> result;
    if (decision.verdict == Verdict::Deny)
        result = refusedByPolicy(decision);
    else if (decision.verdict == Verdict::Ask && !payload.tree.entries.empty())
        result = co_await askAboutTransfer(context, transfer, decision, seq);
    if (result)
        result = co_await deliverPayload(context.get(), payload, seq, transfer.cancel);

    const Outcome outcome = result ? Outcome() : Outcome::of(result.error());
    GB_CO_TRY(co_await context->log->append({.kind = EventKind::Result,
                                             .facts = {{"status", outcome.statusName()}},
                                             .texts = {{"text", outcome.text}},
                                             .action = seq}));
    GB_CO_TRY(result);
    co_return payload;
}

} // namespace glovebox
