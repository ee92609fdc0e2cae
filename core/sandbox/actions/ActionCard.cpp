#include "sandbox/actions/ActionCard.h"

#include "action/Description.h"
#include "base/Json.h"
#include "base/Units.h"
#include "policy/Headline.h"
#include "policy/Probes.h"
#include "policy/RulePack.h"
#include "screen/Picture.h"

namespace glovebox {

namespace {

/// A model's safety flag covers its whole call, so the person sees all of it.
Action wholeCall(const Call &call)
{
    Action whole;
    for (const Action &action : call.actions)
        whole.gestures.insert(whole.gestures.end(), action.gestures.begin(), action.gestures.end());
    return whole;
}

QString headlineOfTarget(const Observation &seen)
{
    const QString &label = seen.targets.front().label;
    const QString &name = seen.targets.front().guestName;
    const QString unread = name.isEmpty() ? "something whose label cannot be read" : "an icon";
    QString headline = (seen.isByKeyboard() ? "Press " : "Click ") + (label.isEmpty() ? unread : inQuotes(label));
    if (!name.isEmpty() && name != label)
        headline += (label.isEmpty() ? " that the guest calls " : ", which the guest calls ") + inQuotes(name);
    const bool pays = packsOf(ClickIntent{label, seen.targets.front().around}).contains("pay");
    if (const auto amount = amountIn(seen.targets.front().around); pays && amount && !amountIn(label))
        headline += formatted(" (%1)", visibleText(*amount));
    return headline;
}

bool isGrantable(const Step &step)
{
    const Decision &decision = step.evaluation.decision;
    return !step.circumstances.isFlagged && !step.payload && decision.source != DecidedBy::Reviewer &&
           decision.source != DecidedBy::ReviewerFailure;
}

Circumstances::Cover coverOf(const Step &step)
{
    const ActionEvaluation &evaluation = step.evaluation;
    const auto isAboutDeleting = [](const Decision &decision) { return decision.pack.contains("delete"); };
    if (!evaluation.granted.isEmpty()) {
        return std::ranges::any_of(evaluation.granted, isAboutDeleting) ? Circumstances::Cover::AnyWrite
                                                                        : Circumstances::Cover::AnyButDeleting;
    }
    return step.approval && std::ranges::any_of(evaluation.questions, &Decision::holdsEffect)
               ? Circumstances::Cover::UnreadableWrite
               : Circumstances::Cover::None;
}

} // namespace

ApprovalRequest actionCard(const Call &call, const Step &step, QPoint pointer)
{
    const Observation &seen = step.seen;
    const Description shown = describe(step.circumstances.isFlagged ? wholeCall(call) : step.action, pointer);
    ApprovalRequest card{.rule = step.evaluation.decision.rule,
                         .reason = step.evaluation.decision.reason,
                         .type = shown.type,
                         .summary = step.payload ? step.payload->summary() : shown.summary,
                         .text = step.payload ? step.payload->preview() : shown.text,
                         .points = shown.points,
                         .destination = seen.site,
                         .target = seen.targetJson(),
                         .mayContinue = !seen.targets.empty(),
                         .demand = step.evaluation.decision.demand};
    if (isGrantable(step))
        card.offers.timed = {{card.rule, seen.site, step.evaluation.decision.pack}};
    const bool isOnlyAClick = shown.gestures.size() == 1 && shown.type == "click";
    const bool namesTarget =
        !seen.targets.empty() && (isOnlyAClick || (step.evaluation.decisiveTarget && !step.circumstances.isFlagged));
    card.headline = (namesTarget ? headlineOfTarget(seen) : elided(card.summary, 200)) +
                    (seen.site.isEmpty() ? "" : " on " + seen.site);
    if (step.circumstances.isFlagged)
        card.claims += {"safety warning", UntrustedText(elided(call.safetyFlag.value().raw(), 2 * KiB))};
    if (!call.reason.isEmpty())
        card.claims += {"reason", UntrustedText(elided(call.reason.raw(), 2 * KiB))};
    return card;
}

std::optional<InputTrail::Cause> causeOf(const Step &step, QPoint pointer)
{
    const Observation &seen = step.seen;
    const Aim &aim = seen.aim;
    const Description shown = describe(step.action, pointer);
    InputTrail::Cause cause{.seq = step.seq,
                            .words = elided(shown.summary, 200),
                            .submits = !aim.typesLast && aim.step == Aim::Step::None,
                            .isCommand = !step.action.givesInput() && step.action.tool() != "cdp",
                            .deferred = step.evaluation.deferred,
                            .approval = step.approval,
                            .cover = coverOf(step),
                            .site = seen.site};
    for (const Intent &intent : seen.intents) {
        if (const auto *typed = std::get_if<TypeIntent>(&intent)) {
            cause.typed += typed->before + typed->text;
            cause.words = aim.endsWithEnter ? "Type, and press Enter" : "Type";
        } else if (const auto *command = std::get_if<CommandIntent>(&intent)) {
            cause.typed += command->command;
        }
    }
    if (shown.type == "script")
        cause.typed += shown.text.raw();
    if (!seen.targets.empty()) {
        cause.words = shown.type == "drag" ? cause.words : headlineOfTarget(seen);
        cause.frame = seen.frame;
        cause.points = shown.points;
        cause.target = seen.targetJson();
    }
    const bool onlyPoints = step.action.givesInput() && seen.isByKeyboard() && !aim.usesFocus;
    return onlyPoints && cause.deferred.isEmpty() ? std::nullopt : std::optional(cause);
}

Event actionEvent(const Call &call, const Step &step, QPoint pointer)
{
    const Observation &seen = step.seen;
    const Description description = describe(step.action, pointer);
    QJsonArray probes;
    ActionFacts facts = seen.facts();
    facts.targets.insert(facts.targets.begin(), facts.intents);
    facts.targets.insert(facts.targets.end(), facts.guestNames.begin(), facts.guestNames.end());
    for (const std::vector<Intent> &intents : facts.targets) {
        for (const Intent &intent : intents)
            probes += probeOf(intent, facts.site);
    }
    Event event{
        .kind = EventKind::Action,
        .facts = {{"type", description.type}, {"dialect", call.dialect}, {"points", toJsonPoints(description.points)}},
        .texts = {{"summary", description.summary},
                  {"text", description.text.raw()},
                  {"gestures", toJson(description.gestures)},
                  {"intents", probes.isEmpty() ? QByteArray() : toJson(probes)},
                  {"call_id", elided(call.id.raw(), KiB)},
                  {"claim", elided(call.reason.raw(), 16 * KiB)}}};
    if (!seen.targets.empty()) {
        const QString &label = seen.targets.front().label;
        event.facts["target"] = seen.targetJson().value("rect");
        if (label.isEmpty())
            event.facts["unreadable"] = true;
        event.texts["label"] = label;
        event.texts["around"] = seen.targets.front().around;
        event.texts["guest_name"] = seen.targets.front().guestName;
    }
    if (seen.typesPassword)
        event.facts["password_field"] = true;
    return event;
}

QJsonObject actionForReviewer(const Call &call, const Step &step, QPoint pointer, const QString &task)
{
    const Description description = describe(step.action, pointer);
    QJsonObject json{{"type", description.type},
                     {"summary", description.summary},
                     {"text", description.text.raw()},
                     {"points", toJsonPoints(description.points)},
                     {"site", step.seen.site},
                     {"task", task},
                     {"claim", elided(call.reason.raw(), 2 * KiB)},
                     {"verdict", verdictName(step.evaluation.decision.verdict)}};
    if (!step.seen.targets.empty())
        json["target"] = step.seen.targetJson();
    return json;
}

Task<Result<QByteArray>> pictureOf(std::shared_ptr<Desktop> desktop, QImage frame)
{
    if (frame.isNull())
        co_return co_await desktop->screenshot();
    co_return co_await runBlocking([&frame] { return encodePng(frame, frame.rect(), frame.size()); });
}

} // namespace glovebox
