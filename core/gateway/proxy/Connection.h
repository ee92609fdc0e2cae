#pragma once

#include "gateway/Gateway.h"
#include "http/Dialer.h"

namespace glovebox {

/// One TCP connection from the guest. It finds out what is spoken, then tunnels it or hands it to an Http1Proxy.
class Connection : public Carrier {
public:
    Connection(Gateway &gateway, Endpoint endpoint, int descriptor);

    Task<> run();
    void cut() const { m_cancel.cancel(); }
    /// Cuts the connection unless what it now does is still allowed.
    void review() const;

    CancelToken cancelToken() const override { return m_cancel; }
    bool isMapped() const override { return m_route.has_value(); }
    Task<> watchGuest(CancelToken done) const override;
    void cutIfAbandoned() const override;
    void keepWhile(std::function<bool()> isAllowed) override { m_isStillAllowed = std::move(isAllowed); }
    Task<> locate(Decision *decision) override;

    Gateway &gateway() const { return m_gateway; }
    const Endpoint &endpoint() const { return m_endpoint; }
    /// Set once locate() has succeeded.
    const std::optional<Destination> &destination() const { return m_destination; }
    /// Until `done`, cuts the connection if the guest has gone. One that has only stopped sending may still want its
    /// reply, so it is taken for gone once `server` has been still for a while.
    Task<> watchExchange(const std::shared_ptr<Socket> &server, CancelToken done) const;

private:
    Task<> serveTls();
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
    /// Set while bytes may flow on the strength of an earlier verdict.
    std::function<bool()> m_isStillAllowed;
};

} // namespace glovebox
