#include "http/TlsServer.h"

#include <openssl/pem.h>
#include <openssl/ssl.h>

namespace glovebox {

namespace {

int chooseProtocol(SSL *, const unsigned char **chosen, unsigned char *chosenSize, const unsigned char *offered,
                   unsigned offeredSize, void *context)
{
    const QByteArrayView own = *static_cast<const QByteArrayView *>(context);
    unsigned char *found = nullptr;
    if (SSL_select_next_proto(&found, chosenSize, reinterpret_cast<const unsigned char *>(own.data()),
                              static_cast<unsigned>(own.size()), offered, offeredSize) != OPENSSL_NPN_NEGOTIATED)
        return SSL_TLSEXT_ERR_ALERT_FATAL;
    *chosen = found;
    return SSL_TLSEXT_ERR_OK;
}

} // namespace

Task<Result<OpenSslPointer<SSL>>> TlsServer::sessionFor(QString host)
{
    co_return co_await m_worker.run([&] { return makeSession(host); });
}

Result<OpenSslPointer<SSL>> TlsServer::makeSession(const QString &host)
{
    constexpr size_t maxIdentities = 2000;
    if (!m_context) {
        m_context.reset(SSL_CTX_new(TLS_server_method()));
        SSL_CTX_set_alpn_select_cb(m_context.get(), chooseProtocol, &m_protocols);
        SSL_CTX_set_session_cache_mode(m_context.get(), SSL_SESS_CACHE_OFF);
        SSL_CTX_set_options(m_context.get(), SSL_OP_NO_TICKET);
        SSL_CTX_set_num_tickets(m_context.get(), 0);
    }
    if (m_identities.size() >= maxIdentities)
        m_identities.clear();
    auto &[key, certificate] = m_identities[host];
    if (!certificate || X509_cmp_current_time(X509_get0_notAfter(certificate.get())) <= 0) {
        GB_LET(const QByteArray pem, m_issuer(host));
        const OpenSslPointer<BIO> input(BIO_new_mem_buf(pem.constData(), static_cast<int>(pem.size())));
        key.reset(PEM_read_bio_PrivateKey(input.get(), nullptr, nullptr, nullptr));
        certificate.reset(PEM_read_bio_X509(input.get(), nullptr, nullptr, nullptr));
    }
    OpenSslPointer<SSL> session(SSL_new(m_context.get()));
    if (!session || SSL_use_certificate(session.get(), certificate.get()) != 1 ||
        SSL_use_PrivateKey(session.get(), key.get()) != 1)
        return failure("Cannot use the certificate for %1: %2.", host, takeOpenSslError());
    SSL_set_accept_state(session.get());
    return session;
}

} // namespace glovebox
