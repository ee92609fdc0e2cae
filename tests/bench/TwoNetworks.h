#pragma once

#include "gateway/packets/PacketLink.h"
#include "guest/GuestHelper.h"
#include "image/Image.h"
#include "sandbox/SandboxContext.h"
#include "support/GatewayRig.h"

#include <QProcess>

namespace glovebox::bench {

/// One guest with two cards: one to a gateway, with a session log and the `standard` policy, and one to QEMU's own user
/// network. Both lead to the same server on loopback, for any name under .test.
class TwoNetworks {
public:
    /// Is tunnelled by the gateway. Every other name is inspected.
    static constexpr auto tunnelledHost = "tunnel.test";

    TwoNetworks();
    ~TwoNetworks();
    TwoNetworks(const TwoNetworks &) = delete;
    TwoNetworks &operator=(const TwoNetworks &) = delete;

    test::MockServer &server() { return m_rig.server; }
    /// The option that sends curl through QEMU's user network. Without it, curl goes through the gateway.
    QString viaQemu() const { return formatted("--connect-to ::192.168.76.2:%1", m_rig.server.port()); }
    /// The output of a shell command in the guest, which must succeed.
    QByteArray run(const QString &command);
    /// How many requests the log holds.
    qint64 recordedRequests() const { return m_recordedRequests; }

private:
    void openGateway();
    void boot();

    test::GatewayRig m_rig{"extends = 'standard'"};
    std::shared_ptr<SandboxContext> m_context = std::make_shared<SandboxContext>();
    qint64 m_recordedRequests = 0;
    std::shared_ptr<Gateway> m_gateway;
    std::unique_ptr<PacketLink> m_link;
    std::shared_ptr<const Image> m_image;
    QProcess m_qemu;
    std::unique_ptr<GuestHelper> m_helper;
};

} // namespace glovebox::bench
