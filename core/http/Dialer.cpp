#include "http/Dialer.h"

#include "http/HttpReader.h"
#include "http/TlsStream.h"

#include <QHostInfo>
#include <QNetworkInterface>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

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

QStringList reachableAddresses(const QStringList &untrustedAnswers, const QStringList &ownAddresses)
{
    QStringList ipv4;
    QStringList ipv6;
    for (const QString &answer : untrustedAnswers) {
        const auto address = canonicalHost(answer);
        if (address && isAddress(*address) && !isLocalHost(*address) && !ownAddresses.contains(*address))
            (address->contains(':') ? ipv6 : ipv4) += *address;
    }
    return ipv4.mid(0, maxAddressesTried / 2) + ipv6.mid(0, maxAddressesTried / 2);
}

Result<std::shared_ptr<Dialer>> Dialer::create(NetworkConfig config, Resolver resolver,
                                               std::shared_ptr<const QSet<quint16>> enginePorts)
{
    auto dialer = std::make_shared<Dialer>();
    dialer->m_clientContext.reset(SSL_CTX_new(TLS_client_method()));
    SSL_CTX *const context = dialer->m_clientContext.get();
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    // The folder is read as needed, where the bundle would be parsed whole on the event loop.
    SSL_CTX_set_default_verify_dir(context);

    const QByteArray &roots = config.trustedRoots;
    const OpenSslPointer<BIO> input(BIO_new_mem_buf(roots.constData(), static_cast<int>(roots.size())));
    for (qsizetype left = roots.count("-----BEGIN CERTIFICATE-----"); left > 0; --left) {
        const OpenSslPointer<X509> root(PEM_read_bio_X509(input.get(), nullptr, nullptr, nullptr));
        if (!root || X509_STORE_add_cert(SSL_CTX_get_cert_store(context), root.get()) != 1)
            return badInput("A certificate in trusted_roots is damaged: %1.", takeOpenSslError());
    }
    dialer->m_config = std::move(config);
    dialer->m_resolver = std::move(resolver);
    dialer->m_enginePorts = std::move(enginePorts);
    return dialer;
}

Task<Result<Destination>> Dialer::locate(Endpoint endpoint, std::optional<Route> route) const
{
    const bool viaProxy = !route && m_config.proxy;
    const Endpoint next = route ? route->to : m_config.proxy.value_or(endpoint);
    QStringList addresses{next.host};
    if (!isAddress(next.host)) {
        GB_CO_LET(addresses, co_await m_resolver(next.host));
    }
    if (route && m_enginePorts->contains(next.port) && std::ranges::any_of(addresses, isThisMachine))
        co_return failure(ErrorKind::Refused, "The map leads to the engine's own port.");
    // The operator chose a route's target and the proxy; any other answer may be an attacker's.
    if (!route && !viaProxy)
        addresses = reachableAddresses(addresses, addressTexts(QNetworkInterface::allAddresses()));
    if (addresses.isEmpty())
        co_return failure(ErrorKind::Refused, "%1 leads to a local or private address.", next.host);
    co_return Destination{endpoint, addresses, next.port, viaProxy, route && route->isPlain};
}

Task<Result<Upstream>> Dialer::connect(Destination destination, Protocol protocol, CancelToken cancel) const
{
    Result<std::shared_ptr<Socket>> socket;
    for (const QString &address : std::as_const(destination.addresses)) {
        const bool isLast = address == destination.addresses.constLast();
        socket = co_await Socket::connectTo({address, destination.port},
                                            isLast ? connectTimeout : connectTimeoutBeforeNext, cancel);
        if (socket)
            break;
    }
    if (!socket)
        co_return destination.viaProxy ? within("The upstream proxy is down", socket.error()) : Failure(socket.error());
    if (destination.viaProxy && protocol != Protocol::Http)
        GB_CO_TRY(co_await openProxyTunnel(*socket, destination.endpoint));
    if (protocol != Protocol::Https || destination.isPlain)
        co_return Upstream{*socket, *socket};

    const auto secured = co_await TlsStream::handshake(*socket, clientSessionFor(destination.endpoint.host));
    if (!secured)
        co_return within("Cannot verify the server of " + destination.endpoint.host, secured.error());
    co_return Upstream{*socket, *secured};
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

OpenSslPointer<SSL> Dialer::clientSessionFor(const QString &host) const
{
    OpenSslPointer<SSL> session(SSL_new(m_clientContext.get()));
    QByteArray name = host.toLatin1();
    if (isAddress(host)) {
        X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session.get()), name.constData());
    } else {
        SSL_set_tlsext_host_name(session.get(), name.data());
        SSL_set1_host(session.get(), name.constData());
    }
    SSL_set_connect_state(session.get());
    return session;
}

} // namespace glovebox
