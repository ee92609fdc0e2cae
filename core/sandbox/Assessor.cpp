#include "sandbox/Assessor.h"

#include "ocr/ScreenReader.h"
#include "sandbox/AddressBar.h"
#include "sandbox/SandboxNetwork.h"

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

std::vector<Intent> intentsOf(const Target &target, const QStringList &surroundings)
{
    std::vector<Intent> intents;
    if (target.label.isEmpty())
        intents.emplace_back(ClickIntent{});
    for (const QString &label : QStringList{target.label} + target.alternatives) {
        for (const QString &around : label.isEmpty() ? QStringList() : surroundings)
            intents.emplace_back(ClickIntent{label, around});
    }
    return intents;
}

} // namespace

QJsonObject Assessment::targetJson() const
{
    if (targets.empty())
        return {};
    const QRect &bounds = targets.front().bounds;
    return {{"label", targets.front().label},
            {"around", around},
            {"rect", QJsonArray{bounds.x(), bounds.y(), bounds.width(), bounds.height()}},
            {"keyboard", isByKeyboard()}};
}

SplitAction Assessor::firstStepOf(const Action &action) const
{
    if (!m_context->policy().judgesClicks())
        return {action};
    return splitBeforeActivation(action, m_focus.cause == FocusClues::Cause::Tab || m_focusIsFlagged);
}

Decision Assessor::judgeUnseen(const Action &action) const
{
    Assessment assessment;
    decide(action, assessment);
    return assessment.decision;
}

Task<Result<Assessment>> Assessor::assess(Action action, bool inDetail)
{
    const auto desktop = m_context->desktop;
    Assessment assessment;
    if (action.givesInput())
        assessment.aim = Aim::of(action, desktop->input().pointer(), desktop->input().isButtonHeld());
    decide(action, assessment);
    if (!action.givesInput() || assessment.decision.verdict == Verdict::Deny)
        co_return assessment;

    const Aim &aim = assessment.aim;
    const bool hasFocusClue =
        m_focus.cause != FocusClues::Cause::None || (aim.startsWithEnter && !m_focus.beforeDialog.isNull());
    const bool hasTargets = !assessment.isByKeyboard() || (aim.activatesFocus && hasFocusClue);
    const bool isShown = inDetail || assessment.decision.verdict == Verdict::Ask;
    assessment.frame = desktop->screen().frame();
    if (hasTargets || isShown) {
        GB_CO_LET(assessment.frame, co_await desktop->screen().freshFrame());
    }
    if (hasTargets) {
        auto targets = co_await readTargets(aim, assessment.frame);
        if (!targets && m_context->policy().judgesClicks())
            co_return within("Not performed", targets.error());
        assessment.targets = std::move(targets).value_or(std::vector<Target>());
        decide(action, assessment);
    }

    const auto needsAround = [this](const Target &target) { return m_context->policy().needsAround(target.label); };
    if (const auto vague = std::ranges::find_if(assessment.targets, needsAround);
        vague != assessment.targets.end() && assessment.decision.verdict == Verdict::Allow) {
        std::iter_swap(assessment.targets.begin(), vague);
        co_await readDetails(&assessment, false);
        decide(action, assessment);
    }
    // A saved grant without a host has answered before the site was read, and holds only if there is none.
    const auto needsNoSite = [](const SavedGrant &grant) { return grant.hosts.isEmpty(); };
    const bool mayRestOnGrant = !assessment.targets.empty() && !assessment.decision.rule.isEmpty() &&
                                std::ranges::any_of(m_context->policy().settings().grants, needsNoSite);
    if (inDetail || assessment.decision.verdict == Verdict::Ask || !assessment.grants.isEmpty() || mayRestOnGrant) {
        co_await readDetails(&assessment, true);
        decide(action, assessment);
    }
    if (!aim.releases.isEmpty() && assessment.targetDecides && assessment.decision.verdict != Verdict::Allow)
        m_safeRelease.reset();
    co_return assessment;
}

void Assessor::notePerforming(const Action &action, const Assessment &assessment)
{
    TypingState state = typing();
    intentsOf(action, state);
    m_typedLine = state.line;
    if (!action.givesInput())
        return;

    const Aim &aim = assessment.aim;
    if (!aim.presses.isEmpty()) {
        const auto isUnder = [&aim](const Target &target) { return target.bounds.contains(aim.presses.last()); };
        const auto clicked = std::ranges::find_if(assessment.targets, isUnder);
        m_pressed = clicked == assessment.targets.end() ? Target() : *clicked;
        m_safeRelease = aim.presses.last();
        m_focusIsFlagged = (assessment.decision.verdict != Verdict::Allow || !assessment.deferred.isEmpty()) &&
                           assessment.targetDecides;
        // Plain text takes no focus, and a terminal is all plain text.
        m_focus = m_pressed->isBoxed || m_focusIsFlagged
                      ? FocusClues{.cause = FocusClues::Cause::Click, .point = aim.presses.last()}
                      : FocusClues();
    }
    m_focus.typedSince = m_focus.typedSince || aim.typesLast;
    const bool mayOpenDialog = aim.endsWithEnter || (!aim.typesLast && aim.step == Aim::Step::None);
    if (aim.usesFocus || !aim.presses.isEmpty())
        m_focus.beforeDialog = mayOpenDialog ? assessment.frame : QImage();
}

void Assessor::notePerformed(const Assessment &assessment)
{
    const Aim &aim = assessment.aim;
    if (!m_context->desktop->input().isButtonHeld())
        m_pressed.reset();
    const QImage &after = m_context->desktop->screen().frame();
    if (!aim.presses.isEmpty() && m_focus.cause == FocusClues::Cause::Click)
        m_focus.after = aim.typesLast ? assessment.frame : after;
    // An arrow that changes nothing has left the focus where it was.
    if (aim.step == Aim::Step::None || (aim.step == Aim::Step::Arrow && after == assessment.frame))
        return;
    FocusClues next{.cause = aim.step == Aim::Step::Tab ? FocusClues::Cause::Tab : FocusClues::Cause::Arrow,
                    .before = assessment.frame,
                    .after = after,
                    .typedSince = aim.typesLast};
    if (aim.step == Aim::Step::Arrow && m_focus.cause == FocusClues::Cause::Arrow) {
        next.earlier = m_focus.earlier;
        next.beforeArrows = m_focus.beforeArrows;
    } else if (aim.step == Aim::Step::Arrow && m_focus.cause != FocusClues::Cause::None) {
        next.earlier = std::make_shared<FocusClues>(m_focus);
        next.beforeArrows = assessment.frame;
    }
    m_focusIsFlagged = next.earlier && (m_focusIsFlagged || next.earlier->cause == FocusClues::Cause::Tab);
    m_focus = std::move(next);
}

bool Assessor::mayReleaseInPlace() const
{
    const InputDriver &input = m_context->desktop->input();
    return !input.isButtonHeld() || !m_pressed || m_safeRelease == input.pointer();
}

void Assessor::startOver(const Memory &memory)
{
    *this = Assessor(m_context);
    m_typedLine = memory.typedLine;
    m_focus = memory.focus;
    m_focusIsFlagged = memory.focusIsFlagged;
}

Task<Result<std::vector<Target>>> Assessor::readTargets(Aim aim, QImage frame)
{
    const auto isOffScreen = [&frame](QPoint point) { return !frame.rect().contains(point); };
    aim.presses.removeIf(isOffScreen);
    aim.releases.removeIf(isOffScreen);
    const auto pressed = m_context->desktop->input().isButtonHeld() ? m_pressed : std::nullopt;
    GB_CO_LET(TargetReading reading,
              co_await m_context->reader->run([frame, aim, clues = m_focus, pressed](TextReader &reader) {
                  return readAimedAt(reader, frame, aim, clues, pressed);
              }));
    if (reading.focusTakesText) {
        m_focus = {};
        m_focusIsFlagged = false;
    }
    co_return std::move(reading.targets);
}

Task<> Assessor::readDetails(Assessment *assessment, bool withSite)
{
    auto focus = askGuestForFocus();
    const QRect target = assessment->targets.empty() ? QRect() : assessment->targets.front().bounds;
    // Keys alone may go to a terminal, whose output is no address bar.
    const QStringList hosts =
        withSite && !assessment->targets.empty() ? m_context->network->activity().reachedHosts() : QStringList();
    // Two jobs, so that a crowded page cannot use up the address's time.
    const QImage frame = assessment->frame;
    const auto around = co_await m_context->reader->run([frame, target](TextReader &reader) {
        return target.isEmpty() ? QString() : readAround(reader, frame, target);
    });
    const auto site = co_await m_context->reader->run(
        [frame, hosts](TextReader &reader) { return hostInAddressBar(reader, frame, hosts); });
    assessment->around = around.value_or(QString());
    assessment->site = site.value_or(QString());
    assessment->focus = co_await focus;
}

Task<GuestFocus> Assessor::askGuestForFocus()
{
    constexpr qsizetype longestTitle = 300;
    const auto desktop = m_context->desktop;
    if (desktop->helper().isSilent())
        co_return GuestFocus();
    const auto untrusted = co_await desktop->helper().call("focus", {}, {.timeout = 5s});
    if (!untrusted)
        co_return GuestFocus();
    co_return GuestFocus{untrusted->json["window"].toInteger(), untrusted->json["title"].toString().left(longestTitle)};
}

void Assessor::decide(const Action &action, Assessment &assessment) const
{
    const Policy &policy = m_context->policy();
    assessment.grants.clear();
    assessment.questions.clear();
    assessment.granted.clear();
    const auto judgeAll = [&](const std::vector<Intent> &intents) {
        QList<Decision> parts;
        for (const Intent &intent : intents)
            parts += policy.decideParts(intent, assessment.site);
        Decision strictest{Verdict::Allow};
        for (Decision &decision : parts) {
            const QString grant =
                decision.verdict == Verdict::Ask
                    ? m_context->grants->covering(m_context->id, {decision.rule, assessment.site, decision.pack})
                    : QString();
            if (!grant.isEmpty()) {
                decision.verdict = Verdict::Allow;
                assessment.grants += grant;
            }
            if (decision.verdict == Verdict::Ask && !assessment.questions.contains(decision))
                assessment.questions += decision;
            else if (decision.verdict == Verdict::Allow && decision.holdsEffect)
                assessment.granted += decision;
            strictest = stricterOf(strictest, decision);
        }
        return strictest;
    };

    TypingState state = typing();
    assessment.intents = intentsOf(action, state);
    assessment.decision = stricterOf(judgeTool(policy, action.tool()), judgeAll(assessment.intents));
    if (assessment.aim.activatesUnseen && policy.judgesClicks())
        assessment.decision = stricterOf(assessment.decision, judgeAll({ClickIntent{}}));
    assessment.targetDecides = false;
    size_t decisive = 0;
    for (size_t index = 0; index < assessment.targets.size(); ++index) {
        // The guest's title is judged beside what the host read, never in its place.
        QStringList surroundings{index == 0 ? assessment.around : QString()};
        if (!assessment.focus.title.isEmpty())
            surroundings += assessment.focus.title;
        const std::vector<Intent> intents = intentsOf(assessment.targets[index], surroundings);
        const Decision before = assessment.decision;
        assessment.decision = stricterOf(before, judgeAll(intents));
        if (assessment.decision != before) {
            decisive = index;
            assessment.targetDecides = true;
        }
        assessment.intents.insert(assessment.intents.end(), intents.begin(), intents.end());
    }
    if (decisive > 0) {
        std::swap(assessment.targets.front(), assessment.targets[decisive]);
        assessment.around.clear();
    }
    assessment.grants.removeDuplicates();
}

TypingState Assessor::typing() const
{
    return {m_context->desktop->input().heldKeys(), m_typedLine};
}

} // namespace glovebox
