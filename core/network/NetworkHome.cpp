#include "network/NetworkHome.h"

#include "network/Authority.h"
#include "network/Dialer.h"
#include "network/Secrets.h"

namespace glovebox {

Result<NetworkServices> NetworkHome::services()
{
    if (!m_authority) {
        GB_LET(m_authority, Authority::open(m_home.data + "/keys/authority.pem"));
    }
    GB_TRY(secrets());
    GB_LET(const NetworkConfig config, NetworkConfig::load(NetworkConfig::fileIn(m_home)));
    GB_LET(const auto dialer, Dialer::create(config, resolveWithSystem, m_enginePorts));
    return NetworkServices{m_authority, dialer, m_secrets};
}

Result<std::shared_ptr<SecretStore>> NetworkHome::secrets()
{
    if (!m_secrets) {
        GB_LET(m_secrets, SecretStore::open(m_home.data + "/keys/secrets.json", Keyring::ofThisUser()));
    }
    return m_secrets;
}

} // namespace glovebox
