#include "sandbox/ActionPath.h"

#include "base/Json.h"
#include "base/Units.h"
#include "sandbox/SandboxNetwork.h"
#include "sandbox/Verdicts.h"

namespace glovebox {

namespace {

Failure cancelledBeforeStart()
{
    return failure(ErrorKind::Cancelled, "Not performed: the call was cancelled.");
}

Event actionEvent(const Call &call, const Description &description)
{
    return {
        .kind = "action",
        .facts = {{"type", description.type}, {"dialect", call.dialect}, {"points", toJsonPoints(description.points)}},
        .texts = {{"summary", description.summary},
                  {"text", description.text.raw()},
                  {"gestures", toJson(description.gestures)},
                  {"call_id", elided(call.id.raw(), KiB)},
                  {"claim", elided(call.reason.raw(), 16 * KiB)}}};
}

Event resultEvent(const Outcome &outcome, Milliseconds duration, qint64 action)
{
    QJsonObject facts{{"status", outcome.statusName()}, {"ms", qint64(duration.count())}};
    if (!outcome.png.isEmpty())
        facts["settled"] = outcome.settled;
    if (outcome.details.contains("exit"))
        facts["exit"] = outcome.details["exit"];
    return {.kind = "result", .facts = facts, .texts = {{"text", outcome.text}}, .png = outcome.png, .action = action};
}

/// A model's safety flag covers its whole call, so the person sees all of it.
Action wholeCall(const Call &call)
{
    Action whole;
    for (const Action &action : call.actions)
        whole.gestures.insert(whole.gestures.end(), action.gestures.begin(), action.gestures.end());
    return whole;
}

} // namespace

Task<Outcome> ActionPath::run(std::shared_ptr<CallRun> run)
{
    if (!co_await m_queue->takeTurn(run))
        co_return Outcome::of(cancelledBeforeStart().value());
    if (run->call.problem)
        co_return co_await reject(run, *run->call.problem);

    const size_t count = run->call.actions.size();
    Outcome outcome;
    for (size_t index = 0; index < count && outcome.isDone(); ++index) {
        const QString earlierRemark = outcome.text;
        outcome = co_await runAction(run, index);
        if (!outcome.text.contains(earlierRemark))
            outcome.text = (earlierRemark + '\n' + outcome.text).trimmed();
        if (!outcome.isDone() && count > 1)
            outcome.text = formatted("Stopped at action %1 of %2. %3", index + 1, count, outcome.text);
    }
    outcome.safetyApproved = run->call.safetyFlag && run->hasBegun;
    co_return outcome;
}

Task<> ActionPath::releaseInput()
{
    if (m_context->desktop)
        co_await m_context->desktop->input().releaseAll();
}

Task<Outcome> ActionPath::runAction(std::shared_ptr<CallRun> run, size_t index)
{
    const Action &action = run->call.actions[index];
    if (const auto *claim = std::get_if<gesture::Claim>(&action.gestures.front()))
        co_return co_await recordClaim(*claim);

    std::optional<Cargo> cargo = cargoOf(action);
    const Result<Decision> judged = co_await decideFirst(action, cargo ? &*cargo : nullptr, run->stop);
    if (!judged)
        co_return co_await reject(run, judged.error());
    Decision decision = *judged;
    if (index == 0 && run->call.safetyFlag && decision.verdict == Verdict::Allow)
        decision = {Verdict::Ask, "model-safety-check", "The agent's model asks for a person's confirmation."};

    const auto seq =
        co_await m_context->log->append(actionEvent(run->call, describeNow(action)), {verdictEvent(decision)});
    if (!seq) {
        if (!run->isPassive)
            co_await releaseInput();
        co_return {Outcome::Status::Failed, "Not performed. " + seq.error().message};
    }
    ++m_actionCount;

    const qint64 changesBefore = m_changeCount;
    Result<> cleared;
    if (decision.verdict == Verdict::Deny)
        cleared = refusedByPolicy(decision);
    else if (decision.verdict == Verdict::Ask)
        cleared = co_await awaitApproval(run, index, decision, cargo, *seq);
    if (cleared && run->stop.isCancelled())
        cleared = cancelledBeforeStart();

    const Milliseconds start = uptime();
    Outcome outcome = cleared ? co_await perform(run, index, cargo) : Outcome::of(cleared.error());
    if (!outcome.isDone())
        outcome = co_await afterFailure(run, outcome, changesBefore);
    const bool endsCall = !outcome.isDone() || index + 1 == run->call.actions.size();
    if (const QString news = endsCall ? m_context->network->takeNews() : QString(); !news.isEmpty())
        outcome.text += (outcome.text.isEmpty() ? "" : "\n\n") + news;
    if (const auto recorded = co_await m_context->log->append(resultEvent(outcome, uptime() - start, *seq));
        !recorded) {
        co_return {Outcome::Status::Failed,
                   (outcome.isDone() ? "The action was performed." : outcome.text) + ' ' + recorded.error().message};
    }
    co_return outcome;
}

Task<Outcome> ActionPath::reject(std::shared_ptr<CallRun> run, Error problem)
{
    Outcome outcome = Outcome::of(problem);
    if (run->call.picture == Call::Picture::Always && m_context->policy().offersTool("computer"))
        outcome = co_await m_context->desktop->withAgentPicture(outcome);
    const auto recorded = co_await m_context->log->append({.kind = "rejected",
                                                           .facts = {{"dialect", run->call.dialect}},
                                                           .texts = {{"text", outcome.text}},
                                                           .png = outcome.png});
    if (!recorded)
        outcome.png.clear();
    co_return outcome;
}

Task<Outcome> ActionPath::recordClaim(gesture::Claim claim)
{
    if (const auto tooFast = m_rate.admit(m_context->policy(), uptime()))
        co_return Outcome::of(refusedByPolicy(*tooFast).value());
    const auto recorded = co_await m_context->log->append(
        {.kind = "claim", .facts = {{"subject", claim.subject}}, .texts = {{"text", claim.text.raw()}}});
    if (!recorded)
        co_return Outcome::of(recorded.error());
    if (claim.subject != "outcome")
        m_context->claims[claim.subject] = UntrustedText(elided(claim.text.raw(), 2 * KiB));
    co_return {.text = "Recorded."};
}

Task<Result<Decision>> ActionPath::decideFirst(Action action, Cargo *cargo, CancelToken cancel)
{
    constexpr qint64 largestAgentTransfer = 2 * MiB;
    const Decision decision = m_rate.admit(m_context->policy(), uptime()).value_or(decide(action));
    if (!cargo || decision.verdict == Verdict::Deny)
        co_return decision;
    co_return co_await inspectCargo(m_context, cargo, largestAgentTransfer, cancel);
}

Decision ActionPath::decide(const Action &action) const
{
    return judge(m_context->policy(), action, {m_context->desktop->input().heldKeys(), m_typedLine});
}

Task<Result<>> ActionPath::awaitApproval(std::shared_ptr<CallRun> run, size_t index, Decision decision,
                                         std::optional<Cargo> cargo, qint64 seq)
{
    const Call &call = run->call;
    const Action &action = call.actions[index];
    const bool isFlagged = index == 0 && call.safetyFlag;
    const Description shown = describeNow(isFlagged ? wholeCall(call) : action);
    ApprovalRequest request{.rule = decision.rule,
                            .reason = decision.reason,
                            .type = shown.type,
                            .summary = cargo ? cargo->summary() : shown.summary,
                            .text = cargo ? cargo->preview() : shown.text,
                            .points = shown.points};
    if (isFlagged)
        request.claims += {"safety warning", UntrustedText(elided(call.safetyFlag->raw(), 2 * KiB))};
    if (!call.reason.isEmpty())
        request.claims += {"reason", UntrustedText(elided(call.reason.raw(), 2 * KiB))};
    GB_CO_LET(request.png, co_await m_context->desktop->screenshot());
    if (run->stop.isCancelled())
        co_return cancelledBeforeStart();

    GB_CO_LET(const auto approval, co_await m_context->raiseApproval(request, seq));
    m_queue->hold(run, approval);
    m_openRequests += approval->id;
    co_await approval->changed.waitUntil([&approval] { return !approval->isPending(); }, noTimeout, run->stop);

    bool granted = approval->state == ApprovalState::Approved;
    if (granted) {
        const auto recorded = co_await m_context->recordDecision(approval, seq);
        granted = recorded && co_await m_queue->takeTurn(run) && m_context->approvals->use(approval->id);
        if (!recorded)
            m_context->approvals->cancel(approval->id, recorded.error().message);
    }
    m_openRequests.removeOne(approval->id);
    if (!granted) {
        m_context->approvals->cancel(approval->id, "The call was cancelled.");
        GB_CO_TRY(co_await m_context->recordDecision(approval, seq));
        co_return failure(ErrorKind::Refused, approval->refusal());
    }

    // The policy may have changed while the person thought.
    Decision now = decide(action);
    if (cargo && now.verdict != Verdict::Deny)
        now = co_await judgeCargo(m_context, &*cargo);
    if (now.verdict == Verdict::Deny) {
        GB_CO_TRY(co_await m_context->log->append(verdictEvent(now, seq)));
        co_return refusedByPolicy(now);
    }
    co_return {};
}

Task<Outcome> ActionPath::perform(const std::shared_ptr<CallRun> &run, size_t index, std::optional<Cargo> cargo)
{
    const Action &action = run->call.actions[index];
    if (!action.isPassive()) {
        ++m_changeCount;
        for (const QString &request : std::exchange(m_openRequests, {}))
            m_context->approvals->cancel(request, "The agent did something else while it waited. It can ask again.");
        TypingState typing{m_context->desktop->input().heldKeys(), m_typedLine};
        intentsOf(action, typing);
        m_typedLine = typing.line;
    }
    run->hasBegun = true;
    if (cargo)
        return deliverForAgent(m_context, std::move(*cargo), run->stop);
    const bool withPicture = index + 1 == run->call.actions.size() && run->call.picture != Call::Picture::Never;
    return m_context->desktop->perform(action, withPicture, run->stop);
}

Task<Outcome> ActionPath::afterFailure(std::shared_ptr<CallRun> run, Outcome outcome, qint64 changesBefore)
{
    // A held call has given up its turn. If another has acted since, what is held down is that one's.
    const bool wasHeld = run->phase == CallRun::Phase::Held;
    if (wasHeld && m_changeCount == changesBefore)
        co_await m_queue->interject([this] { return releaseInput(); });
    else if (!wasHeld && !run->isPassive)
        co_await releaseInput();
    if (run->call.picture == Call::Picture::Always && m_context->policy().offersTool("computer"))
        co_return co_await m_context->desktop->withAgentPicture(outcome);
    co_return outcome;
}

Description ActionPath::describeNow(const Action &action) const
{
    return describe(action, m_context->desktop->input().pointer());
}

} // namespace glovebox
