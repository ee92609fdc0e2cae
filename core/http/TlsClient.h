#pragma once

#include "http/TlsStream.h"

#include <map>

namespace glovebox {

/// The client's side of TLS. It takes the servers that a browser would.
class TlsClient {
public:
    /// `extraRoots` is PEM, trusted besides the system's roots.
    static Result<std::unique_ptr<TlsClient>> create(const QByteArray &extraRoots);

    /// If the server's chain lacks a certificate, `missingIssuer` gets the address that the server names for it.
    Task<Result<std::shared_ptr<TlsStream>>> handshake(std::shared_ptr<Stream> transport, const QString &host,
                                                       QByteArrayView protocols, QByteArray *missingIssuer) const;

    /// Keeps what was fetched from such an address. It can complete a chain, and is not trusted in itself.
    void addIssuers(const QByteArray &address, const QByteArray &untrusted);

private:
    static int verifyChain(X509_STORE_CTX *verification, void *context);

    OpenSslPointer<SSL_CTX> m_context;
    std::multimap<QByteArray, OpenSslPointer<X509>> m_issuers;
};

} // namespace glovebox
