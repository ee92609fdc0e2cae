#include "policy/RuleMatch.h"

#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

namespace {

/// What word processors and designers put in place of a keyboard's quotes, dashes and spaces.
QString withKeyboardPunctuation(QString text)
{
    static const QRegularExpression invisible(R"(\p{Cf})");
    constexpr QStringView typeset = u"‘’‚‛ʼ´′“”„‟‐‑‒–—−\u00a0\u202f\u2009";
    constexpr QStringView typed = u"'''''''\"\"\"\"------   ";
    static_assert(typeset.size() == typed.size());
    for (QChar &character : text) {
        if (const qsizetype index = character.unicode() < 0x80 ? -1 : typeset.indexOf(character); index >= 0)
            character = typed[index];
    }
    return text.remove(invisible);
}

/// Without case, accents, apostrophes or a final ellipsis, none of which a reader, or OCR, can be trusted to keep.
QString foldedLabel(const QString &label)
{
    static const QRegularExpression ignored(R"([\x{300}-\x{36f}'`]|\.\.\.\s*\z)");
    QString text = withKeyboardPunctuation(label).normalized(QString::NormalizationForm_KD).toCaseFolded();
    return text.remove(ignored).replace(u'ß', "ss").normalized(QString::NormalizationForm_C).simplified();
}

/// In scripts without case, words need no space between them.
bool continuesWord(QChar one, QChar next)
{
    const auto isWordly = [](QChar character) { return character.isLower() || character.isDigit(); };
    return isWordly(one) && isWordly(next);
}

bool hasMetacharacters(const QString &source)
{
    return std::ranges::any_of(source, [](QChar one) { return QStringView(uR"(\^$.|?*+()[]{})").contains(one); });
}

} // namespace

Result<RuleMatch> RuleMatch::parse(const QString &source, Subject subject, Effect effect, PatternBudget &budget)
{
    RuleMatch match;
    match.m_source = source;
    if (subject == Subject::Chord) {
        GB_LET(match.m_chords, ChordMatch::parse(source, effect == Effect::Holds, budget));
    } else {
        GB_TRY(subject == Subject::Label ? match.readLabel(effect, budget) : match.readText(subject, effect, budget));
    }
    return match;
}

Result<> RuleMatch::readLabel(Effect effect, PatternBudget &budget)
{
    // "C++" and "Step 1)" are labels, but "(pay|buy" is a pattern with a mistake in it.
    static const QRegularExpression meantAsPattern(R"([|\\*^\[\x08]|\(\?)");
    const bool holds = effect == Effect::Holds;
    const auto pattern = Pattern::compile(m_source, holds ? "m" : "", &budget);
    if (pattern)
        m_patterns += *pattern;
    else if (budget.isSpent() || m_source.contains(meantAsPattern))
        return Failure(pattern.error());

    m_wordings += {foldedLabel(m_source), !holds, !holds};
    for (const Alternative &one : alternativesOf(m_source))
        m_wordings += {foldedLabel(one.text), one.isAtStart || !holds, one.isAtEnd || !holds};
    if (!holds || !pattern)
        return {};
    // Only from the start of a word, or "OK" would be found in "Book".
    static const QRegularExpression betweenSlashes(R"(\A/(.+)/[gimsu]*\z)");
    const QString plain = withKeyboardPunctuation(m_source).replace(betweenSlashes, "\\1");
    return addReading(formatted(R"((?:\b|^|[^a-zа-яα-ω])(?:%1))", plain), "im", budget);
}

Result<> RuleMatch::readText(Subject subject, Effect effect, PatternBudget &budget)
{
    // One harmless line must not let a whole text through, so only holding rules anchor at each line.
    const bool holds = effect == Effect::Holds;
    const QString flags = holds && subject != Subject::Request ? "m" : "";
    GB_LET(const Pattern pattern, Pattern::compile(m_source, flags, &budget));
    m_patterns += pattern;

    QStringList readings;
    if (hasMetacharacters(m_source))
        readings += formatted(holds ? "%1" : R"(\A%1\z)", Pattern::quoted(m_source));
    if (const QString typed = withKeyboardPunctuation(m_source); holds && typed != m_source && !typed.isEmpty())
        readings += typed.contains('[') ? Pattern::quoted(typed) : typed;
    static const QRegularExpression fileGlob(R"(\A[\w -]+\*[\w .*-]*\z)");
    if (holds && subject == Subject::File && m_source.contains(fileGlob))
        readings += QString(m_source).replace('.', "\\.").replace('*', "\\S*");
    for (const QString &reading : std::as_const(readings))
        GB_TRY(addReading(reading, flags, budget));
    return {};
}

Result<> RuleMatch::addReading(const QString &pattern, const QString &flags, PatternBudget &budget)
{
    const auto compiled = Pattern::compile(pattern, flags, &budget);
    if (compiled)
        m_patterns += *compiled;
    return compiled || !budget.isSpent() ? Result<>() : Failure(compiled.error());
}

bool RuleMatch::isFoundInBytes(const QByteArray &utf8) const
{
    return std::ranges::any_of(m_patterns, [&](const Pattern &pattern) { return pattern.isFoundInBytes(utf8); });
}

bool RuleMatch::isFoundAcross(const QString &before, const QString &text) const
{
    return std::ranges::any_of(m_patterns, [&](const Pattern &pattern) { return pattern.isFoundAcross(before, text); });
}

bool RuleMatch::matchesLabel(const QString &label) const
{
    const QString plain = withKeyboardPunctuation(label).normalized(QString::NormalizationForm_KC).simplified();
    const QString folded = foldedLabel(label);
    return label == m_source || isFoundIn(label) || isFoundIn(plain) ||
           std::ranges::any_of(m_wordings, [&](const Wording &wording) { return wording.isIn(folded); });
}

bool RuleMatch::Wording::isIn(const QString &folded) const
{
    for (qsizetype at = text.isEmpty() ? -1 : folded.indexOf(text); at >= 0; at = folded.indexOf(text, at + 1)) {
        const qsizetype end = at + text.size();
        const bool starts = at == 0 || (!isAtStart && !continuesWord(folded[at - 1], text.front()));
        const bool ends = end == folded.size() || (!isAtEnd && !continuesWord(text.back(), folded[end]));
        if (starts && ends)
            return true;
    }
    return false;
}

} // namespace glovebox
