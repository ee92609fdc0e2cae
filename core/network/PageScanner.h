#pragma once

#include <QByteArray>
#include <QSet>

#include <optional>

namespace glovebox {

/// Finds the hosts that a page, style sheet or script loads from, as it streams by. A page's links, forms and
/// visible text do not count, since anybody may have written those.
class PageScanner {
public:
    /// Empty for a type of content that loads nothing.
    static std::optional<PageScanner> forContentType(const QByteArray &contentType);

    /// The canonical hosts in this piece.
    QSet<QString> scan(const QByteArray &untrusted);

private:
    bool m_isHtml = false;
    /// What ends the script, style or comment that is being read.
    QByteArray m_closer;
    QByteArray m_pending;
};

} // namespace glovebox
