#pragma once

#include "base/Descriptor.h"
#include "rpc/Message.h"

#include <mutex>

namespace glovebox {

/// Asks the engine's KeyService. Every call blocks, and any thread may make one.
class KeyClient {
public:
    explicit KeyClient(Descriptor socket) : m_socket(std::move(socket)) {}

    Result<QByteArray> signer() { return ask("signer"); }
    Result<QByteArray> sign(const QByteArray &message) { return ask("signature", message); }
    Result<QByteArray> vaultKey() { return ask("vault"); }
    /// The authority's own, without its key.
    Result<QByteArray> authorityCertificate() { return ask("authority"); }
    Result<QByteArray> issueCertificate(const QString &host) { return ask("certificate", host.toLatin1()); }

private:
    Result<QByteArray> ask(const QString &wanted, const QByteArray &bytes = {})
    {
        const std::lock_guard lock(m_mutex);
        return askBlocking(m_socket.number(), {{{"wanted", wanted}}, bytes}).map(&Message::blob);
    }

    std::mutex m_mutex;
    Descriptor m_socket;
};

} // namespace glovebox
