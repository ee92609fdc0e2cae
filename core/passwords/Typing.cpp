#include "passwords/Typing.h"

#include "action/UsKeyboard.h"

#include <QJsonArray>

#include <algorithm>

namespace glovebox {

namespace {

constexpr qsizetype maxEntryLength = 4096;
constexpr size_t maxEntries = 200;

Chord chordOf(const QJsonObject &gesture)
{
    return parseChord(gesture["keys"].toString()).value_or(Chord());
}

/// A browser agent's click, script or navigation, or a field that it fills in one go.
bool startsAfresh(const QJsonObject &gesture, const QJsonArray &all)
{
    return gesture["type"] == "cdp" && (all.size() == 1 || all.last()["text"].toString().toUcs4().size() > 1);
}

/// `actions` has the action of each character.
TypedSpan spanOf(const QString &text, const QList<qint64> &actions)
{
    constexpr qsizetype maxFragments = 200;
    TypedSpan span{text, actions.value(0), actions.value(actions.size() - 1)};
    for (qsizetype start = 0, end = 1; end <= text.size() && span.first != span.last; ++end) {
        if (end < text.size() && actions[end] == actions[start])
            continue;
        if (span.fragments.size() < maxFragments)
            span.fragments << text.sliced(start, end - start) << text.first(end);
        start = end;
    }
    return span;
}

} // namespace

TypedSpan FieldEntry::span() const
{
    return {text, first, last, spanOf(text, actions).fragments};
}

bool typesCharacters(const QJsonObject &gesture)
{
    return gesture["type"] == "type" ||
           std::ranges::any_of(chordOf(gesture), [](Keysym key) { return characterOf(key).has_value(); });
}

QList<qint64> Typing::follow(qint64 action, const QJsonArray &gestures)
{
    static const QStringList movingFocus{"click", "mouse_down", "drag", "browser"};
    for (const QJsonValue item : gestures) {
        const QJsonObject gesture = item.toObject();
        const QString type = gesture["type"].toString();
        if (type == "type")
            add(gesture["text"].toString(), action);
        else if (type.startsWith("key"))
            press(gesture, action);
        else if (type == "clipboard" && gesture.contains("text"))
            m_clipboard = gesture["text"].toString().left(maxEntryLength);
        else if (movingFocus.contains(type) || startsAfresh(gesture, gestures))
            end();
    }
    QList<qint64> touched = std::exchange(m_touched, {}).values();
    touched.removeIf([this](qint64 number) { return entry(number) == nullptr; });
    std::ranges::sort(touched);
    return touched;
}

void Typing::takeBack(qint64 action)
{
    for (FieldEntry &one : m_entries) {
        for (; !one.actions.isEmpty() && one.actions.last() == action; one.actions.removeLast())
            one.text.chop(1);
    }
}

FieldEntry *Typing::entry(qint64 number)
{
    const qint64 index = std::ssize(m_entries) - 1 - (m_count - number);
    return index >= 0 && number <= m_count ? &m_entries[index] : nullptr;
}

QList<TypedSpan> Typing::find(const QString &text) const
{
    constexpr qsizetype shortestInside = 4;
    constexpr qsizetype maxSpans = 50;
    QList<TypedSpan> spans;
    QString all;
    for (const FieldEntry &one : m_entries) {
        if (one.text == text)
            spans += one.span();
        all += one.text;
    }
    if (!spans.isEmpty() || text.size() < shortestInside || !all.contains(text))
        return spans;
    QList<qint64> actions;
    for (const FieldEntry &one : m_entries)
        actions += one.actions;
    for (qsizetype at = 0; spans.size() < maxSpans && (at = all.indexOf(text, at)) >= 0; at += text.size())
        spans += spanOf(text, actions.sliced(at, text.size()));
    return spans;
}

void Typing::press(const QJsonObject &gesture, qint64 action)
{
    const Chord chord = chordOf(gesture);
    Chord modifiers = m_held + chord;
    modifiers.removeIf([](Keysym key) { return !isModifier(key); });
    if (gesture["type"] == "key_up") {
        m_held.removeIf([&chord](Keysym key) { return chord.contains(key); });
        return;
    }
    if (gesture["type"] == "key_down" &&
        !std::ranges::all_of(chord, [this](Keysym key) { return m_held.contains(key); }))
        m_held = modifiers;
    const QString with = chordName(modifiers);
    for (const Keysym key : chord) {
        const QStringList names = chordSpellings({key});
        const auto character = characterOf(with == "shift" ? shifted(key) : key);
        for (int times = isModifier(key) ? 0 : gesture["repeat"].toInt(1); times > 0; --times) {
            if (character && (with.isEmpty() || with == "shift"))
                add(QString::fromUcs4(&*character, 1), action);
            else if (character == U'v' && with.startsWith("ctrl"))
                add(m_clipboard, action);
            else if (names.contains("BackSpace") && with.isEmpty())
                erase(action);
            else
                end(names.contains("Return"));
        }
    }
}

void Typing::add(const QString &text, qint64 action)
{
    for (const QChar character : text) {
        if (character == '\n' || character == '\t') {
            end(character == '\n');
            continue;
        }
        if (const FieldEntry *open = openEntry(); !open || open->text.size() >= maxEntryLength) {
            if (m_entries.size() == maxEntries)
                m_entries.pop_front();
            m_entries.push_back({.number = ++m_count, .first = action});
        }
        FieldEntry &open = m_entries.back();
        open.text += character;
        open.actions += action;
        open.last = action;
        m_touched += open.number;
    }
}

void Typing::erase(qint64 action)
{
    constexpr qsizetype maxDrafts = 8;
    FieldEntry *open = openEntry();
    if (!open || open->text.isEmpty())
        return;
    if (open->drafts.size() < maxDrafts && (open->drafts.isEmpty() || !open->drafts.last().startsWith(open->text)))
        open->drafts += open->text;
    open->text.chop(1);
    open->actions.removeLast();
    open->last = action;
    m_touched += open->number;
}

void Typing::end(bool withReturn)
{
    if (FieldEntry *open = openEntry()) {
        open->isOpen = false;
        open->endsWithReturn = withReturn;
        m_touched += open->number;
    }
}

FieldEntry *Typing::openEntry()
{
    return m_entries.empty() || !m_entries.back().isOpen ? nullptr : &m_entries.back();
}

} // namespace glovebox
