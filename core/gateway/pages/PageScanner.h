#pragma once

#include <QList>
#include <QUrl>

#include <optional>

namespace glovebox {

struct PageLink {
    QUrl url;
    /// A script holds it, and it looks like the start of addresses that the script puts together.
    bool isPrefix = false;
};

/// Finds the addresses that a page, style sheet or script loads from, as it streams by. A page's links, forms and
/// visible text do not count, since anybody may have written those.
class PageScanner {
public:
    /// Empty for a type of content that loads nothing. Relative addresses count only `withRelative`, or after <base>.
    static std::optional<PageScanner> forContentType(const QByteArray &contentType, const QUrl &page,
                                                     bool withRelative);

    QList<PageLink> scan(const QByteArray &untrusted);

private:
    void collect(QByteArrayView text, bool isScript, QList<PageLink> &links) const;
    void readTag(const QByteArray &tag, QList<PageLink> &links);

    QUrl m_base;
    bool m_withRelative = false;
    bool m_isHtml = false;
    bool m_isScript = false;
    /// What ends the script, style or comment that is being read.
    QByteArray m_closer;
    QByteArray m_pending;
};

} // namespace glovebox
