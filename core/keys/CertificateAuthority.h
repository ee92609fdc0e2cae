#pragma once

#include "base/Result.h"
#include "http/OpenSsl.h"

namespace glovebox {

/// The installation's certificate authority. Guests trust it, and its key stays in the engine.
class CertificateAuthority {
public:
    /// Reads the authority from `file`, or makes it there.
    static Result<std::shared_ptr<CertificateAuthority>> open(const QString &file);

    QByteArray certificatePem() const;
    /// A key and its certificate, as PEM, for `host`, which is canonical. Any thread may call it.
    Result<QByteArray> issue(const QString &host) const;

private:
    Result<> create(const QString &file);

    OpenSslPointer<EVP_PKEY> m_key;
    OpenSslPointer<X509> m_certificate;
};

} // namespace glovebox
