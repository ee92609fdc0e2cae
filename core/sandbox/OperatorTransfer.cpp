#include "sandbox/OperatorTransfer.h"

#include "sandbox/ApprovalService.h"
#include "sandbox/Verdicts.h"

namespace glovebox {

namespace {

Task<Result<>> askAboutTransfer(std::shared_ptr<SandboxContext> context, OperatorTransfer transfer, Decision decision,
                                qint64 seq)
{
    const Cargo &cargo = transfer.cargo;
    const ApprovalRequest card{.rule = decision.rule,
                               .reason = decision.reason,
                               .type = cargo.isClipboard() ? "clipboard" : "files",
                               .summary = cargo.summary(),
                               .text = cargo.preview()};
    const ApprovalService::Waiter waiter{transfer.cancel, "The transfer was cancelled.",
                                         [&transfer](const auto &approval) { transfer.onHeld(*approval); }};
    GB_CO_TRY(co_await ApprovalService(context.get()).request(card, seq, waiter));

    // The policy may have changed while the person thought.
    Cargo again = cargo;
    if (const Decision now = co_await judgeCargo(context.get(), &again); now.verdict == Verdict::Deny)
        co_return refusedByPolicy(now);
    if (again.tree.entries.size() != cargo.tree.entries.size())
        co_return failure(ErrorKind::Refused, "Not performed: the policy has changed. %1", again.tree.leftOut.last());
    co_return {};
}

} // namespace

Task<Result<Cargo>> runOperatorTransfer(std::shared_ptr<SandboxContext> context, OperatorTransfer transfer)
{
    Cargo &cargo = transfer.cargo;
    GB_CO_LET(const Decision decision,
              co_await inspectCargo(context.get(), &cargo, largestFileTransfer, transfer.cancel));
    Worker hasher;
    const Event event{.kind = "transfer",
                      .facts = {{"type", cargo.isClipboard() ? "clipboard" : "files"},
                                {"direction", cargo.goesIn() ? "to_guest" : "from_guest"},
                                {"bytes", cargo.tree.bytes()},
                                {"by", transfer.by}},
                      .texts = {{"summary", cargo.summary()},
                                {"path", cargo.guestPath},
                                {"files", co_await hasher.run([&cargo] { return cargo.manifest(); })},
                                {"left_out", cargo.tree.leftOut.join('\n')}}};
    GB_CO_LET(const qint64 seq, co_await context->log->append(event, {verdictEvent(decision)}));

    Result<> result;
    if (decision.verdict == Verdict::Deny)
        result = refusedByPolicy(decision);
    else if (decision.verdict == Verdict::Ask && !cargo.tree.entries.empty())
        result = co_await askAboutTransfer(context, transfer, decision, seq);
    if (result)
        result = co_await deliverCargo(context.get(), cargo, transfer.cancel);

    const Outcome outcome = result ? Outcome() : Outcome::of(result.error());
    GB_CO_TRY(co_await context->log->append({.kind = "result",
                                             .facts = {{"status", outcome.statusName()}},
                                             .texts = {{"text", outcome.text}},
                                             .action = seq}));
    GB_CO_TRY(result);
    co_return cargo;
}

} // namespace glovebox
