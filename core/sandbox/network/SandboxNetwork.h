#pragma once

#include "gateway/Gateway.h"
#include "gateway/packets/PacketLink.h"
#include "sandbox/network/NetworkApprovals.h"

namespace glovebox {

/// One sandbox's way out. Its context owns it, and outlives its tasks.
class SandboxNetwork {
public:
    static std::shared_ptr<SandboxNetwork> open(const std::shared_ptr<SandboxContext> &context,
                                                const NetworkServices &services);

    /// Becomes the way out of the desktop's VM, and cuts what an earlier one had open. The mapped ports of the guest's
    /// `localhost` are led to the gateway, except `forwardedPorts`, which are already.
    Task<Result<>> serve(PacketLink &link, QSet<quint16> forwardedPorts, CancelToken cancel);
    /// Records the policy, then applies it to the sandbox and to its open connections.
    Task<Result<>> changePolicy(std::shared_ptr<const Policy> policy, QString change, Principal by);
    Task<Result<>> revoke(QString grant, Principal by);
    /// Writes to this host then pass, unless a rule asks.
    Task<Result<>> trust(Endpoint endpoint, Principal by);
    /// Allows the shape of a refused background write or, if that says too little, trusts its host.
    Task<Result<>> allowWrite(QString id, Principal by);
    /// Cuts the connections that a grant no longer covers.
    void reviewConnections() { m_gateway->reviewConnections(); }
    /// Returns once what was open has been cut and recorded.
    Task<> stop();

    void setSuspended(bool suspended) { m_gateway->setSuspended(suspended); }

    QString takeNews() { return m_delegate->takeNews(m_gateway->gate().policy().network().tellAgent); }
    /// Whether an effect of a click on this site could leave unseen. `site` is empty if unknown.
    bool isBlindAt(const QString &site) const { return m_gateway->blindSpots().covers(site); }
    /// Why the guest has no network. Empty if it has.
    QString failureMessage() const { return m_delegate->failureMessage(); }
    const QSet<quint16> &forwardedPorts() const { return m_forwardedPorts; }
    const Traffic &traffic() const { return m_gateway->traffic(); }
    const NetworkActivity &activity() const { return m_delegate->activity(); }
    /// {"hosts", "attempts", "refused_writes", "grants"}, and "failure" while the guest has no network.
    QJsonObject toJson() const;

private:
    Task<Result<>> forwardPorts(CancelToken cancel);

    SandboxContext *m_context = nullptr;
    std::shared_ptr<NetworkApprovals> m_delegate;
    std::shared_ptr<Gateway> m_gateway;
    QSet<quint16> m_forwardedPorts;
};

} // namespace glovebox
