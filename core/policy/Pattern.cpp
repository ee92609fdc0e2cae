#include "policy/Pattern.h"

#include <re2/re2.h>

namespace glovebox {

namespace {

re2::StringPiece pieceOf(const QByteArray &bytes)
{
    return {bytes.constData(), static_cast<size_t>(bytes.size())};
}

} // namespace

Result<Pattern> Pattern::compile(const QString &source, const QString &flags)
{
    if (source.contains('\b'))
        return badInput(R"(In double quotes, \b is a backspace. Put the pattern in 'single quotes'.)");
    const QString whole = flags.isEmpty() ? source : formatted("(?%1)%2", flags, source);
    Pattern pattern;
    pattern.m_source = source;
    pattern.m_compiled = std::make_shared<const RE2>(whole.toStdString(), RE2::Quiet);
    // Flags in front would give a leading "*" something to repeat.
    const RE2 bare(source.toStdString(), RE2::Quiet);
    if (!bare.ok() || !pattern.m_compiled->ok()) {
        return badInput("%1 is not a regular expression in RE2's syntax: %2.", inQuotes(source),
                        visibleText(QString::fromStdString(bare.ok() ? pattern.m_compiled->error() : bare.error())));
    }
    return pattern;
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

} // namespace glovebox
