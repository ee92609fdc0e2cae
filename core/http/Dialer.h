#pragma once

#include "http/NetworkConfig.h"
#include "http/OpenSsl.h"
#include "http/Socket.h"
#include "policy/Settings.h"

#include <QSet>

namespace glovebox {

/// A name's addresses, as text.
using Resolver = std::function<Task<Result<QStringList>>(QString name)>;

Task<Result<QStringList>> resolveWithSystem(QString name);

/// Those of a resolver's answers that are global and not this machine's own, IPv4 first.
QStringList reachableAddresses(const QStringList &untrustedAnswers, const QStringList &ownAddresses);

/// Where an allowed connection goes. Nothing but this is dialled.
struct Destination {
    Endpoint endpoint;
    QStringList addresses;
    /// Of the addresses.
    quint16 port = 0;
    bool viaProxy = false;
    /// The server there speaks no TLS.
    bool isPlain = false;
};

struct Upstream {
    std::shared_ptr<Socket> socket;
    /// The socket, or TLS on it.
    std::shared_ptr<Stream> stream;
};

class Dialer {
public:
    enum class Protocol { Raw, Http, Https };

    static Result<std::shared_ptr<Dialer>> create(NetworkConfig config, Resolver resolver,
                                                  std::shared_ptr<const QSet<quint16>> enginePorts);

    /// Resolves once and checks the answer. Call it only for what the policy allows.
    Task<Result<Destination>> locate(Endpoint endpoint, std::optional<Route> route) const;
    /// With Http, a proxy gets the requests themselves; otherwise it is asked for a tunnel.
    Task<Result<Upstream>> connect(Destination destination, Protocol protocol, CancelToken cancel) const;
    const QByteArray &proxyAuthorization() const { return m_config.proxyAuthorization; }

private:
    Task<Result<>> openProxyTunnel(std::shared_ptr<Socket> proxy, Endpoint endpoint) const;
    OpenSslPointer<SSL> clientSessionFor(const QString &host) const;

    NetworkConfig m_config;
    Resolver m_resolver;
    std::shared_ptr<const QSet<quint16>> m_enginePorts;
    OpenSslPointer<SSL_CTX> m_clientContext;
};

} // namespace glovebox
