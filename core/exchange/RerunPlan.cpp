#include "exchange/RerunPlan.h"

#include "action/Description.h"
#include "action/Gestures.h"
#include "policy/Decision.h"
#include "record/PasswordText.h"
#include "record/Sealing.h"

namespace glovebox {

namespace {

/// The keys and the button that the steps so far have left down.
struct HeldInput {
    Chord keys;
    bool button = false;

    void follow(const Action &action)
    {
        for (const Gesture &one : action.gestures) {
            if (const auto *set = std::get_if<gesture::SetKeys>(&one)) {
                keys.removeIf([set](Keysym key) { return set->chord.contains(key); });
                keys += set->down ? set->chord : Chord();
            } else if (const auto *pressed = std::get_if<gesture::SetButton>(&one)) {
                button = pressed->down;
            }
        }
    }

    std::vector<QJsonArray> release()
    {
        std::vector<QJsonArray> actions;
        // In the corner: to let go where it is would complete the click that was refused.
        if (std::exchange(button, false))
            actions.push_back(describe(actionOf(gesture::SetButton{QPoint(0, 0), false}), {}).gestures);
        for (const Keysym key : std::exchange(keys, {}))
            actions.push_back(describe(actionOf(gesture::SetKeys{{key}, false}), {}).gestures);
        return actions;
    }
};

RerunStep planAction(const TimelineEntry &entry, const Viewport &viewport, HeldInput &held)
{
    const auto action = entry.action(viewport);
    if (!entry.wasPerformed()) {
        const QString why = entry.wasRefused()            ? "It was refused."
                            : entry.status() == "unknown" ? "Whether it was performed is not known."
                                                          : "It was not performed.";
        return {&entry, why, action && action->isPassive() ? std::vector<QJsonArray>() : held.release()};
    }
    if (!action)
        return {&entry, action.error().message};
    RerunStep step{.entry = &entry,
                   .needsConfirmation =
                       Decision::fromFacts(entry.verdict.facts).value_or(Decision()).source == DecidedBy::SafetyCheck};
    for (const Action &part : inSeparateSteps(*action))
        step.actions.push_back(describe(part, {}).gestures);
    held.follow(*action);
    return step;
}

RerunStep planCommand(const TimelineEntry &entry, bool isWanted)
{
    if (!isWanted)
        return {&entry, "It is the operator's command, which no rule judges; --exec runs it."};
    return {.entry = &entry,
            .method = "sandbox.exec",
            .params = {{"argv", QJsonArray{"sh", "-c", entry.text("command")}},
                       {"root", entry.opening.facts["root"].toBool()}}};
}

RerunStep planWithPassword(const TimelineEntry &entry, const std::optional<KeyPair> &keys,
                           const std::function<RerunStep(const TimelineEntry &)> &plan)
{
    TimelineEntry whole = entry;
    const bool isRevealed = keys && isSealed(entry.opening) && unsealEvent(whole.opening, *keys);
    const auto isMarked = [&entry](const char *name) { return entry.text(name).contains(passwordMark); };
    if (!isRevealed && entry.wasPerformed() && (isMarked("gestures") || isMarked("command")))
        return {&entry, "It holds a password, which is typed only from a session that was recorded here."};
    RerunStep step = plan(whole);
    step.entry = &entry;
    return step;
}

} // namespace

std::vector<RerunStep> planRerun(const SessionTimeline &timeline, bool withOperatorCommands,
                                 const std::optional<KeyPair> &keys)
{
    std::vector<RerunStep> steps;
    HeldInput held;
    // By the recorded name, which can be used twice. A checkpoint is taken only if something goes back to it.
    QHash<QString, size_t> checkpoints;
    const auto planInput = [&](const TimelineEntry &entry) {
        return entry.is(EventKind::Exec) ? planCommand(entry, withOperatorCommands)
                                         : planAction(entry, timeline.viewport(), held);
    };
    for (const TimelineEntry &entry : timeline.entries()) {
        if (entry.wasRedacted() && (entry.is(EventKind::Action) || entry.is(EventKind::Exec))) {
            steps.push_back({&entry, "Part of it was redacted."});
        } else if (entry.is(EventKind::Action) || entry.is(EventKind::Exec)) {
            steps.push_back(entry.opening.facts["password"].toBool() ? planWithPassword(entry, keys, planInput)
                                                                     : planInput(entry));
        } else if (entry.is(EventKind::Transfer) && entry.fact("direction") == "to_guest" && entry.wasPerformed()) {
            steps.push_back({&entry, "The log does not hold what the operator put in."});
        } else if (entry.is(EventKind::Control) && entry.fact("state") == "person") {
            steps.push_back({&entry, "What a person did after taking over is not recorded.", held.release()});
        } else if (entry.is(EventKind::Checkpoint)) {
            checkpoints[entry.fact("name")] = steps.size();
            steps.push_back({&entry, "Nothing goes back to it."});
        } else if (entry.is(EventKind::Rewind) && (entry.wasRedacted() || !checkpoints.contains(entry.fact("name")))) {
            steps.push_back({&entry, "The session does not hold the checkpoint that it went back to."});
        } else if (entry.is(EventKind::Rewind)) {
            RerunStep &taken = steps[checkpoints[entry.fact("name")]];
            const QJsonObject params{{"name", formatted("event-%1", taken.entry->opening.seq)}};
            taken = {.entry = taken.entry, .method = "checkpoint.take", .params = params};
            steps.push_back({.entry = &entry, .method = "sandbox.rewind", .params = params});
            held = {};
        } else if (entry.is(EventKind::Reset)) {
            steps.push_back({.entry = &entry, .method = "sandbox.reset"});
            held = {};
        }
    }
    return steps;
}

} // namespace glovebox
