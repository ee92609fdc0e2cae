#pragma once

#include <QString>
#include <QStringList>

#include <string_view>
#include <type_traits>
#include <utility>

namespace glovebox {

namespace detail {

template <typename T>
QString asText(const T &value)
{
    if constexpr (std::is_arithmetic_v<T>)
        return QString::number(value);
    else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>)
        return QString::fromUtf8(value.data(), static_cast<qsizetype>(value.size()));
    else
        return QString(value);
}

} // namespace detail

/// Fills %1, %2, ... in one pass, so that a "%2" inside an argument stays text.
template <typename... Args>
QString formatted(const QString &pattern, const Args &...args)
{
    if constexpr (sizeof...(args) == 0)
        return pattern;
    else
        return pattern.arg(detail::asText(args)...);
}

enum class LineBreaks { Escape, Keep };

/// Spells out control, invisible and direction-changing characters, as in "\n" and "\u{202e}".
/// The result is safe in a terminal and in a plain-text label.
QString visibleText(const QString &untrusted, LineBreaks lineBreaks = LineBreaks::Escape);

/// At most `limit` characters, ending in an ellipsis if cut.
QString elided(const QString &text, qsizetype limit);

/// Someone else's text for use in a message: visible, short and in quotes.
QString inQuotes(const QString &untrusted);

/// The words, quoted where a shell needs it.
QString shellLine(QStringList words);

/// " Did you mean "x"?" for the candidate nearest to `word`, or nothing if none is near.
QString didYouMean(const QString &word, const QStringList &candidates);

/// Text from a guest, an agent or an imported file. It has no implicit way into a label or a message.
class UntrustedText {
public:
    UntrustedText() = default;
    explicit UntrustedText(QString untrusted) : m_text(std::move(untrusted)) {}

    /// For matching, storing and delivering; never for display.
    const QString &raw() const { return m_text; }
    QString visible(LineBreaks lineBreaks = LineBreaks::Escape) const { return visibleText(m_text, lineBreaks); }
    bool isEmpty() const { return m_text.isEmpty(); }
    bool operator==(const UntrustedText &) const = default;

private:
    QString m_text;
};

} // namespace glovebox
