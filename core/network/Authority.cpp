#include "network/Authority.h"

#include "base/Files.h"
#include "base/Ids.h"
#include "base/Units.h"
#include "policy/Host.h"

#include <QFileInfo>
#include <QtEndian>

#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace glovebox {

namespace {

constexpr long secondsInDay = 24L * 60 * 60;
constexpr long authorityDays = 20L * 365;
constexpr long serverDays = 365;
// A restored guest's clock can be behind.
constexpr long backdatedDays = 30;
constexpr size_t mostKeptCertificates = 2000;

struct CertificateOrder {
    QByteArray commonName;
    EVP_PKEY *key;
    long days;
    QList<std::pair<int, QByteArray>> extensions;
};

/// Signs with `signer`; without an issuer, the certificate is its own.
OpenSslPointer<X509> issueCertificate(const CertificateOrder &order, X509 *issuer, EVP_PKEY *signer)
{
    OpenSslPointer<X509> owner(X509_new());
    X509 *certificate = owner.get();
    issuer = issuer ? issuer : certificate;
    X509_set_version(certificate, X509_VERSION_3);
    ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), qFromBigEndian<quint64>(randomBytes(8).constData()));
    X509_gmtime_adj(X509_getm_notBefore(certificate), -backdatedDays * secondsInDay);
    X509_gmtime_adj(X509_getm_notAfter(certificate), order.days * secondsInDay);
    X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                               reinterpret_cast<const unsigned char *>(order.commonName.constData()), -1, -1, 0);
    X509_set_issuer_name(certificate, X509_get_subject_name(issuer));
    X509_set_pubkey(certificate, order.key);

    X509V3_CTX context{};
    X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
    for (const auto &[kind, value] : order.extensions) {
        X509_EXTENSION *extension = X509V3_EXT_conf_nid(nullptr, &context, kind, value.constData());
        const bool added = extension && X509_add_ext(certificate, extension, -1) == 1;
        X509_EXTENSION_free(extension);
        if (!added)
            return {};
    }
    return X509_sign(certificate, signer, EVP_sha256()) > 0 ? std::move(owner) : nullptr;
}

QByteArray contentOf(const OpenSslPointer<BIO> &memory)
{
    char *data = nullptr;
    const long size = BIO_get_mem_data(memory.get(), &data);
    return {data, size};
}

int chooseHttp1(SSL *, const unsigned char **chosen, unsigned char *chosenSize, const unsigned char *offered,
                unsigned offeredSize, void *)
{
    for (unsigned at = 0; at < offeredSize && at + 1 + offered[at] <= offeredSize; at += 1 + offered[at]) {
        if (QByteArrayView(offered + at + 1, offered[at]) == "http/1.1") {
            *chosen = offered + at + 1;
            *chosenSize = offered[at];
            return SSL_TLSEXT_ERR_OK;
        }
    }
    return SSL_TLSEXT_ERR_ALERT_FATAL;
}

} // namespace

Result<std::shared_ptr<Authority>> Authority::open(const QString &file)
{
    auto authority = std::make_shared<Authority>();
    if (QFileInfo::exists(file)) {
        GB_LET(const QByteArray pem, readFile(file, MiB));
        const OpenSslPointer<BIO> input(BIO_new_mem_buf(pem.constData(), static_cast<int>(pem.size())));
        authority->m_key.reset(PEM_read_bio_PrivateKey(input.get(), nullptr, nullptr, nullptr));
        authority->m_certificate.reset(PEM_read_bio_X509(input.get(), nullptr, nullptr, nullptr));
        if (!authority->m_key || !authority->m_certificate)
            return failure("%1 is damaged (%2). Delete it to get a new certificate authority.", file,
                           takeOpenSslError());
    } else {
        GB_TRY(authority->create(file));
    }
    authority->m_serverKey.reset(EVP_EC_gen("P-256"));
    authority->m_serverContext.reset(SSL_CTX_new(TLS_server_method()));
    SSL_CTX_set_alpn_select_cb(authority->m_serverContext.get(), chooseHttp1, nullptr);
    // Sandboxes share this context, and must not share sessions.
    SSL_CTX_set_session_cache_mode(authority->m_serverContext.get(), SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(authority->m_serverContext.get(), SSL_OP_NO_TICKET);
    SSL_CTX_set_num_tickets(authority->m_serverContext.get(), 0);
    return authority;
}

Result<> Authority::create(const QString &file)
{
    m_key.reset(EVP_EC_gen("P-256"));
    m_certificate = issueCertificate({"Glovebox gateway " + randomId().toLatin1(),
                                      m_key.get(),
                                      authorityDays,
                                      {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                                       {NID_key_usage, "critical,keyCertSign,cRLSign"},
                                       {NID_subject_key_identifier, "hash"}}},
                                     nullptr, m_key.get());
    const OpenSslPointer<BIO> output(BIO_new(BIO_s_mem()));
    if (!m_certificate ||
        PEM_write_bio_PrivateKey(output.get(), m_key.get(), nullptr, nullptr, 0, nullptr, nullptr) != 1)
        return failure("Cannot make the certificate authority: %1.", takeOpenSslError());
    GB_TRY(makePrivateFolder(QFileInfo(file).path()));
    GB_TRY(writeFile(file, contentOf(output) + certificatePem()));
    QFile::setPermissions(file, QFile::ReadOwner | QFile::WriteOwner);
    return {};
}

QByteArray Authority::certificatePem() const
{
    const OpenSslPointer<BIO> output(BIO_new(BIO_s_mem()));
    PEM_write_bio_X509(output.get(), m_certificate.get());
    return contentOf(output);
}

Result<OpenSslPointer<SSL>> Authority::serverSessionFor(const QString &host)
{
    if (m_issued.size() >= mostKeptCertificates)
        m_issued.clear();
    OpenSslPointer<X509> &certificate = m_issued[host];
    if (!certificate || X509_cmp_current_time(X509_get0_notAfter(certificate.get())) <= 0) {
        certificate = issueCertificate({host.toLatin1().right(ub_common_name),
                                        m_serverKey.get(),
                                        serverDays,
                                        {{NID_basic_constraints, "critical,CA:FALSE"},
                                         {NID_key_usage, "critical,digitalSignature"},
                                         {NID_ext_key_usage, "serverAuth"},
                                         {NID_subject_key_identifier, "hash"},
                                         {NID_authority_key_identifier, "keyid"},
                                         {NID_subject_alt_name, (isAddress(host) ? "IP:" : "DNS:") + host.toLatin1()}}},
                                       m_certificate.get(), m_key.get());
    }
    OpenSslPointer<SSL> session(SSL_new(m_serverContext.get()));
    if (!certificate || !session || SSL_use_certificate(session.get(), certificate.get()) != 1 ||
        SSL_use_PrivateKey(session.get(), m_serverKey.get()) != 1)
        return failure("Cannot make a certificate for %1: %2.", host, takeOpenSslError());
    SSL_set_accept_state(session.get());
    return session;
}

} // namespace glovebox
