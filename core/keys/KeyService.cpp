#include "keys/KeyService.h"

#include "base/Units.h"
#include "policy/Host.h"
#include "vault/Vault.h"

#include <thread>

namespace glovebox {

void KeyService::serve(Descriptor socket)
{
    std::thread([self = shared_from_this(), socket = std::move(socket)] {
        answerBlocking(socket.number(), 4 * KiB, [&self](const Message &question) {
            return self->answer(question.json["wanted"].toString(), question.blob).map([](const QByteArray &bytes) {
                return Message{{}, bytes};
            });
        });
    }).detach();
}

Result<QByteArray> KeyService::answer(const QString &wanted, const QByteArray &untrusted)
{
    if (wanted == "vault")
        return Vault::of(m_home).publicKey();
    if (wanted == "signer" || wanted == "signature") {
        GB_LET(const SigningKey key, signingKey());
        GB_LET(const QString text, wanted == "signer" ? key.publicKey() : key.sign(untrusted));
        return text.toLatin1();
    }
    GB_LET(const auto issuer, authority());
    if (wanted == "authority")
        return issuer->certificatePem();
    GB_LET(const QString host, canonicalHost(untrusted));
    return issuer->issue(host);
}

Result<SigningKey> KeyService::signingKey()
{
    const std::lock_guard lock(m_mutex);
    if (!m_signingKey) {
        GB_LET(m_signingKey, SigningKey::of(m_home));
    }
    return *m_signingKey;
}

Result<std::shared_ptr<CertificateAuthority>> KeyService::authority()
{
    const std::lock_guard lock(m_mutex);
    if (!m_authority) {
        GB_LET(m_authority, CertificateAuthority::open(m_home.data + "/keys/authority.pem"));
    }
    return m_authority;
}

} // namespace glovebox
