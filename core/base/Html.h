#pragma once

#include "base/Text.h"

namespace glovebox {

/// Markup that we wrote. Anything else enters it through html(), as text.
struct Html {
    QString markup;

    Html &operator+=(const Html &more)
    {
        markup += more.markup;
        return *this;
    }
};

namespace detail {

inline QString asMarkup(const Html &ours)
{
    return ours.markup;
}

template <typename T>
QString asMarkup(const T &untrusted)
{
    return visibleText(asText(untrusted), LineBreaks::Keep).toHtmlEscaped().replace('\'', "&#39;");
}

} // namespace detail

/// Fills %1, %2, ... Only a literal can be the pattern, and every argument that is not Html is escaped.
template <size_t Length, typename... Args>
Html html(const char (&pattern)[Length], const Args &...args)
{
    return {formatted(QString::fromUtf8(pattern), detail::asMarkup(args)...)};
}

} // namespace glovebox
