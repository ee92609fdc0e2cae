#include "gateway/pages/PageLinks.h"

#include "base/Decoding.h"
#include "base/Units.h"
#include "policy/writes/Vocabulary.h"

#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

namespace {

QByteArray originOf(const Endpoint &endpoint, bool isSecure)
{
    return Request{.endpoint = endpoint, .isSecure = isSecure}.url().toLatin1();
}

/// A browser may escape more or less than the page did.
QByteArray linkKey(const Endpoint &endpoint, bool isSecure, const QByteArray &target)
{
    return originOf(endpoint, isSecure) + percentDecoded(target);
}

/// A preview makes a page of any text, in which the guest would spell out addresses itself.
bool carriesDocument(const Request &request)
{
    return !request.unreadable.isEmpty() || std::ranges::any_of(request.fields, [](const Field &field) {
        return !field.value.isEmpty() && requestVocabulary().contentFields.has(plainName(field.name));
    });
}

/// Whether a field has room for a host's name, in a spelling that the server decodes and we do not.
bool mayHideHost(const Request &request)
{
    static const QRegularExpression plain(R"(\A[\w .+-]{0,16}\z)");
    return std::ranges::any_of(request.fields, [](const Field &field) { return !field.value.contains(plain); });
}

} // namespace

void PageLinks::note(const GuestRequest &request, const QList<PageLink> &links, const std::optional<Link> &leadingThere)
{
    constexpr qsizetype maxHosts = 10'000;
    constexpr qsizetype overhead = 200;
    if (links.isEmpty() || request.body.size() > 64 * KiB || (!leadingThere && carriesDocument(request.facts)))
        return;
    // Else the guest could open any host by having a search page repeat its name.
    QString sent;
    if (!leadingThere) {
        const QByteArray head = request.head.serialised();
        sent = QString::fromLatin1(head + percentDecoded(head) + request.body);
        for (const Field &field : request.facts.fields)
            sent += field.value.left(KiB);
        sent = std::move(sent).toLower();
    }
    const bool mayNameHosts = leadingThere || !mayHideHost(request.facts);
    const Link source = leadingThere.value_or(Link{{}, request.facts.endpoint, request.facts.isSecure});
    for (const auto &[url, isPrefix] : links) {
        const bool isSecure = url.scheme() == "https";
        const auto host = canonicalHost(url.host(QUrl::FullyEncoded));
        if (!host || (!isSecure && url.scheme() != "http") || sent.contains(*host) ||
            (!isNamed(*host) && (!mayNameHosts || m_siteOfHost.size() >= maxHosts)))
            continue;
        const Endpoint endpoint{*host, static_cast<quint16>(url.port(isSecure ? httpsPort : httpPort))};
        if (!endpoint.isWeb())
            continue;
        QByteArray target = url.toEncoded(QUrl::RemoveScheme | QUrl::RemoveAuthority | QUrl::RemoveFragment);
        if (!target.startsWith('/'))
            target.prepend('/');
        m_links.insert(linkKey(endpoint, isSecure, target), new Link{target, source.site, source.isSiteSecure},
                       2 * target.size() + overhead);
        m_siteOfHost.insert(*host, source.site);
        if (isPrefix && !leadingThere && m_prefixHosts.size() < maxHosts &&
            !m_prefixHosts.contains(source.site.host, endpoint))
            m_prefixHosts.insert(source.site.host, endpoint);
    }
}

void PageLinks::forgetSites(const std::function<bool(const Endpoint &)> &isClosed)
{
    m_siteOfHost.removeIf([&](const auto &entry) { return isClosed(entry.value()); });
    for (const QByteArray &key : m_links.keys()) {
        if (isClosed(m_links[key]->site))
            m_links.remove(key);
    }
}

std::optional<PageLinks::Link> PageLinks::find(const GuestRequest &request) const
{
    const Request &facts = request.facts;
    if ((request.head.method != "GET" && request.head.method != "HEAD") || facts.opensWebSocket || !request.isWhole ||
        !request.body.isEmpty())
        return std::nullopt;
    const Link *link = m_links[linkKey(facts.endpoint, facts.isSecure, request.head.target)];
    return link ? std::optional(*link) : std::nullopt;
}

QList<Endpoint> PageLinks::prefixHostsBeside(const QString &host) const
{
    return m_prefixHosts.values(m_siteOfHost.value(host).host);
}

HttpHead headFor(const PageLinks::Link &link, const GuestRequest &request)
{
    const QByteArray origin = originOf(link.site, link.isSiteSecure);
    // Font and image services answer by the kind of browser.
    HttpHead head{.method = request.head.method,
                  .target = link.target,
                  .headers = {{"Host", originOf(request.facts.endpoint, request.facts.isSecure).split('/').last()},
                              {"User-Agent", "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"},
                              {"Accept", "*/*"},
                              {"Accept-Encoding", request.head.has("Accept-Encoding") ? "gzip" : "identity"},
                              {"Referer", origin + '/'}}};
    if (request.head.has("Origin"))
        head.set("Origin", origin);
    return head;
}

} // namespace glovebox
