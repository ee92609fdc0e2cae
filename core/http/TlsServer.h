#pragma once

#include "base/Result.h"
#include "base/Worker.h"
#include "http/TlsStream.h"

#include <map>

namespace glovebox {

/// The server's side of TLS, for any host, with certificates from elsewhere.
class TlsServer {
public:
    /// Gives a key and its certificate as PEM. It runs on a worker.
    using Issuer = std::function<Result<QByteArray>(const QString &host)>;

    explicit TlsServer(Issuer issuer, QByteArrayView protocols = http2OrHttp1)
        : m_issuer(std::move(issuer)), m_protocols(protocols)
    {
    }

    /// `host` is canonical. This object outlives the task.
    Task<Result<OpenSslPointer<SSL>>> sessionFor(QString host);

private:
    struct Identity {
        OpenSslPointer<EVP_PKEY> key;
        OpenSslPointer<X509> certificate;
    };

    Result<OpenSslPointer<SSL>> makeSession(const QString &host);

    // Used on the worker alone.
    Issuer m_issuer;
    QByteArrayView m_protocols;
    OpenSslPointer<SSL_CTX> m_context;
    std::map<QString, Identity> m_identities;
    Worker m_worker;
};

} // namespace glovebox
