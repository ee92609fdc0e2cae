#pragma once

#include "base/Result.h"
#include "network/OpenSsl.h"

#include <map>

namespace glovebox {

/// The installation's certificate authority. Guests trust it, and its key stays in the engine.
class Authority {
public:
    /// Reads the authority from `file`, or makes it there.
    static Result<std::shared_ptr<Authority>> open(const QString &file);

    QByteArray certificatePem() const;
    /// The server's side of a TLS session, with a certificate for `host`, which is canonical.
    Result<OpenSslPointer<SSL>> serverSessionFor(const QString &host);

private:
    Result<> create(const QString &file);

    OpenSslPointer<EVP_PKEY> m_key;
    OpenSslPointer<X509> m_certificate;
    OpenSslPointer<EVP_PKEY> m_serverKey;
    OpenSslPointer<SSL_CTX> m_serverContext;
    std::map<QString, OpenSslPointer<X509>> m_issued;
};

} // namespace glovebox
