#pragma once

#include "base/Descriptor.h"
#include "keys/CertificateAuthority.h"
#include "record/SigningKey.h"
#include "rpc/Message.h"

#include <mutex>

namespace glovebox {

/// Uses the installation's keys for the sandboxes' processes, which never get them. KeyClient is the other side.
class KeyService : public std::enable_shared_from_this<KeyService> {
public:
    explicit KeyService(Home home) : m_home(std::move(home)) {}

    /// On a thread of its own, so that no log waits for the engine's event loop, until the socket closes.
    void serve(Descriptor socket);

    /// In PEM form. It blocks.
    Result<QByteArray> authorityCertificate() { return answer("authority", {}); }

private:
    Result<QByteArray> answer(const QString &wanted, const QByteArray &untrusted);
    Result<SigningKey> signingKey();
    Result<std::shared_ptr<CertificateAuthority>> authority();

    Home m_home;
    std::mutex m_mutex;
    std::optional<SigningKey> m_signingKey;
    std::shared_ptr<CertificateAuthority> m_authority;
};

} // namespace glovebox
