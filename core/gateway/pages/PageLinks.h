#pragma once

#include "gateway/pages/PageScanner.h"
#include "gateway/pipeline/GuestRequest.h"

#include <QCache>

#include <functional>

namespace glovebox {

/// The addresses on other hosts that allowed sites have spelled out. Such a host gets those, and nothing of the
/// guest's.
class PageLinks {
public:
    struct Link {
        /// The path and the query, as the site wrote them.
        QByteArray target;
        /// The allowed site whose page led there.
        Endpoint site;
        bool isSiteSecure = false;
    };

    /// The reply to `request` holds these. `leadingThere` is set if that request was itself for such a link.
    void note(const GuestRequest &request, const QList<PageLink> &links, const std::optional<Link> &leadingThere);
    void forgetSites(const std::function<bool(const Endpoint &)> &isClosed);

    /// Empty unless the request only fetches an address that was spelled out.
    std::optional<Link> find(const GuestRequest &request) const;
    bool isNamed(const QString &host) const { return m_siteOfHost.contains(host); }
    /// The hosts for which the scripts of the site that named `host` seem to put addresses together.
    QList<Endpoint> prefixHostsBeside(const QString &host) const;

private:
    static constexpr qsizetype room = 8 << 20;

    QCache<QByteArray, Link> m_links{room};
    QHash<QString, Endpoint> m_siteOfHost;
    /// By the host of their site.
    QMultiHash<QString, Endpoint> m_prefixHosts;
};

/// The request for a link, in which the guest has chosen no more than which headers are there.
HttpHead headFor(const PageLinks::Link &link, const GuestRequest &request);

} // namespace glovebox
