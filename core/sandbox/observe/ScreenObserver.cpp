#include "sandbox/observe/ScreenObserver.h"

#include "action/UsKeyboard.h"
#include "ocr/ScreenReader.h"
#include "sandbox/network/SandboxNetwork.h"
#include "sandbox/observe/AddressBar.h"

#include <xkbcommon/xkbcommon-keysyms.h>

namespace glovebox {

namespace {

struct TargetReading {
    std::vector<Target> targets;
    bool focusTakesText = false;
};

TargetReading readAimedAt(TextReader &reader, const QImage &frame, const Aim &aim, const FocusClues &clues,
                          std::optional<Target> pressed)
{
    TargetReading reading;
    for (const QPoint point : aim.presses)
        pressed = reading.targets.emplace_back(readTarget(reader, frame, point));
    for (const QPoint point : aim.releases) {
        // A menu acts on the release. Letting go of what was pressed, or of nothing, adds no new question.
        const Target target = readTarget(reader, frame, point);
        if (pressed && !target.label.isEmpty() && (target.label != pressed->label || !pressed->bounds.contains(point)))
            reading.targets.push_back(target);
    }
    if (aim.activatesFocus) {
        FocusReading focus = readFocus(reader, clues, frame, aim.startsWithEnter);
        std::ranges::move(focus.controls, std::back_inserter(reading.targets));
        reading.focusTakesText = focus.takesText;
    }
    return reading;
}

/// Recognition takes many an icon for a letter.
bool looksLikeIcon(const Target &target)
{
    return std::ranges::count_if(target.label, [](QChar one) { return one.isLetterOrNumber(); }) < 2;
}

bool beginsWithCharacter(const Gesture &one)
{
    if (const auto *type = std::get_if<gesture::Type>(&one))
        return !type->text.isEmpty() && !QStringView(u"\t\n").contains(type->text.raw().front());
    const auto *press = std::get_if<gesture::Press>(&one);
    return press && characterOf(press->chord.last()) &&
           (press->chord.size() == 1 || chordName(press->chord.first(press->chord.size() - 1)) == "shift");
}

bool clearsField(const Gesture &one)
{
    const auto *press = std::get_if<gesture::Press>(&one);
    return press && (press->chord == Chord{XKB_KEY_Control_L, XKB_KEY_a} || press->chord == Chord{XKB_KEY_Delete});
}

} // namespace

SplitAction ScreenObserver::firstStepOf(const Action &action) const
{
    if (!action.givesInput() || !m_context->policy().judgesClicks())
        return {action};
    return splitBeforeActivation(action, m_memory.focus.cause == FocusClues::Cause::Tab || m_memory.focusIsFlagged);
}

Observation ScreenObserver::withoutScreen(const Action &action) const
{
    TypingState state = typing();
    return {action.tool(), intentsOf(action, state)};
}

Task<Result<Observation>> ScreenObserver::observe(Action action, bool inDetail)
{
    const auto desktop = m_context->desktop;
    Observation seen = withoutScreen(action);
    if (const auto *command = std::get_if<gesture::Cdp>(&action.gestures.front())) {
        seen.aim = Aim::of(action, {});
        seen.site = command->site;
        if (inDetail || weigh(seen).decision.verdict == Verdict::Ask) {
            GB_CO_LET(seen.frame, co_await desktop->screen().freshFrame());
        }
    }
    if (!action.givesInput())
        co_return seen;
    const Aim &aim = seen.aim = Aim::of(action, desktop->input().pointer(), desktop->input().isButtonHeld());
    seen.typesPassword = co_await typesPassword(action);
    ActionEvaluation soFar = weigh(seen);
    if (soFar.decision.verdict == Verdict::Deny)
        co_return seen;

    const bool hasFocusClue = m_memory.focus.cause != FocusClues::Cause::None ||
                              (aim.startsWithEnter && !m_memory.focus.beforeDialog.isNull());
    const bool hasTargets = !seen.isByKeyboard() || (aim.activatesFocus && hasFocusClue);
    seen.frame = desktop->screen().frame();
    if (hasTargets || inDetail || soFar.decision.verdict == Verdict::Ask) {
        GB_CO_LET(seen.frame, co_await desktop->screen().freshFrame());
    }
    if (hasTargets) {
        const auto targets = co_await readTargets(aim, seen.frame);
        if (!targets && m_context->policy().judgesClicks())
            co_return within("Not performed", targets.error());
        for (const Target &target : targets.value_or(std::vector<Target>()))
            seen.targets.push_back({target});
        co_await askGuestForNames(&seen);
        soFar = weigh(seen);
    }

    const auto needsAround = [this](const ObservedTarget &target) {
        return m_context->policy().needsAround(target.label) ||
               (!target.guestName.isEmpty() && m_context->policy().needsAround(target.guestName));
    };
    if (const auto vague = std::ranges::find_if(seen.targets, needsAround);
        vague != seen.targets.end() && soFar.decision.verdict == Verdict::Allow) {
        std::iter_swap(seen.targets.begin(), vague);
        co_await readDetails(&seen, false);
        soFar = weigh(seen);
    }
    // A saved grant without a host has answered before the site was read, and holds only if there is none.
    const auto needsNoSite = [](const PolicyGrant &grant) { return grant.hosts.isEmpty(); };
    const bool mayRestOnGrant = !seen.targets.empty() && !soFar.decision.rule.isEmpty() &&
                                std::ranges::any_of(m_context->policy().settings().grants, needsNoSite);
    if (inDetail || soFar.decision.verdict == Verdict::Ask || !soFar.usedGrants.isEmpty() || mayRestOnGrant) {
        co_await readDetails(&seen, true);
        soFar = weigh(seen);
    }
    if (!aim.releases.isEmpty() && soFar.decisiveTarget && soFar.decision.verdict != Verdict::Allow)
        m_safeRelease.reset();
    co_return seen;
}

void ScreenObserver::notePerforming(const Action &action, const Observation &seen, bool isRisky)
{
    TypingState state = typing();
    intentsOf(action, state);
    m_memory.typedLine = state.line;
    if (!action.givesInput())
        return;

    const Aim &aim = seen.aim;
    FocusClues &focus = m_memory.focus;
    if (!aim.presses.isEmpty()) {
        const auto isUnder = [&aim](const Target &target) { return target.bounds.contains(aim.presses.last()); };
        const auto clicked = std::ranges::find_if(seen.targets, isUnder);
        m_pressed = clicked == seen.targets.end() ? Target() : Target(*clicked);
        m_safeRelease = aim.presses.last();
        m_memory.focusIsFlagged = isRisky;
        // Plain text takes no focus, and a terminal is all plain text.
        focus = m_pressed->isBoxed || m_memory.focusIsFlagged
                    ? FocusClues{.cause = FocusClues::Cause::Click, .point = aim.presses.last()}
                    : FocusClues();
    }
    m_isAmidText = aim.typesLast && !aim.endsWithEnter;
    focus.typedSince = focus.typedSince || aim.typesLast;
    const bool mayOpenDialog = aim.endsWithEnter || (!aim.typesLast && aim.step == Aim::Step::None);
    if (aim.usesFocus || !aim.presses.isEmpty())
        focus.beforeDialog = mayOpenDialog ? seen.frame : QImage();
}

void ScreenObserver::notePerformed(const Observation &seen)
{
    const Aim &aim = seen.aim;
    FocusClues &focus = m_memory.focus;
    if (!m_context->desktop->input().isButtonHeld())
        m_pressed.reset();
    const QImage &after = m_context->desktop->screen().frame();
    if (!aim.presses.isEmpty() && focus.cause == FocusClues::Cause::Click)
        focus.after = aim.typesLast ? seen.frame : after;
    // An arrow that changes nothing has left the focus where it was.
    if (aim.step == Aim::Step::None || (aim.step == Aim::Step::Arrow && after == seen.frame))
        return;
    FocusClues next{.cause = aim.step == Aim::Step::Tab ? FocusClues::Cause::Tab : FocusClues::Cause::Arrow,
                    .before = seen.frame,
                    .after = after,
                    .typedSince = aim.typesLast};
    if (aim.step == Aim::Step::Arrow && focus.cause == FocusClues::Cause::Arrow) {
        next.earlier = focus.earlier;
        next.beforeArrows = focus.beforeArrows;
    } else if (aim.step == Aim::Step::Arrow && focus.cause != FocusClues::Cause::None) {
        next.earlier = std::make_shared<FocusClues>(focus);
        next.beforeArrows = seen.frame;
    }
    m_memory.focusIsFlagged =
        next.earlier && (m_memory.focusIsFlagged || next.earlier->cause == FocusClues::Cause::Tab);
    focus = std::move(next);
}

bool ScreenObserver::mayReleaseInPlace() const
{
    const InputDriver &input = m_context->desktop->input();
    return !input.isButtonHeld() || !m_pressed || m_safeRelease == input.pointer();
}

void ScreenObserver::startOver(const Memory &memory)
{
    *this = ScreenObserver(m_context);
    m_memory = memory;
}

Task<Result<std::vector<Target>>> ScreenObserver::readTargets(Aim aim, QImage frame)
{
    const auto isOffScreen = [&frame](QPoint point) { return !frame.rect().contains(point); };
    aim.presses.removeIf(isOffScreen);
    aim.releases.removeIf(isOffScreen);
    const auto pressed = m_context->desktop->input().isButtonHeld() ? m_pressed : std::nullopt;
    GB_CO_LET(TargetReading reading,
              co_await m_context->reader->run([frame, aim, clues = m_memory.focus, pressed](TextReader &reader) {
                  return readAimedAt(reader, frame, aim, clues, pressed);
              }));
    if (reading.focusTakesText) {
        m_memory.focus = {};
        m_memory.focusIsFlagged = false;
    }
    co_return std::move(reading.targets);
}

Task<> ScreenObserver::readDetails(Observation *seen, bool withSite)
{
    auto focus = askGuestForFocus();
    const QRect target = seen->targets.empty() ? QRect() : seen->targets.front().bounds;
    // Keys alone may go to a terminal, whose output is no address bar.
    const QStringList hosts =
        withSite && !seen->targets.empty() ? m_context->network->activity().reachedHosts() : QStringList();
    // Two jobs, so that a crowded page cannot use up the address's time.
    const QImage frame = seen->frame;
    const auto around = co_await m_context->reader->run([frame, target](TextReader &reader) {
        return target.isEmpty() ? QString() : readAround(reader, frame, target);
    });
    const auto site = co_await m_context->reader->run(
        [frame, hosts](TextReader &reader) { return hostInAddressBar(reader, frame, hosts); });
    if (!seen->targets.empty())
        seen->targets.front().around = around.value_or(QString());
    seen->site = site.value_or(QString());
    seen->focus = co_await focus;
}

Task<GuestFocus> ScreenObserver::askGuestForFocus()
{
    constexpr qsizetype maxTitleLength = 300;
    const auto desktop = m_context->desktop;
    if (desktop->helper().isSilent())
        co_return GuestFocus();
    const auto untrusted = co_await desktop->helper().call("focus", {}, {.timeout = 5s});
    if (!untrusted)
        co_return GuestFocus();
    co_return GuestFocus{untrusted->json["window"].toInteger(),
                         untrusted->json["title"].toString().left(maxTitleLength)};
}

Task<> ScreenObserver::askGuestForNames(Observation *seen)
{
    // A drag, or a dialog's buttons, may give many targets.
    const auto icon = std::ranges::find_if(seen->targets, looksLikeIcon);
    if (icon == seen->targets.end())
        co_return;
    const bool isPressed = icon == seen->targets.begin() && !seen->aim.presses.isEmpty();
    if (isPressed || !icon->bounds.isEmpty()) {
        icon->guestName = co_await m_tree.nameAt(&m_context->desktop->helper(),
                                                 isPressed ? seen->aim.presses.first() : icon->bounds.center());
    }
}

Task<bool> ScreenObserver::typesPassword(Action action)
{
    const auto *click = std::get_if<gesture::Click>(&action.gestures.front());
    const auto next = std::find_if_not(action.gestures.begin() + (click ? 1 : 0), action.gestures.end(), clearsField);
    const bool goesOn = m_isAmidText && next == action.gestures.begin();
    if (goesOn || next == action.gestures.end() || !beginsWithCharacter(*next))
        co_return false;
    const auto desktop = m_context->desktop;
    co_return co_await m_tree.isPasswordField(
        &desktop->helper(), click ? std::optional(click->at.value_or(desktop->input().pointer())) : std::nullopt);
}

ActionEvaluation ScreenObserver::weigh(Observation &seen) const
{
    ActionEvaluation evaluation = evaluateAction(m_context->policy(), seen.facts(), {m_context->grants->scopes()});
    if (evaluation.decisiveTarget > 0U)
        std::swap(seen.targets.front(), seen.targets[*evaluation.decisiveTarget]);
    return evaluation;
}

TypingState ScreenObserver::typing() const
{
    return {m_context->desktop->input().heldKeys(), m_memory.typedLine};
}

} // namespace glovebox
