#include "sandbox/ActionCard.h"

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

QString headlineOfTarget(const Assessment &assessment)
{
    const QString &label = assessment.targets.front().label;
    QString headline = (assessment.isByKeyboard() ? "Press " : "Click ") +
                       (label.isEmpty() ? "something whose label cannot be read" : inQuotes(label));
    const bool pays = packsOf(ClickIntent{label, assessment.around}).contains("pay");
    if (const auto amount = amountIn(assessment.around); pays && amount && !amountIn(label))
        headline += formatted(" (%1)", visibleText(*amount));
    return headline;
}

bool isGrantable(const Step &step)
{
    const Decision &decision = step.assessment.decision;
    return !step.isFlagged && !step.cargo && decision.rule != "judge" && decision.rule != "judge.failed";
}

Circumstances::Cover coverOf(const Step &step)
{
    const Assessment &assessment = step.assessment;
    const auto isAboutDeleting = [](const Decision &decision) { return decision.pack.contains("delete"); };
    if (!assessment.granted.isEmpty()) {
        return std::ranges::any_of(assessment.granted, isAboutDeleting) ? Circumstances::Cover::AnyWrite
                                                                        : Circumstances::Cover::AnyButDeleting;
    }
    return step.approval && std::ranges::any_of(assessment.questions, &Decision::holdsEffect)
               ? Circumstances::Cover::UnreadableWrite
               : Circumstances::Cover::None;
}

} // namespace

ApprovalRequest actionCard(const Call &call, const Step &step, QPoint pointer)
{
    const Assessment &assessment = step.assessment;
    const Description shown = describe(step.isFlagged ? wholeCall(call) : step.action, pointer);
    ApprovalRequest card{.rule = assessment.decision.rule,
                         .reason = assessment.decision.reason,
                         .type = shown.type,
                         .summary = step.cargo ? step.cargo->summary() : shown.summary,
                         .text = step.cargo ? step.cargo->preview() : shown.text,
                         .points = shown.points,
                         .destination = assessment.site,
                         .target = assessment.targetJson(),
                         .mayContinue = !assessment.targets.empty()};
    if (isGrantable(step))
        card.offers.timed = {{card.rule, assessment.site, assessment.decision.pack}};
    const bool isOnlyAClick = shown.gestures.size() == 1 && shown.type == "click";
    const bool namesTarget =
        !assessment.targets.empty() && (isOnlyAClick || (assessment.targetDecides && !step.isFlagged));
    card.headline = (namesTarget ? headlineOfTarget(assessment) : elided(card.summary, 200)) +
                    (assessment.site.isEmpty() ? "" : " on " + assessment.site);
    if (step.isFlagged)
        card.claims += {"safety warning", UntrustedText(elided(call.safetyFlag.value().raw(), 2 * KiB))};
    if (!call.reason.isEmpty())
        card.claims += {"reason", UntrustedText(elided(call.reason.raw(), 2 * KiB))};
    return card;
}

std::optional<InputTrail::Cause> causeOf(const Step &step, QPoint pointer)
{
    const Assessment &assessment = step.assessment;
    const Aim &aim = assessment.aim;
    const Description shown = describe(step.action, pointer);
    InputTrail::Cause cause{.seq = step.seq,
                            .words = elided(shown.summary, 200),
                            .submits = !aim.typesLast && aim.step == Aim::Step::None,
                            .isCommand = !step.action.givesInput(),
                            .deferred = assessment.deferred,
                            .approval = step.approval,
                            .cover = coverOf(step),
                            .site = assessment.site};
    for (const Intent &intent : assessment.intents) {
        if (const auto *typed = std::get_if<TypeIntent>(&intent)) {
            cause.typed += typed->before + typed->text;
            cause.words = aim.endsWithEnter ? "Type, and press Enter" : "Type";
        } else if (const auto *command = std::get_if<CommandIntent>(&intent)) {
            cause.typed += command->command;
        }
    }
    if (!assessment.targets.empty()) {
        cause.words = shown.type == "drag" ? cause.words : headlineOfTarget(assessment);
        cause.frame = assessment.frame;
        cause.points = shown.points;
        cause.target = assessment.targetJson();
    }
    const bool onlyPoints = step.action.givesInput() && assessment.isByKeyboard() && !aim.usesFocus;
    return onlyPoints && cause.deferred.isEmpty() ? std::nullopt : std::optional(cause);
}

Event actionEvent(const Call &call, const Step &step, QPoint pointer)
{
    const Assessment &assessment = step.assessment;
    const Description description = describe(step.action, pointer);
    QJsonArray probes;
    for (const Intent &intent : assessment.intents)
        probes += probeOf(intent, assessment.site);
    Event event{
        .kind = "action",
        .facts = {{"type", description.type}, {"dialect", call.dialect}, {"points", toJsonPoints(description.points)}},
        .texts = {{"summary", description.summary},
                  {"text", description.text.raw()},
                  {"gestures", toJson(description.gestures)},
                  {"intents", probes.isEmpty() ? QByteArray() : toJson(probes)},
                  {"call_id", elided(call.id.raw(), KiB)},
                  {"claim", elided(call.reason.raw(), 16 * KiB)}}};
    if (!assessment.targets.empty()) {
        const QString &label = assessment.targets.front().label;
        event.facts["target"] = assessment.targetJson().value("rect");
        if (label.isEmpty())
            event.facts["unreadable"] = true;
        event.texts["label"] = label;
        event.texts["around"] = assessment.around;
    }
    return event;
}

Task<Result<QByteArray>> pictureOf(std::shared_ptr<Desktop> desktop, QImage frame)
{
    if (frame.isNull())
        co_return co_await desktop->screenshot();
    Worker encoder;
    co_return co_await encoder.run([&frame] { return encodePng(frame, frame.rect(), frame.size()); });
}

} // namespace glovebox
