#include "sandbox/actions/ActionPipeline.h"

#include "action/Description.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "base/Units.h"
#include "reviewer/ExternalReviewer.h"
#include "sandbox/Verdicts.h"
#include "sandbox/network/SandboxNetwork.h"

namespace glovebox {

namespace {

Event resultEvent(const Outcome &outcome, Milliseconds duration, qint64 action)
{
    QJsonObject facts{{"status", outcome.statusName()}, {"ms", qint64(duration.count())}};
    if (!outcome.png.isEmpty())
        facts["settled"] = outcome.settled;
    if (outcome.details.contains("exit"))
        facts["exit"] = outcome.details["exit"];
    if (outcome.details.contains("source"))
        facts["read_from"] = outcome.details["source"];
    return {.kind = EventKind::Result,
            .facts = facts,
            .texts = {{"text", outcome.text}},
            .png = outcome.png,
            .action = action};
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

Task<Outcome> ActionPipeline::run(std::shared_ptr<PendingCall> run)
{
    if (!co_await m_queue->takeTurn(run))
        co_return Outcome::of(cancelledBeforeStart().value());
    if (run->call.problem)
        co_return co_await reject(run, *run->call.problem);
    // From here on, a reference is a point like any other.
    if (std::vector<Action> &actions = run->call.actions; !actions.empty() && actions.front().reference) {
        const Result<Action> aimed = co_await m_text.aim(actions.front(), run->stop);
        if (!aimed)
            co_return co_await reject(run, aimed.error());
        actions.front() = *aimed;
    }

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

Task<> ActionPipeline::releaseInput()
{
    const auto desktop = m_context->desktop;
    if (!desktop)
        co_return;
    // Letting go of the button is a click. One that was not allowed goes to a corner, where there is nothing to press.
    if (!m_observer.mayReleaseInPlace()) {
        const gesture::Move toCorner{{0, 0}};
        co_await desktop->input().begin(desktop->viewport().screen, {});
        std::ignore = co_await desktop->input().perform(toCorner);
    }
    co_await desktop->input().releaseAll();
}

Task<> ActionPipeline::releaseInputBetweenCalls()
{
    const auto gap = co_await m_queue->takeGap();
    co_await releaseInput();
}

void ActionPipeline::noteDesktopChanged(const QString &notice, const ScreenObserver::Memory &memory)
{
    m_observer.startOver(memory);
    m_text.startOver();
    m_context->trail.startOver();
    m_queue->markStale();
    m_notice = notice;
}

Task<Outcome> ActionPipeline::runAction(std::shared_ptr<PendingCall> run, size_t index)
{
    constexpr int maxSteps = 32;
    std::optional<Action> rest = run->call.actions[index];
    if (const auto *claim = std::get_if<gesture::Claim>(&rest->gestures.front()))
        co_return co_await recordClaim(*claim);

    const std::optional<Decision> limit = m_limits.admit(m_context->policy(), uptime());
    const bool isFlagged = index == 0 && run->call.safetyFlag;
    const auto isAllowedUnseen = [this](const Action &action) {
        const ActionFacts facts = m_observer.withoutScreen(action).facts();
        return evaluateAction(m_context->policy(), facts, {m_context->grants->scopes()}).decision.verdict ==
               Verdict::Allow;
    };
    Outcome outcome;
    for (int steps = 0; rest && outcome.isDone(); ++steps) {
        // Enter after Tab is a step of its own, since its target shows only then. What will be held or denied for its
        // text stays whole.
        SplitAction split = m_observer.firstStepOf(*rest);
        if (split.rest && (limit || isFlagged || steps == maxSteps || !isAllowedUnseen(*rest)))
            split = {*rest};
        rest = std::move(split.rest);
        const QString earlierRemark = outcome.text;
        const bool isLast = !rest && index + 1 == run->call.actions.size();
        outcome = co_await runStep(
            run, {split.first, isLast, payloadOf(split.first), {}, {.limit = limit, .isFlagged = isFlagged}});
        keepRemark(outcome, earlierRemark);
        if (!outcome.isDone() && steps > 0)
            outcome.text = "The keys before Enter or space were sent, and then: " + outcome.text;
    }
    co_return outcome;
}

Task<Outcome> ActionPipeline::runStep(std::shared_ptr<PendingCall> run, Step step)
{
    constexpr int maxRounds = 4;
    Result<> way = co_await takeTurn(run, &step);
    if (way)
        way = co_await observe(run, &step);
    if (way)
        way = co_await evaluate(run, &step);
    if (!way)
        co_return co_await reject(run, way.error());
    if (const Result<> recorded = co_await recordVerdict(run, &step); !recorded)
        co_return {Outcome::Status::Failed, "Not performed. " + recorded.error().message};

    const qint64 changesBefore = m_changeCount;
    std::optional<QString> question;
    if (step.evaluation.decision.verdict == Verdict::Deny)
        way = refusedByPolicy(step.evaluation.decision);
    else if (step.evaluation.decision.verdict == Verdict::Ask)
        question.emplace();
    for (int round = 0; way && question && round < maxRounds; ++round) {
        way = (co_await m_approval.ask(run, &step, *question)).map([&](const auto &yes) { step.approval = yes; });
        if (way)
            way = (co_await checkAgain(run, &step)).map([&](const auto &change) { question = change; });
    }
    if (way && question)
        way = failure(ErrorKind::Refused, "Not performed: the screen changed each time that a person approved it.");
    else if (way && run->stop.isCancelled())
        way = cancelledBeforeStart();

    const Milliseconds start = uptime();
    const Outcome outcome = way ? co_await perform(run, &step) : Outcome::of(way.error());
    const Milliseconds duration = uptime() - start;
    if (way && run->call.perform)
        co_return outcome;
    if (!outcome.isDone())
        co_await releaseAfterFailure(run, changesBefore);
    co_return co_await recordResult(run, &step, outcome, duration);
}

Task<Result<>> ActionPipeline::takeTurn(std::shared_ptr<PendingCall> run, Step *step)
{
    if (!co_await m_queue->waitOutPause(run))
        co_return cancelledBeforeStart();
    if ((run->isStale || !m_notice.isEmpty()) && step->action.givesInput())
        co_return failure(ErrorKind::Refused, "Not performed: the desktop has changed. Look at the screen first.");
    if (m_context->control->isHalted() && !step->action.isPassive())
        step->circumstances.limit = {Verdict::Deny, DecidedBy::Halt, "A person has stopped all input and the network."};
    co_return {};
}

Task<Result<>> ActionPipeline::observe(std::shared_ptr<PendingCall> run, Step *step)
{
    // What a tool carries passes through a model's context, and a browser's upload does not.
    const qint64 largestAgentTransfer = run->call.perform ? largestFileTransfer : 2 * MiB;
    ActionCircumstances &circumstances = step->circumstances;
    if (circumstances.limit)
        co_return {};
    // A model thinks between its look and its click.
    if (step->action.isPassive())
        m_context->reader->warmUp();
    GB_CO_LET(step->seen,
              co_await m_observer.observe(step->action, circumstances.isFlagged || m_context->options.reviewer));
    if (step->payload && m_context->policy().offersTool(step->seen.tool)) {
        GB_CO_LET(circumstances.transfer,
                  co_await inspectPayload(m_context, &*step->payload, largestAgentTransfer, run->stop));
    }
    circumstances.isEffectVisible = !m_context->network->isBlindAt(step->seen.site);
    co_return {};
}

Task<Result<>> ActionPipeline::evaluate(std::shared_ptr<PendingCall> run, Step *step)
{
    step->circumstances.grants = m_context->grants->scopes();
    step->circumstances.review.reset();
    step->evaluation = evaluateAction(m_context->policy(), step->seen.facts(), step->circumstances);
    if (m_context->options.reviewer && !step->action.isPassive() && step->evaluation.decision.verdict != Verdict::Deny)
        GB_CO_TRY(co_await consultReviewer(run, step));
    co_return run->stop.isCancelled() && !step->circumstances.limit ? cancelledBeforeStart() : Result<>();
}

Task<Result<>> ActionPipeline::consultReviewer(std::shared_ptr<PendingCall> run, Step *step)
{
    GB_CO_LET(const QByteArray png, co_await pictureOf(m_context->desktop, step->seen.frame));
    // If a person has just taken over, the screenshot is not for the reviewer.
    if (run->stop.isCancelled())
        co_return cancelledBeforeStart();
    const QJsonObject action =
        actionForReviewer(run->call, *step, m_context->desktop->input().pointer(), m_context->options.task);
    step->circumstances.review = co_await m_context->options.reviewer->review(action, png, run->stop);
    step->evaluation = evaluateAction(m_context->policy(), step->seen.facts(), step->circumstances);
    if (step->evaluation.decision.verdict == Verdict::Allow && !step->seen.targets.empty() && !step->approval) {
        GB_CO_LET(const auto change, co_await m_approval.changeSince(&step->seen, &step->seen));
        if (change)
            co_return failure(ErrorKind::Refused, "Not performed: the screen changed while it was judged. Look again.");
    }
    co_return {};
}

Task<Result<>> ActionPipeline::recordVerdict(std::shared_ptr<PendingCall> run, Step *step)
{
    Event verdict = verdictEvent(step->evaluation.decision);
    if (!step->evaluation.usedGrants.isEmpty())
        verdict.facts["grant"] = m_context->grants->covering(step->evaluation.usedGrants.first());
    if (!step->evaluation.deferred.isEmpty())
        verdict.facts["deferred"] = true;
    const auto seq = co_await m_context->log->append(
        actionEvent(run->call, *step, m_context->desktop->input().pointer()), {verdict});
    if (!seq && !run->isPassive)
        co_await releaseInput();
    GB_CO_LET(step->seq, Result<qint64>(seq));
    ++m_actionCount;
    co_return {};
}

Task<Result<std::optional<QString>>> ActionPipeline::checkAgain(std::shared_ptr<PendingCall> run, Step *step)
{
    GB_CO_LET(const Observation now, co_await m_observer.observe(step->action, true));
    ActionCircumstances &circumstances = step->circumstances;
    circumstances.isEffectVisible = false;
    if (step->payload)
        circumstances.transfer = co_await judgePayload(m_context, &*step->payload);
    Decision decision = evaluateAction(m_context->policy(), now.facts(), circumstances).decision;

    std::optional<QString> change;
    // Last, so that as little time as can be lies between this look and the input.
    if (decision.verdict != Verdict::Deny) {
        GB_CO_LET(change, co_await m_approval.changeSince(&step->seen, &now));
    }
    if (const Demand &met = step->approval->request.demand;
        !change && decision.verdict == Verdict::Ask && met.joinedWith(decision.demand) != met)
        change = "A second look found that it needs other approvers.";
    if (change) {
        const ActionEvaluation approved = step->evaluation;
        GB_CO_LET(step->seen, co_await m_observer.observe(step->action, true));
        GB_CO_TRY(co_await evaluate(run, step));
        decision = step->evaluation.decision;
        // A target that has turned harmless is still not what was approved.
        if (decision.verdict == Verdict::Allow) {
            step->evaluation.decision = approved.decision;
            step->evaluation.decisiveTarget = approved.decisiveTarget;
        }
    }
    if (decision.verdict == Verdict::Deny) {
        GB_CO_TRY(co_await m_context->log->append(verdictEvent(decision, step->seq)));
        co_return refusedByPolicy(decision);
    }
    co_return change;
}

Task<Outcome> ActionPipeline::recordResult(std::shared_ptr<PendingCall> run, const Step *step, Outcome outcome,
                                           Milliseconds duration)
{
    if (!outcome.isDone() || step->isLast) {
        addParagraph(outcome, m_context->network->takeNews());
        outcome = co_await conclude(run, outcome);
    }
    if (const auto recorded = co_await m_context->log->append(resultEvent(outcome, duration, step->seq)); !recorded) {
        co_return {Outcome::Status::Failed,
                   (outcome.isDone() ? "The action was performed." : outcome.text) + ' ' + recorded.error().message};
    }
    co_return outcome;
}

Task<Outcome> ActionPipeline::reject(std::shared_ptr<PendingCall> run, Error problem)
{
    Outcome outcome = co_await conclude(run, Outcome::of(problem));
    const auto recorded = co_await m_context->log->append({.kind = EventKind::Rejected,
                                                           .facts = {{"dialect", run->call.dialect}},
                                                           .texts = {{"text", outcome.text}},
                                                           .png = outcome.png});
    if (!recorded)
        outcome.png.clear();
    co_return outcome;
}

Task<Outcome> ActionPipeline::recordClaim(gesture::Claim claim)
{
    if (const auto tooFast = m_limits.admitByRate(m_context->policy(), uptime()))
        co_return Outcome::of(refusedByPolicy(*tooFast).value());
    Event event{.kind = EventKind::Claim, .facts = claim.usage, .texts = {{"text", claim.text.raw()}}};
    event.facts["subject"] = claim.subject;
    if (!claim.model.isEmpty())
        event.texts["model"] = claim.model.raw();
    if (const auto recorded = co_await m_context->log->append(event); !recorded)
        co_return Outcome::of(recorded.error());
    m_context->outcomes += claim.subject == "outcome" ? 1 : 0;
    // The reason for an earlier step must not stand on the card of a later one.
    if (claim.subject == "outcome" || claim.text.isEmpty())
        m_context->claims.remove("message");
    else
        m_context->claims[claim.subject] = UntrustedText(elided(claim.text.raw(), 2 * KiB));
    co_return {.text = "Recorded."};
}

Task<Outcome> ActionPipeline::perform(std::shared_ptr<PendingCall> run, const Step *step)
{
    const auto desktop = m_context->desktop;
    const ActionEvaluation &evaluation = step->evaluation;
    for (const GrantScope &scope : evaluation.usedGrants)
        m_context->grants->countUse(scope);
    if (!step->action.isPassive()) {
        ++m_changeCount;
        withdrawRequests("The agent did something else while it waited. It can ask again.");
        const bool asks = evaluation.decision.verdict != Verdict::Allow || !evaluation.deferred.isEmpty();
        m_observer.notePerforming(step->action, step->seen, asks && evaluation.decisiveTarget);
    }
    run->hasBegun = true;
    if (run->call.perform) {
        m_context->trail.begin(causeOf(*step, {}).value());
        detach(recordLateResult(run->call.perform(), step->seq));
        co_return {};
    }
    if (step->payload)
        co_return co_await deliverForAgent(m_context, *step->payload, step->seq, run->stop);
    if (const auto *read = std::get_if<gesture::ReadScreen>(&step->action.gestures.front()))
        co_return co_await m_text.read(*read, run->stop);

    const QJsonArray gestures = describe(step->action, desktop->input().pointer()).gestures;
    const auto format =
        step->isLast && run->call.picture != Call::Picture::Never ? std::optional(run->call.format) : std::nullopt;
    const auto cause = step->action.isPassive() ? std::nullopt : causeOf(*step, desktop->input().pointer());
    if (cause && !cause->typed.isEmpty() && m_context->policy().network().carriedText)
        detach(m_context->origins->noteTyped(cause->typed.join('\n')));
    if (cause)
        m_context->trail.begin(*cause);
    else if (step->action.givesInput())
        m_context->trail.touch();
    Outcome outcome = co_await desktop->perform(step->action, format, run->stop);
    if (cause)
        m_context->trail.end();
    if (step->action.givesInput()) {
        m_observer.notePerformed(step->seen);
        if (outcome.isDone())
            addParagraph(outcome, co_await warnOfRepeats(sha256(toJson(gestures)), step));
    }
    co_return outcome;
}

Task<> ActionPipeline::recordLateResult(Task<Outcome> performing, qint64 action)
{
    const Milliseconds start = uptime();
    const Outcome outcome = co_await performing;
    m_context->trail.end();
    std::ignore = co_await m_context->log->append(resultEvent(outcome, uptime() - start, action));
}

Task<QString> ActionPipeline::warnOfRepeats(QByteArray input, const Step *step)
{
    const int times =
        co_await m_repeats.note(m_context->reader, input, step->seen.frame, m_context->desktop->screen().frame());
    if (times == 0)
        co_return QString();
    const QString message = formatted("The same input was given %1 times, and the screen has not changed.", times);
    std::ignore = co_await m_context->log->append({.kind = EventKind::Warning,
                                                   .facts = {{"type", "repeat"}},
                                                   .texts = {{"message", message}},
                                                   .action = step->seq});
    co_return formatted("[Glovebox] %1 Try something else.", message);
}

Task<> ActionPipeline::releaseAfterFailure(std::shared_ptr<PendingCall> run, qint64 changesBefore)
{
    // A held call has given up its turn. If another has acted since, what is held down is that one's.
    const bool wasHeld = run->phase == PendingCall::Phase::Held;
    if (wasHeld && m_changeCount == changesBefore)
        co_await releaseInputBetweenCalls();
    else if (!wasHeld && !run->isPassive)
        co_await releaseInput();
}

Task<Outcome> ActionPipeline::conclude(std::shared_ptr<PendingCall> run, Outcome outcome)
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
        outcome = co_await m_context->desktop->withAgentPicture(outcome, run->call.format);
    if (run->call.wantsAddress && !outcome.png.isEmpty() && !m_context->control->isPrivate()) {
        if (const QString address = co_await m_observer.browserAddress(); !address.isEmpty())
            outcome.details["url"] = address;
    }
    // A picture that was taken as a person took over may show what they typed.
    while (m_context->control->isPrivate()) {
        outcome.png.clear();
        outcome.details.remove("url");
        if (!co_await m_queue->waitForResume(run))
            co_return outcome;
        if (wantsPicture)
            outcome = co_await m_context->desktop->withAgentPicture(outcome, run->call.format);
    }
    if (run->isAttended())
        addParagraph(outcome, std::exchange(m_notice, {}));
    co_return outcome;
}

} // namespace glovebox
