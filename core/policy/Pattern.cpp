#include "policy/Pattern.h"

#include <QRegularExpression>

#include <re2/re2.h>

namespace glovebox {

namespace {

re2::StringPiece pieceOf(const QByteArray &bytes)
{
    return {bytes.constData(), static_cast<size_t>(bytes.size())};
}

/// Classes of Unicode take long to read, even where little comes of them.
qint64 costOfReading(const QString &source)
{
    static const QRegularExpression wideClass(R"(\\[pP]|-(\\x\{|[^\x00-\x{7ff}]))");
    qint64 cost = 20 + source.size() / 4;
    // QString::count() would check the whole text anew at each match.
    for (auto found = wideClass.globalMatch(source); found.hasNext(); found.next())
        cost += 1000;
    return cost;
}

Result<> spend(PatternBudget *budget, qint64 cost)
{
    if (budget)
        budget->left -= cost;
    if (budget && budget->isSpent()) {
        return badInput(R"(With this pattern the policy is too costly to run. Repeat large classes less often, )"
                        R"(as with \pL+ in place of \pL{200}.)");
    }
    return {};
}

} // namespace

Result<Pattern> Pattern::compile(const QString &source, const QString &flags, PatternBudget *budget)
{
    if (source.contains('\b'))
        return badInput(R"(In double quotes, \b is a backspace. Put the pattern in 'single quotes'.)");
    GB_TRY(spend(budget, costOfReading(source)));
    // Flags in front would give a leading "*" something to repeat.
    const bool isBare = flags.isEmpty() || source.startsWith('*') || source.startsWith('+') || source.startsWith('?');
    const QString whole = isBare ? source : formatted("(?%1)%2", flags, source);
    Pattern pattern;
    pattern.m_source = source;
    pattern.m_compiled = std::make_shared<const RE2>(whole.toStdString(), RE2::Quiet);
    const RE2 &compiled = *pattern.m_compiled;
    const bool isTooLarge = compiled.error_code() == RE2::ErrorPatternTooLarge;
    GB_TRY(spend(budget, isTooLarge ? PatternBudget().left : std::max(compiled.ProgramSize(), 0)));
    if (!compiled.ok()) {
        return badInput(R"(%1 is not a regular expression in RE2's syntax: %2. Any text is .*, and what stands )"
                        R"(between \Q and \E is taken as it is.)",
                        inQuotes(source), visibleText(elided(QString::fromStdString(compiled.error()), 200)));
    }
    return pattern;
}

QString Pattern::quoted(const QString &text)
{
    return QString::fromStdString(RE2::QuoteMeta(text.toStdString()));
}

bool Pattern::isFoundInBytes(const QByteArray &utf8) const
{
    return RE2::PartialMatch(pieceOf(utf8), *m_compiled);
}

bool Pattern::matchesWhole(const QString &text) const
{
    return RE2::FullMatch(pieceOf(text.toUtf8()), *m_compiled);
}

bool Pattern::isFoundAcross(const QString &before, const QString &text) const
{
    const QByteArray joined = (before + text).toUtf8();
    const qsizetype boundary = before.toUtf8().size();
    re2::StringPiece match;
    for (qsizetype from = 0; from < boundary; from = match.data() - joined.constData() + 1) {
        if (!m_compiled->Match(pieceOf(joined), from, joined.size(), RE2::UNANCHORED, &match, 1))
            return false;
        if (match.data() + match.size() > joined.constData() + boundary)
            return true;
    }
    return false;
}

QList<Alternative> alternativesOf(const QString &pattern)
{
    QList<Alternative> alternatives;
    int depth = 0;
    for (qsizetype start = 0, at = 0; at <= pattern.size(); ++at) {
        const QChar character = at < pattern.size() ? pattern[at] : QChar();
        if (character == '\\' && at + 1 < pattern.size()) {
            ++at;
        } else if (character == '(' || character == '[') {
            ++depth;
        } else if (character == ')' || character == ']') {
            --depth;
        } else if (at == pattern.size() || (character == '|' && depth == 0)) {
            const QString text = pattern.sliced(start, at - start).trimmed();
            const bool isAtStart = text.startsWith('^');
            const bool isAtEnd = text.endsWith('$') && !text.endsWith("\\$");
            alternatives += {text.mid(int(isAtStart), text.size() - int(isAtStart) - int(isAtEnd)), isAtStart, isAtEnd};
            start = at + 1;
        }
    }
    return alternatives;
}

} // namespace glovebox
