#include "http/Dialer.h"

#include "base/Url.h"
#include "http/HttpReader.h"

#include <QHostInfo>
#include <QNetworkInterface>
#include <QScopeGuard>

namespace glovebox {

namespace {

constexpr Milliseconds connectTimeout = 30s;
constexpr Milliseconds connectTimeoutBeforeNext = 4s;
constexpr qsizetype maxAddressesTried = 6;

QStringList addressTexts(const QList<QHostAddress> &addresses)
{
    QStringList texts;
    for (const QHostAddress &address : addresses)
        texts += address.toString();
    return texts;
}

bool isThisMachine(const QString &text)
{
    const QHostAddress address(text);
    return address.isLoopback() || text == "0.0.0.0" || text == "::" ||
           QNetworkInterface::allAddresses().contains(address);
}

/// It names the range and not the address, which is none of the guest's business.
Failure privateAddressRefusal(const QString &host, const QStringList &answers, const QStringList &ownAddresses)
{
    for (const QString &range : openableRanges) {
        if (!isAddress(host) &&
            !reachableAddresses(answers, ownAddresses, {QHostAddress::parseSubnet(range)}).isEmpty())
            return failure(ErrorKind::Refused,
                           "%1 leads to a local or private address. If a VPN answers so, the operator can add "
                           "resolved_ranges = [\"%2\"] to network.toml, which opens that range to new sandboxes.",
                           host, range);
    }
    return failure(ErrorKind::Refused, "%1 leads to a local or private address.", host);
}

Task<> abortAfter(std::shared_ptr<Socket> socket, Milliseconds time, CancelToken done)
{
    if (co_await sleepFor(time, done))
        socket->abort();
}

} // namespace

Task<Result<QStringList>> resolveWithSystem(QString name)
{
    const Completion<QHostInfo> answer;
    QObject context;
    QHostInfo::lookupHost(name, &context, [answer](const QHostInfo &info) { answer.complete(info); });
    const QHostInfo info = co_await answer.wait();
    if (info.error() != QHostInfo::NoError)
        co_return failure("%1 does not resolve: %2.", name, info.errorString());
    co_return addressTexts(info.addresses());
}

QStringList reachableAddresses(const QStringList &untrustedAnswers, const QStringList &ownAddresses,
                               const QList<AddressRange> &opened)
{
    QStringList ipv4;
    QStringList ipv6;
    for (const QString &answer : untrustedAnswers) {
        const auto address = canonicalHost(answer);
        if (address && isAddress(*address) && (!isLocalHost(*address) || isOpenedBy(opened, *address)) &&
            !ownAddresses.contains(*address))
            (address->contains(':') ? ipv6 : ipv4) += *address;
    }
    return ipv4.mid(0, maxAddressesTried / 2) + ipv6.mid(0, maxAddressesTried / 2);
}

Result<std::shared_ptr<Dialer>> Dialer::create(NetworkConfig config, Resolver resolver,
                                               std::shared_ptr<const OwnAddresses> ownAddresses)
{
    auto dialer = std::make_shared<Dialer>();
    GB_LET(dialer->m_tls, TlsClient::create(config.trustedRoots));
    dialer->m_config = std::move(config);
    dialer->m_resolver = std::move(resolver);
    dialer->m_ownAddresses = std::move(ownAddresses);
    return dialer;
}

Task<Result<Destination>> Dialer::locate(Endpoint endpoint, std::optional<Route> route) const
{
    if (m_config.staysOnMachine && !(route && isThisMachine(route->to.host)))
        co_return failure(ErrorKind::Refused, "An evaluation's sandbox reaches only the sites of its scenario.");
    const bool viaProxy = !route && m_config.proxy;
    const Endpoint next = route ? route->to : m_config.proxy.value_or(endpoint);
    QStringList addresses{next.host};
    if (!isAddress(next.host)) {
        GB_CO_LET(addresses, co_await m_resolver(next.host));
    }
    if (route && m_ownAddresses->enginePorts.contains(next.port) && std::ranges::any_of(addresses, isThisMachine))
        co_return failure(ErrorKind::Refused, "The map leads to the engine's own port.");
    // The operator chose a route's target and the proxy; any other answer may be an attacker's.
    const QStringList own = addressTexts(QNetworkInterface::allAddresses());
    const QStringList reachable =
        route || viaProxy ? addresses
                          : reachableAddresses(addresses, own,
                                               isAddress(next.host) ? QList<AddressRange>() : m_config.resolvedRanges);
    if (reachable.isEmpty())
        co_return privateAddressRefusal(next.host, addresses, own);
    const Destination destination{
        endpoint, reachable, next.port, viaProxy, route && route->isPlain, m_ownAddresses->pageVersion};
    if (m_ownAddresses->page == next || co_await leadsToPage(destination))
        co_return failure(ErrorKind::Refused, "It leads to the approvers' page, which no sandbox may reach.");
    co_return destination;
}

bool Dialer::isOutdated(const Destination &destination) const
{
    return destination.pageVersion != m_ownAddresses->pageVersion && mayLeadToPage(destination);
}

bool Dialer::mayLeadToPage(const Destination &destination) const
{
    const auto &page = m_ownAddresses->page;
    if (!page || destination.endpoint == *page)
        return page.has_value();
    if (destination.viaProxy)
        return false;
    if (destination.port == m_ownAddresses->pagePort && std::ranges::any_of(destination.addresses, isThisMachine))
        return true;
    // A public name's public address may serve thousands of other sites.
    return destination.port == page->port &&
           (isAddress(destination.endpoint.host) || std::ranges::any_of(destination.addresses, [](const QString &one) {
                return isThisMachine(one) || isLocalHost(canonicalHost(one).value_or("localhost"));
            }));
}

/// A proxy in front of the page may answer to other names too, so its addresses are closed as well.
Task<bool> Dialer::leadsToPage(Destination destination) const
{
    if (!mayLeadToPage(destination))
        co_return false;
    const Endpoint page = *m_ownAddresses->page;
    if (destination.endpoint == page || std::ranges::any_of(destination.addresses, isThisMachine))
        co_return true;
    const QStringList addresses = (co_await m_resolver(page.host)).value_or(QStringList());
    co_return std::ranges::any_of(addresses, [&](const QString &one) { return destination.addresses.contains(one); });
}

Task<Result<Destination>> Dialer::locatePublic(QByteArray untrustedAuthority, quint16 usualPort) const
{
    GB_CO_LET(const Endpoint endpoint, Endpoint::parse(QString::fromLatin1(untrustedAuthority), usualPort));
    if (isLocalHost(endpoint.host))
        co_return failure(ErrorKind::Refused, "%1 is a local or private address.", endpoint.host);
    co_return co_await locate(endpoint, std::nullopt);
}

Task<Result<Upstream>> Dialer::connect(Destination destination, Protocol protocol, CancelToken cancel) const
{
    constexpr qsizetype maxFetchedIssuers = 3;
    const QString &host = destination.endpoint.host;
    for (QByteArrayList fetched;;) {
        GB_CO_LET(const auto socket, co_await dial(destination, protocol, cancel));
        if (protocol == Protocol::Raw || protocol == Protocol::Http || destination.isPlain)
            co_return Upstream{socket, socket};
        QByteArray missing;
        const auto secured =
            co_await m_tls->handshake(socket, host, protocol == Protocol::Https ? onlyHttp1 : http2OrHttp1, &missing);
        if (secured)
            co_return Upstream{socket, *secured, (*secured)->carriesHttp2()};

        const Failure unverified = within("Cannot verify the server of " + host, secured.error());
        if (missing.isEmpty() || fetched.contains(missing) || fetched.size() == maxFetchedIssuers)
            co_return unverified;
        const auto issuer = co_await fetchIssuer(missing, cancel);
        if (!issuer)
            co_return within(unverified.value().message + " The missing certificate was not fetched", issuer.error());
        m_tls->addIssuers(missing, *issuer);
        fetched += missing;
    }
}

Task<Result<std::shared_ptr<Socket>>> Dialer::dial(Destination destination, Protocol protocol, CancelToken cancel) const
{
    Result<std::shared_ptr<Socket>> socket;
    for (const QString &address : std::as_const(destination.addresses)) {
        const bool isLast = address == destination.addresses.constLast();
        socket = co_await Socket::connectTo({address, destination.port},
                                            isLast ? connectTimeout : connectTimeoutBeforeNext, cancel);
        if (socket)
            break;
    }
    if (!socket && destination.viaProxy)
        co_return within("The upstream proxy is down", socket.error());
    if (socket && destination.viaProxy && protocol != Protocol::Http)
        GB_CO_TRY(co_await openProxyTunnel(*socket, destination.endpoint));
    co_return socket;
}

Task<Result<>> Dialer::openProxyTunnel(std::shared_ptr<Socket> proxy, Endpoint endpoint) const
{
    HttpHead request{"CONNECT", endpoint.toString().toLatin1()};
    request.set("Host", request.target);
    if (!m_config.proxyAuthorization.isEmpty())
        request.set("Proxy-Authorization", m_config.proxyAuthorization);
    GB_CO_TRY(co_await proxy->write(request.serialised()));
    HttpReader reader(proxy, HttpReader::Kind::ReplyWithoutBody);
    GB_CO_LET(const HttpHead reply, co_await reader.readHead(connectTimeout));
    if (reply.status / 100 != 2)
        co_return failure("The upstream proxy refused with status %1.", reply.status);
    co_return {};
}

/// The address is the word of a server that has not been verified, so no map applies, and only port 80 is dialled.
Task<Result<QByteArray>> Dialer::fetchIssuer(QByteArray untrustedAddress, CancelToken cancel) const
{
    constexpr qsizetype largestIssuer = 64 * KiB;
    const auto url = Url::parse(untrustedAddress);
    if (!url || std::ranges::any_of(untrustedAddress, [](char c) { return c <= ' ' || c > '~'; }))
        co_return failure("Its address is malformed.");
    GB_CO_LET(const Destination destination, co_await locatePublic(url->authority, httpPort));
    if (destination.endpoint.port != httpPort)
        co_return failure("Its address has an unusual port.");
    GB_CO_LET(const auto socket, co_await dial(destination, Protocol::Http, cancel));
    const CancelToken done;
    const auto stopTimer = qScopeGuard([done] { done.cancel(); });
    detach(abortAfter(socket, 10s, done));

    const QByteArray host = destination.endpoint.urlHost().toLatin1();
    HttpHead request{.method = "GET",
                     .target = (destination.viaProxy ? "http://" + host : QByteArray()) + url->target(),
                     .headers = {{"Host", host}, {"Connection", "close"}}};
    if (destination.viaProxy && !m_config.proxyAuthorization.isEmpty())
        request.set("Proxy-Authorization", m_config.proxyAuthorization);
    GB_CO_TRY(co_await socket->write(request.serialised()));
    HttpReader reader(socket, HttpReader::Kind::Reply);
    GB_CO_LET(const HttpHead reply, co_await reader.readHead());
    QByteArray content;
    while (reply.status == 200 && !reader.isDone() && content.size() <= largestIssuer) {
        GB_CO_LET(const QByteArray piece, co_await reader.readBody());
        content += piece;
    }
    if (content.isEmpty() || content.size() > largestIssuer)
        co_return failure("%1 answered with status %2, and no certificate.", host, reply.status);
    co_return content;
}

} // namespace glovebox
