#include "policy/actions/ActionIntents.h"

#include "action/Description.h"
#include "action/UsKeyboard.h"

#include <xkbcommon/xkbcommon-keysyms.h>

#include <algorithm>

namespace glovebox {

namespace {

class IntentReader {
public:
    explicit IntentReader(TypingState &typing) : m_typing(typing) {}

    std::vector<Intent> take() { return std::move(m_intents); }

    void operator()(const gesture::Move &move) { press(move.held); }
    void operator()(const gesture::Scroll &scroll) { press(scroll.held); }
    void operator()(const gesture::Click &one) { click(one.held); }
    void operator()(const gesture::Drag &drag) { click(drag.held); }
    void operator()(const gesture::Press &one) { press(one.chord, one.repeat); }

    void operator()(const gesture::SetButton &button)
    {
        if (button.down)
            click({});
    }

    void operator()(const gesture::SetKeys &keys)
    {
        m_typing.held.removeIf([&keys](Keysym key) { return keys.chord.contains(key); });
        if (keys.down) {
            press(keys.chord);
            m_typing.held += keys.chord;
        }
    }

    void operator()(const gesture::Type &one)
    {
        type(one.text.raw());
        for (const char character : {'\n', '\t'}) {
            if (one.text.raw().contains(character))
                m_intents.emplace_back(KeyIntent{chordSpellings({keysymOf(character)})});
        }
    }

    void operator()(const gesture::Cdp &command)
    {
        if (command.type != "click")
            return;
        click({});
        m_intents.emplace_back(command.text.isEmpty() ? ClickIntent{} : ClickIntent{command.text.raw()});
    }

    void operator()(const gesture::Shell &shell) { command(shell); }
    void operator()(const gesture::Edit &edit) { command(edit); }
    void operator()(const gesture::RunCode &run) { command(run); }

    // Listed one by one, so that a new gesture cannot pass unjudged by default.
    void operator()(const gesture::Screenshot &) {}
    void operator()(const gesture::Zoom &) {}
    void operator()(const gesture::FindPointer &) {}
    void operator()(const gesture::ReadScreen &) {}
    void operator()(const gesture::Wait &) {}
    void operator()(const gesture::FocusBrowser &) {}
    void operator()(const gesture::RestartShell &) {}
    void operator()(const gesture::Claim &) {}
    void operator()(const gesture::Carry &) {} // Judged by its content, as cargo.

private:
    void command(const Gesture &one) { m_intents.emplace_back(CommandIntent{describe({{one}}, {}).text.raw()}); }

    void click(const Chord &held)
    {
        press(held);
        m_typing.line.clear();
    }

    void type(const QString &text)
    {
        constexpr qsizetype maxRememberedLineLength = 4096;
        m_intents.emplace_back(TypeIntent{text, m_typing.line});
        m_typing.line = (m_typing.line + text).section('\n', -1).right(maxRememberedLineLength);
    }

    /// What is left may be a text that was never typed, so its end is judged again.
    void erase(int characters)
    {
        QString &line = m_typing.line;
        line.chop(characters);
        if (!line.isEmpty())
            m_intents.emplace_back(TypeIntent{line.right(1), line.chopped(1)});
    }

    /// Each key counts together with the modifiers that are down, whichever call pressed them.
    void press(const Chord &chord, int repeat = 1)
    {
        Chord modifiers = m_typing.held + chord;
        modifiers.removeIf([](Keysym key) { return !isModifier(key); });
        if (!chord.isEmpty() && std::ranges::all_of(chord, isModifier))
            m_intents.emplace_back(KeyIntent{chordSpellings(modifiers)});
        const QString modifierNames = chordName(modifiers);
        for (const Keysym key : chord) {
            if (isModifier(key))
                continue;
            const QStringList spellings = chordSpellings(modifiers + Chord{key});
            m_intents.emplace_back(KeyIntent{spellings});
            if (!modifierNames.isEmpty() && modifierNames != "shift")
                continue;
            if (const auto character = characterOf(modifiers.isEmpty() ? key : shifted(key)))
                type(QString::fromUcs4(&*character, 1).repeated(repeat));
            else if (chordSpellings({key}).contains("Return"))
                type("\n");
            else if (key == XKB_KEY_BackSpace)
                erase(repeat);
        }
    }

    TypingState &m_typing;
    std::vector<Intent> m_intents;
};

} // namespace

std::vector<Intent> intentsOf(const Action &action, TypingState &typing)
{
    IntentReader reader(typing);
    for (const Gesture &gesture : action.gestures)
        std::visit(reader, gesture);
    return reader.take();
}

std::optional<Decision> ActionLimits::admit(const Policy &policy, std::chrono::milliseconds now)
{
    if (const auto most = policy.limits().actions; most && m_admitted >= *most)
        return Decision{Verdict::Deny, "limits.actions", formatted("The policy's %1 actions are used up.", *most)};
    auto tooFast = admitByRate(policy, now);
    m_admitted += tooFast ? 0 : 1;
    return tooFast;
}

std::optional<Decision> ActionLimits::admitByRate(const Policy &policy, std::chrono::milliseconds now)
{
    const std::optional<int> limit = policy.limits().actionsPerMinute;
    if (!limit)
        return std::nullopt;
    while (!m_times.empty() && now - m_times.front() >= std::chrono::minutes(1))
        m_times.pop_front();
    if (std::ssize(m_times) >= *limit) {
        return Decision{Verdict::Deny, "limits.actions_per_minute",
                        formatted("The policy allows %1 actions a minute. Wait, then try again.", *limit)};
    }
    m_times.push_back(now);
    return std::nullopt;
}

} // namespace glovebox
