#pragma once

#include "network/Dialer.h"
#include "network/Gateway.h"

namespace glovebox {

/// One TCP connection from the guest. It finds out what is spoken, then tunnels it or hands it to an HttpRelay.
class Connection {
public:
    Connection(Gateway &gateway, Endpoint endpoint, int descriptor);

    Task<> run();
    void cut() const { m_cancel.cancel(); }
    /// Cuts the connection unless what it now does is still allowed.
    void review() const;

private:
    friend class HttpRelay;

    Task<> serveTls();
    /// True if the guest turned out to speak HTTP or TLS after all.
    Task<bool> tunnel(QString protocol, bool guestIsSilent);
    Task<Result<bool>> relayRaw(Upstream upstream, bool guestIsSilent);
    Task<> refuse(QString protocol, QString rule, QString reason);
    bool mayTunnelUnknownProtocol() const;

    /// Resolves the endpoint. If that fails, `decision` becomes a denial.
    Task<std::optional<Destination>> locate(Decision *decision);
    /// Until `done`, cuts the connection if the guest hangs up.
    Task<> watchGuest(CancelToken done) const;

    Gateway &m_gateway;
    Endpoint m_endpoint;
    CancelToken m_cancel;
    std::shared_ptr<Socket> m_guest;
    std::optional<Route> m_route;
    /// Set while bytes may flow on the strength of an earlier verdict.
    std::function<bool()> m_isStillAllowed;
};

} // namespace glovebox
