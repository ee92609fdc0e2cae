#include "policy/ChordMatch.h"

#include "action/Keys.h"

#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

namespace {

/// By names that are equal for whatever programs take to be one key.
QSet<QString> keysDownIn(const Chord &chord)
{
    constexpr QStringView shifted = u"~!@#$%^&*()_+{}|:\"<>?";
    constexpr QStringView unshifted = u"`1234567890-=[]\\;',./";
    QSet<QString> names;
    for (const Keysym key : chord) {
        const QStringList spellings = chordSpellings({key});
        QString name = spellings.contains("Return") ? "Return" : spellings.first();
        if (const auto twin = parseChord(name.mid(3)); name.startsWith("KP_") && twin)
            name = chordName(*twin);
        const qsizetype symbol = name.size() == 1 ? shifted.indexOf(name.front()) : -1;
        if (symbol >= 0 || name == "ISO_Left_Tab") {
            names += "shift";
            name = symbol >= 0 ? QString(unshifted[symbol]) : "Tab";
        }
        if (name.size() == 1 && name.front().isUpper()) {
            names += "shift";
            name = name.toLower();
        }
        names += name;
    }
    return names;
}

/// Agents' keys are judged one at a time, each with the modifiers that are down.
Result<Chord> chordInRule(const QString &text)
{
    GB_LET(Chord chord, parseChord(text, LetterCase::Ignored));
    if (chord.size() - std::ranges::count_if(chord, isModifier) > 1)
        return badInput("%1 names several keys besides its modifiers.", inQuotes(text));
    return chord;
}

/// Such as "KP_" or "Arrow".
bool isPartOfAKeyName(const QString &text)
{
    static const QString names = [] {
        QStringList all;
        for (const auto &[first, last] :
             {std::pair<Keysym, Keysym>{0x20, 0xfff}, {0xfe00, 0xffff}, {0x1008ff00, 0x1008ffff}}) {
            for (Keysym key = first; key <= last; ++key)
                all += chordSpellings({key});
        }
        return all.join('\n');
    }();
    return names.contains(text, Qt::CaseInsensitive);
}

/// With our names for the modifiers, and a plus sign where the author meant one.
QString patternInOurSpelling(const QString &pattern)
{
    static const QRegularExpression word(R"((?<![\\\w])[A-Za-z_]{3,})");
    QString renamed;
    qsizetype done = 0;
    for (const QRegularExpressionMatch &found : word.globalMatch(pattern)) {
        if (const auto chord = parseChord(found.captured()); chord && isModifier(chord->first())) {
            renamed += pattern.sliced(done, found.capturedStart() - done) + chordName(*chord);
            done = found.capturedEnd();
        }
    }
    renamed += pattern.sliced(done);
    static const QRegularExpression joint(R"(((?:ctrl|alt|shift|super)\)?) ?(?:\\?\+|-) ?)");
    static const QRegularExpression anyKey(R"(\\\+(\*|\z))");
    return renamed.replace(joint, R"(\1\+)").replace(anyKey, R"(\+.+)");
}

QStringList withModifiersInAnyOrder(const QStringList &spellings)
{
    static const QRegularExpression start(R"(\A((ctrl|alt|shift|super)\+){0,4})");
    QStringList all;
    for (const QString &spelling : spellings) {
        const QString front = start.match(spelling).captured();
        QStringList modifiers = front.split('+', Qt::SkipEmptyParts);
        modifiers.sort();
        do
            all += (modifiers + QStringList{spelling.sliced(front.size())}).join('+');
        while (std::next_permutation(modifiers.begin(), modifiers.end()));
    }
    return all;
}

} // namespace

Result<ChordMatch> ChordMatch::parse(const QString &source, bool holds, PatternBudget &budget)
{
    ChordMatch match;
    const QList<Alternative> alternatives = chordInRule(source) ? QList<Alternative>{{source}} : alternativesOf(source);
    constexpr qint64 costOfLookingUp = 50;
    budget.left -= costOfLookingUp * alternatives.size();
    // A chord such as "ctrl+[" is no pattern.
    if (const auto asWritten = Pattern::compile(source, "i", &budget))
        match.m_asWritten = *asWritten;
    else if (budget.isSpent())
        return Failure(asWritten.error());
    for (const Alternative &alternative : alternatives)
        GB_TRY(match.addAlternative(alternative, holds, budget));
    return match;
}

Result<> ChordMatch::addAlternative(const Alternative &alternative, bool holds, PatternBudget &budget)
{
    static const QRegularExpression patternSyntax(R"([\\.?*()\[\]{}^$]|\+\z)");
    const QString &text = alternative.text;
    const auto chord =
        chordInRule(text).or_else([&text](const Error &) { return chordInRule(QString(text).replace("\\+", "+")); });
    if (chord) {
        const bool isPart = holds && !(alternative.isAtStart && alternative.isAtEnd) &&
                            (chord->size() == 1 || std::ranges::all_of(*chord, isModifier));
        (isPart ? m_parts : m_chords) += keysDownIn(*chord);
    }
    if (chord && !text.endsWith("+*"))
        return {};
    if (!QString(text).remove("\\+").contains(patternSyntax) && !isPartOfAKeyName(text) && !text.endsWith("\\+")) {
        m_canMatch =
            badInput(R"(%1 No key press would match. Write one chord, as in "ctrl+s", or several with | between them.)",
                     chord.error().message);
        return {};
    }
    GB_LET(const Pattern pattern, Pattern::compile(patternInOurSpelling(text), "i", &budget));
    m_patterns += pattern;
    return {};
}

bool ChordMatch::matches(const QStringList &spellings) const
{
    const auto isFound = [this](const QString &spelling) { return m_asWritten->isFoundIn(spelling); };
    if (m_asWritten && std::ranges::any_of(spellings, isFound))
        return true;
    const QSet<QString> down = keysDownIn(parseChord(spellings.value(0)).value_or(Chord()));
    if (m_chords.contains(down) || std::ranges::any_of(m_parts, [&](const auto &part) { return down.contains(part); }))
        return true;
    const QStringList reordered = m_patterns.isEmpty() ? QStringList() : withModifiersInAnyOrder(spellings);
    return std::ranges::any_of(m_patterns, [&](const Pattern &pattern) {
        return std::ranges::any_of(reordered, [&](const QString &spelling) { return pattern.matchesWhole(spelling); });
    });
}

} // namespace glovebox
