#pragma once

#include "http/NetworkConfig.h"
#include "http/OwnAddresses.h"
#include "http/Socket.h"
#include "http/TlsClient.h"
#include "policy/Settings.h"

namespace glovebox {

/// A name's addresses, as text.
using Resolver = std::function<Task<Result<QStringList>>(QString name)>;

Task<Result<QStringList>> resolveWithSystem(QString name);

/// Those of a resolver's answers that are global or in an opened range, and not this machine's own. IPv4 comes first.
QStringList reachableAddresses(const QStringList &untrustedAnswers, const QStringList &ownAddresses,
                               const QList<AddressRange> &opened = {});

/// Where an allowed connection goes. Nothing but this is dialled.
struct Destination {
    Endpoint endpoint;
    QStringList addresses;
    /// Of the addresses.
    quint16 port = 0;
    bool viaProxy = false;
    /// The server there speaks no TLS.
    bool isPlain = false;
    /// That of the OwnAddresses which it was checked against.
    int pageVersion = 0;
};

struct Upstream {
    std::shared_ptr<Socket> socket;
    /// The socket, or TLS on it.
    std::shared_ptr<Stream> stream;
    /// The handshake agreed on it.
    bool carriesHttp2 = false;
};

class Dialer {
public:
    enum class Protocol { Raw, Http, Https, HttpsWithHttp2 };

    static Result<std::shared_ptr<Dialer>> create(NetworkConfig config, Resolver resolver,
                                                  std::shared_ptr<const OwnAddresses> ownAddresses);

    /// Resolves once and checks the answer. Call it only for what the policy allows.
    Task<Result<Destination>> locate(Endpoint endpoint, std::optional<Route> route) const;
    /// For what no policy has judged. Behind a proxy nothing is resolved, so this checks the name too.
    Task<Result<Destination>> locatePublic(QByteArray untrustedAuthority, quint16 usualPort) const;
    /// Whether the approvers' page has started since, and may lie there. It errs on the side of yes.
    bool isOutdated(const Destination &destination) const;
    /// With Http, a proxy gets the requests themselves; otherwise it is asked for a tunnel.
    Task<Result<Upstream>> connect(Destination destination, Protocol protocol, CancelToken cancel) const;
    const QByteArray &proxyAuthorization() const { return m_config.proxyAuthorization; }

private:
    bool mayLeadToPage(const Destination &destination) const;
    Task<bool> leadsToPage(Destination destination) const;
    Task<Result<std::shared_ptr<Socket>>> dial(Destination destination, Protocol protocol, CancelToken cancel) const;
    Task<Result<>> openProxyTunnel(std::shared_ptr<Socket> proxy, Endpoint endpoint) const;
    Task<Result<QByteArray>> fetchIssuer(QByteArray untrustedAddress, CancelToken cancel) const;

    NetworkConfig m_config;
    Resolver m_resolver;
    std::shared_ptr<const OwnAddresses> m_ownAddresses;
    std::unique_ptr<TlsClient> m_tls;
};

} // namespace glovebox
