#pragma once

#include "network/Gateway.h"
#include "network/PacketLink.h"
#include "sandbox/NetworkOverseer.h"

namespace glovebox {

/// One sandbox's way out.
class SandboxNetwork {
public:
    /// Before the VM starts, since QEMU connects to `socketPath` only once.
    static Result<std::shared_ptr<SandboxNetwork>> open(const std::shared_ptr<SandboxContext> &context,
                                                        const NetworkServices &services, const QString &socketPath);

    /// Gives the guest the authority's certificate, and leads the mapped ports of its `localhost` to the gateway.
    Task<Result<>> prepareGuest(CancelToken cancel);
    /// Records the policy, then applies it to the sandbox and to its open connections.
    Task<Result<>> changePolicy(std::shared_ptr<const Policy> policy, QString change, QString by);
    Task<Result<>> revoke(QString grant, QString by);
    /// Returns once what was open has been cut and recorded.
    Task<> stop();

    QString takeNews() { return m_overseer->takeNews(m_gateway->gate().policy().network().tellAgent); }
    const NetworkActivity &activity() const { return m_overseer->activity(); }
    /// {"hosts", "attempts", "grants"}
    QJsonObject toJson() const;

private:
    Task<Result<>> forwardPorts(CancelToken cancel);

    std::weak_ptr<SandboxContext> m_context;
    std::shared_ptr<NetworkOverseer> m_overseer;
    std::shared_ptr<Gateway> m_gateway;
    std::unique_ptr<PacketLink> m_link;
    QSet<quint16> m_forwardedPorts;
};

} // namespace glovebox
