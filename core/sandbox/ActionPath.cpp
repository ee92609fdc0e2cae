#include "sandbox/ActionPath.h"

#include "action/Description.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "base/Units.h"
#include "sandbox/AgentTransfer.h"
#include "sandbox/SandboxNetwork.h"
#include "sandbox/SecondOpinion.h"
#include "sandbox/Verdicts.h"

namespace glovebox {

namespace {

Event resultEvent(const Outcome &outcome, Milliseconds duration, qint64 action)
{
    QJsonObject facts{{"status", outcome.statusName()}, {"ms", qint64(duration.count())}};
    if (!outcome.png.isEmpty())
        facts["settled"] = outcome.settled;
    if (outcome.details.contains("exit"))
        facts["exit"] = outcome.details["exit"];
    return {.kind = "result", .facts = facts, .texts = {{"text", outcome.text}}, .png = outcome.png, .action = action};
}

void addParagraph(Outcome &outcome, const QString &text)
{
    if (!text.isEmpty())
        outcome.text += (outcome.text.isEmpty() ? "" : "\n\n") + text;
}

void keepRemark(Outcome &outcome, const QString &earlier)
{
    if (!outcome.text.contains(earlier))
        outcome.text = (earlier + '\n' + outcome.text).trimmed();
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
        keepRemark(outcome, earlierRemark);
        if (!outcome.isDone() && count > 1)
            outcome.text = formatted("Stopped at action %1 of %2. %3", index + 1, count, outcome.text);
    }
    outcome.safetyApproved = run->call.safetyFlag && run->hasBegun;
    co_return outcome;
}

Task<> ActionPath::releaseInput()
{
    const auto desktop = m_context->desktop;
    if (!desktop)
        co_return;
    // Letting go of the button is a click. One that was not allowed goes to a corner, where there is nothing to press.
    if (!m_assessor.mayReleaseInPlace()) {
        const gesture::Move toCorner{{0, 0}};
        co_await desktop->input().begin(desktop->viewport().screen, {});
        std::ignore = co_await desktop->input().perform(toCorner);
    }
    co_await desktop->input().releaseAll();
}

void ActionPath::noteDesktopChanged(const QString &notice, const Assessor::Memory &memory)
{
    m_assessor.startOver(memory);
    m_context->trail.startOver();
    m_queue->markStale();
    m_notice = notice;
}

Task<Outcome> ActionPath::runAction(std::shared_ptr<CallRun> run, size_t index)
{
    constexpr int mostSteps = 32;
    std::optional<Action> rest = run->call.actions[index];
    if (const auto *claim = std::get_if<gesture::Claim>(&rest->gestures.front()))
        co_return co_await recordClaim(*claim);

    const std::optional<Decision> limit = m_limits.admit(m_context->policy(), uptime());
    const bool isFlagged = index == 0 && run->call.safetyFlag;
    Outcome outcome;
    for (int steps = 0; rest && outcome.isDone(); ++steps) {
        // Enter after Tab is a step of its own, since its target shows only then. What will be held or denied for its
        // text stays whole.
        SplitAction split = m_assessor.firstStepOf(*rest);
        if (split.rest &&
            (limit || isFlagged || steps == mostSteps || m_assessor.judgeUnseen(*rest).verdict != Verdict::Allow))
            split = {*rest};
        rest = std::move(split.rest);
        const QString earlierRemark = outcome.text;
        const bool isLast = !rest && index + 1 == run->call.actions.size();
        outcome = co_await runStep(run, {split.first, isFlagged, isLast, cargoOf(split.first)}, limit);
        keepRemark(outcome, earlierRemark);
        if (!outcome.isDone() && steps > 0)
            outcome.text = "The keys before Enter or space were sent, and then: " + outcome.text;
    }
    co_return outcome;
}

Task<Outcome> ActionPath::runStep(std::shared_ptr<CallRun> run, Step step, std::optional<Decision> limit)
{
    if (!co_await m_queue->waitOutPause(run))
        co_return co_await reject(run, cancelledBeforeStart().value());
    if ((run->isStale || !m_notice.isEmpty()) && step.action.givesInput())
        co_return co_await reject(
            run, {ErrorKind::Refused, "Not performed: the desktop has changed. Look at the screen first."});
    if (m_context->control->isHalted() && !step.action.isPassive())
        limit = Decision{Verdict::Deny, "halt", "A person has stopped all input and the network."};
    if (limit)
        step.assessment.decision = *limit;
    else if (const Result<> judged = co_await judge(run, &step); !judged)
        co_return co_await reject(run, judged.error());

    Event verdict = verdictEvent(step.assessment.decision);
    if (!step.assessment.grants.isEmpty())
        verdict.facts["grant"] = step.assessment.grants.first();
    if (!step.assessment.deferred.isEmpty())
        verdict.facts["deferred"] = true;
    const auto seq =
        co_await m_context->log->append(actionEvent(run->call, step, m_context->desktop->input().pointer()), {verdict});
    if (!seq) {
        if (!run->isPassive)
            co_await releaseInput();
        co_return {Outcome::Status::Failed, "Not performed. " + seq.error().message};
    }
    step.seq = *seq;
    ++m_actionCount;

    const qint64 changesBefore = m_changeCount;
    const Result<> cleared = co_await clear(run, &step);
    const Milliseconds start = uptime();
    Outcome outcome = cleared ? co_await perform(run, &step) : Outcome::of(cleared.error());
    const Milliseconds duration = uptime() - start;
    if (!outcome.isDone())
        co_await releaseAfterFailure(run, changesBefore);
    if (!outcome.isDone() || step.isLast) {
        addParagraph(outcome, m_context->network->takeNews());
        outcome = co_await conclude(run, outcome);
    }
    if (const auto recorded = co_await m_context->log->append(resultEvent(outcome, duration, step.seq)); !recorded) {
        co_return {Outcome::Status::Failed,
                   (outcome.isDone() ? "The action was performed." : outcome.text) + ' ' + recorded.error().message};
    }
    co_return outcome;
}

Task<Outcome> ActionPath::reject(std::shared_ptr<CallRun> run, Error problem)
{
    Outcome outcome = co_await conclude(run, Outcome::of(problem));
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
    if (const auto tooFast = m_limits.admitByRate(m_context->policy(), uptime()))
        co_return Outcome::of(refusedByPolicy(*tooFast).value());
    const auto recorded = co_await m_context->log->append(
        {.kind = "claim", .facts = {{"subject", claim.subject}}, .texts = {{"text", claim.text.raw()}}});
    if (!recorded)
        co_return Outcome::of(recorded.error());
    if (claim.subject != "outcome")
        m_context->claims[claim.subject] = UntrustedText(elided(claim.text.raw(), 2 * KiB));
    co_return {.text = "Recorded."};
}

Task<Result<>> ActionPath::judge(std::shared_ptr<CallRun> run, Step *step)
{
    constexpr qint64 largestAgentTransfer = 2 * MiB;
    const bool hasJudge = m_context->options.judge != nullptr;
    GB_CO_LET(step->assessment, co_await m_assessor.assess(step->action, step->isFlagged || hasJudge));
    Decision &decision = step->assessment.decision;
    if (step->cargo && decision.verdict != Verdict::Deny) {
        GB_CO_LET(decision, co_await inspectCargo(m_context, &*step->cargo, largestAgentTransfer, run->stop));
    }
    // Nothing inside the VM lasts, so the person is asked where the effect leaves it, if it can be seen there.
    if (const QList<Decision> &questions = step->assessment.questions;
        decision.verdict == Verdict::Ask && !step->cargo && !step->isFlagged &&
        std::ranges::all_of(questions, &Decision::holdsEffect) &&
        !m_context->network->isBlindAt(step->assessment.site)) {
        step->assessment.deferred = questions;
        decision.verdict = Verdict::Allow;
    }
    if (step->isFlagged && decision.verdict == Verdict::Allow)
        decision = {Verdict::Ask, "model-safety-check", "The agent's model asks for a person's confirmation."};
    GB_CO_TRY(co_await consultJudge(m_context, &run->call, step, run->stop));
    if (decision.verdict != Verdict::Allow)
        step->assessment.deferred.clear();
    if (hasJudge && decision.verdict == Verdict::Allow && !step->assessment.targets.empty()) {
        GB_CO_LET(const auto change, co_await m_hearing.changeOnScreen(step->assessment));
        if (change)
            co_return failure(ErrorKind::Refused, "Not performed: the screen changed while it was judged. Look again.");
    }
    co_return run->stop.isCancelled() ? cancelledBeforeStart() : Result<>();
}

Task<Result<>> ActionPath::clear(std::shared_ptr<CallRun> run, Step *step)
{
    if (step->assessment.decision.verdict == Verdict::Deny)
        co_return refusedByPolicy(step->assessment.decision);
    if (step->assessment.decision.verdict == Verdict::Ask) {
        GB_CO_LET(step->approval, co_await m_hearing.hold(run, step));
    }
    if (run->stop.isCancelled())
        co_return cancelledBeforeStart();
    for (const QString &grant : std::as_const(step->assessment.grants))
        m_context->grants->countUse(grant);
    co_return {};
}

Task<Outcome> ActionPath::perform(std::shared_ptr<CallRun> run, const Step *step)
{
    const auto desktop = m_context->desktop;
    if (!step->action.isPassive()) {
        ++m_changeCount;
        withdrawRequests("The agent did something else while it waited. It can ask again.");
        m_assessor.notePerforming(step->action, step->assessment);
    }
    run->hasBegun = true;
    if (step->cargo)
        co_return co_await deliverForAgent(m_context, *step->cargo, run->stop);

    const QJsonArray gestures = describe(step->action, desktop->input().pointer()).gestures;
    const bool withPicture = step->isLast && run->call.picture != Call::Picture::Never;
    const auto cause = step->action.isPassive() ? std::nullopt : causeOf(*step, desktop->input().pointer());
    if (cause)
        m_context->trail.begin(*cause);
    else if (step->action.givesInput())
        m_context->trail.touch();
    Outcome outcome = co_await desktop->perform(step->action, withPicture, run->stop);
    if (cause)
        m_context->trail.end();
    if (step->action.givesInput()) {
        m_assessor.notePerformed(step->assessment);
        if (outcome.isDone())
            addParagraph(outcome, co_await warnOfRepeats(sha256(toJson(gestures)), step));
    }
    co_return outcome;
}

Task<QString> ActionPath::warnOfRepeats(QByteArray input, const Step *step)
{
    const int times =
        co_await m_repeats.note(m_context->reader, input, step->assessment.frame, m_context->desktop->screen().frame());
    if (times == 0)
        co_return QString();
    const QString message = formatted("The same input was given %1 times, and the screen has not changed.", times);
    std::ignore = co_await m_context->log->append(
        {.kind = "warning", .facts = {{"type", "repeat"}}, .texts = {{"message", message}}, .action = step->seq});
    co_return formatted("[Glovebox] %1 Try something else.", message);
}

Task<> ActionPath::releaseAfterFailure(std::shared_ptr<CallRun> run, qint64 changesBefore)
{
    // A held call has given up its turn. If another has acted since, what is held down is that one's.
    const bool wasHeld = run->phase == CallRun::Phase::Held;
    if (wasHeld && m_changeCount == changesBefore)
        co_await m_queue->interject([this] { return releaseInput(); });
    else if (!wasHeld && !run->isPassive)
        co_await releaseInput();
}

Task<Outcome> ActionPath::conclude(std::shared_ptr<CallRun> run, Outcome outcome)
{
    if (!outcome.isDone() && run->timedOutAfter) {
        outcome.status = Outcome::Status::Failed;
        outcome.text = formatted("The call was stopped after %1 (limits.call_timeout). %2",
                                 describeDuration(*run->timedOutAfter), outcome.text);
    } else if (outcome.status == Outcome::Status::Cancelled && m_context->control->isHalted()) {
        addParagraph(outcome, "A person has stopped all input and the network.");
    }

    const bool wantsPicture = !outcome.png.isEmpty() || (run->call.picture == Call::Picture::Always &&
                                                         m_context->policy().offersTool("computer"));
    if (wantsPicture && outcome.png.isEmpty())
        outcome = co_await m_context->desktop->withAgentPicture(outcome);
    // A picture that was taken as a person took over may show what they typed.
    while (m_context->control->isPrivate()) {
        outcome.png.clear();
        if (!co_await m_queue->standAside(run))
            co_return outcome;
        if (wantsPicture)
            outcome = co_await m_context->desktop->withAgentPicture(outcome);
    }
    if (run->isAttended())
        addParagraph(outcome, std::exchange(m_notice, {}));
    co_return outcome;
}

} // namespace glovebox
