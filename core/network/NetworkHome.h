#pragma once

#include "base/Home.h"
#include "network/Gateway.h"

namespace glovebox {

/// What an installation keeps for its gateways: the certificate authority, the secrets and network.toml.
class NetworkHome {
public:
    explicit NetworkHome(Home home) : m_home(std::move(home)) {}

    /// For a new gateway. Reads network.toml afresh.
    Result<NetworkServices> services();
    Result<std::shared_ptr<SecretStore>> secrets();
    /// No map may lead to this port of this machine.
    void reservePort(quint16 port) { m_enginePorts->insert(port); }

private:
    Home m_home;
    std::shared_ptr<Authority> m_authority;
    std::shared_ptr<SecretStore> m_secrets;
    std::shared_ptr<QSet<quint16>> m_enginePorts = std::make_shared<QSet<quint16>>();
};

} // namespace glovebox
