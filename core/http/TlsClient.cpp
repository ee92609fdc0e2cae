#include "http/TlsClient.h"

#include "policy/Host.h"

#include <QDirIterator>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace glovebox {

namespace {

QByteArray issuerAddressIn(const X509 *certificate)
{
    const std::unique_ptr<AUTHORITY_INFO_ACCESS, decltype(&AUTHORITY_INFO_ACCESS_free)> entries(
        static_cast<AUTHORITY_INFO_ACCESS *>(X509_get_ext_d2i(certificate, NID_info_access, nullptr, nullptr)),
        AUTHORITY_INFO_ACCESS_free);
    for (int index = 0; index < sk_ACCESS_DESCRIPTION_num(entries.get()); ++index) {
        const ACCESS_DESCRIPTION *entry = sk_ACCESS_DESCRIPTION_value(entries.get(), index);
        if (OBJ_obj2nid(entry->method) != NID_ad_ca_issuers || entry->location->type != GEN_URI)
            continue;
        const ASN1_STRING *text = entry->location->d.uniformResourceIdentifier;
        if (const QByteArrayView address(ASN1_STRING_get0_data(text), ASN1_STRING_length(text));
            address.startsWith("http://"))
            return address.toByteArray();
    }
    return {};
}

} // namespace

Result<std::unique_ptr<TlsClient>> TlsClient::create(const QByteArray &extraRoots)
{
    auto client = std::make_unique<TlsClient>();
    client->m_context.reset(SSL_CTX_new(TLS_client_method()));
    SSL_CTX *const context = client->m_context.get();
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
    SSL_CTX_set_cert_verify_callback(context, verifyChain, client.get());
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    // For servers without RFC 5746. What that guards against is renegotiation, which TlsStream refuses.
    SSL_CTX_set_options(context, SSL_OP_LEGACY_SERVER_CONNECT);
    // The folder is read as needed, where the bundle is parsed whole. Some systems have only the bundle.
    SSL_CTX_set_default_verify_dir(context);
    if (!QDirIterator(X509_get_default_cert_dir(), {"*.0"}).hasNext())
        SSL_CTX_set_default_verify_file(context);

    const OpenSslPointer<BIO> input(BIO_new_mem_buf(extraRoots.constData(), static_cast<int>(extraRoots.size())));
    for (qsizetype left = extraRoots.count("-----BEGIN CERTIFICATE-----"); left > 0; --left) {
        const OpenSslPointer<X509> root(PEM_read_bio_X509(input.get(), nullptr, nullptr, nullptr));
        if (!root || X509_STORE_add_cert(SSL_CTX_get_cert_store(context), root.get()) != 1)
            return badInput("A certificate in trusted_roots is damaged: %1.", takeOpenSslError());
    }
    return client;
}

Task<Result<std::shared_ptr<TlsStream>>> TlsClient::handshake(std::shared_ptr<Stream> transport, const QString &host,
                                                              QByteArrayView protocols, QByteArray *missingIssuer) const
{
    OpenSslPointer<SSL> session(SSL_new(m_context.get()));
    QByteArray name = host.toLatin1();
    if (isAddress(host)) {
        X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session.get()), name.constData());
    } else {
        SSL_set_tlsext_host_name(session.get(), name.data());
        SSL_set1_host(session.get(), name.constData());
    }
    SSL_set_alpn_protos(session.get(), reinterpret_cast<const unsigned char *>(protocols.data()),
                        static_cast<unsigned>(protocols.size()));
    SSL_set_app_data(session.get(), missingIssuer);
    SSL_set_connect_state(session.get());
    return TlsStream::handshake(std::move(transport), std::move(session));
}

void TlsClient::addIssuers(const QByteArray &address, const QByteArray &untrusted)
{
    constexpr size_t maxIssuers = 256;
    m_issuers.erase(address);
    if (m_issuers.size() >= maxIssuers)
        m_issuers.clear();
    // RFC 5280 allows one certificate, or a message that holds several.
    const auto *start = reinterpret_cast<const unsigned char *>(untrusted.constData());
    if (const unsigned char *at = start; X509 *one = d2i_X509(nullptr, &at, untrusted.size()))
        m_issuers.emplace(address, one);
    const std::unique_ptr<PKCS7, decltype(&PKCS7_free)> message(d2i_PKCS7(nullptr, &start, untrusted.size()),
                                                                PKCS7_free);
    if (message && PKCS7_type_is_signed(message.get()) && message->d.sign) {
        while (X509 *one = sk_X509_shift(message->d.sign->cert))
            m_issuers.emplace(address, one);
    }
    ERR_clear_error();
}

int TlsClient::verifyChain(X509_STORE_CTX *verification, void *context)
{
    STACK_OF(X509) *const sent = X509_STORE_CTX_get0_untrusted(verification);
    STACK_OF(X509) *const candidates = sk_X509_dup(sent);
    for (const auto &[address, issuer] : static_cast<const TlsClient *>(context)->m_issuers)
        sk_X509_push(candidates, issuer.get());
    X509_STORE_CTX_set0_untrusted(verification, candidates);
    const int verified = X509_verify_cert(verification);
    X509_STORE_CTX_set0_untrusted(verification, sent);
    sk_X509_free(candidates);

    const int problem = X509_STORE_CTX_get_error(verification);
    const X509 *last = X509_STORE_CTX_get_current_cert(verification);
    if (last && (problem == X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY ||
                 problem == X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE)) {
        const auto *session =
            static_cast<SSL *>(X509_STORE_CTX_get_ex_data(verification, SSL_get_ex_data_X509_STORE_CTX_idx()));
        *static_cast<QByteArray *>(SSL_get_app_data(session)) = issuerAddressIn(last);
    }
    return verified == 1 ? 1 : 0;
}

} // namespace glovebox
