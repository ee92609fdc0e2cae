#pragma once

#include "gateway/Gateway.h"
#include "gateway/proxy/ServerPool.h"

namespace glovebox {

class Http2Stream;
class RequestRelay;

/// One TCP connection from the guest. It finds out what is spoken, then tunnels it or gives each request a relay.
class Connection {
public:
    Connection(Gateway &gateway, Endpoint endpoint, int descriptor);

    Task<> run();
    void cut() const { m_cancel.cancel(); }
    /// Cuts the connection, or those of its requests that are no longer allowed.
    void review() const;
    qsizetype streamCount() const { return m_streamCount; }

    // For its relays. Carrier describes the first four.
    bool isMapped() const { return m_route.has_value(); }
    Task<> watchGuest(CancelToken done) const;
    void cutIfAbandoned() const;
    Task<> locate(Decision *decision, CancelToken request);
    Gateway &gateway() const { return m_gateway; }
    const Endpoint &endpoint() const { return m_endpoint; }
    bool isSecure() const { return m_isSecure; }
    ServerPool &servers() { return m_servers; }
    /// Set once locate() has succeeded.
    const std::optional<Destination> &destination() const { return m_destination; }
    /// Until `done`, cuts the connection if the guest has gone. One that has only stopped sending may still want its
    /// reply, so it is taken for gone once `server` has been still for a while.
    Task<> watchExchange(const std::shared_ptr<Socket> &server, CancelToken done) const;

private:
    Task<> serveTls();
    Task<> serveHttp1(std::shared_ptr<Stream> stream);
    Task<> serveHttp2(std::shared_ptr<Stream> stream);
    Task<> serveStream(std::shared_ptr<Http2Stream> stream);
    Task<bool> relay(std::shared_ptr<HttpExchange> exchange, CancelToken cancel);
    /// True if the guest turned out to speak HTTP or TLS after all.
    Task<bool> tunnel(QString protocol, bool guestIsSilent);
    Task<Result<bool>> relayRaw(Upstream upstream, bool guestIsSilent);
    Task<> refuse(QString protocol, Decision denial);
    bool mayTunnelUnknownProtocol() const;

    Task<Decision> admitTunnel();
    /// Nothing inside a tunnel can be held, so opening one is held as the effect of a risky click or command.
    Task<> holdIfDeferred(ConnectionRecord *attempt);

    Gateway &m_gateway;
    Endpoint m_endpoint;
    CancelToken m_cancel;
    std::shared_ptr<Socket> m_guest;
    std::optional<Route> m_route;
    std::optional<Destination> m_destination;
    /// Set while a tunnel is open on the strength of an earlier verdict.
    std::function<bool()> m_isStillAllowed;
    bool m_isSecure = false;
    ServerPool m_servers;
    QList<const RequestRelay *> m_relays;
    qsizetype m_streamCount = 0;
    Notifier m_streamEnded;
};

} // namespace glovebox
