#include "keys/CertificateAuthority.h"

#include "base/Files.h"
#include "base/Ids.h"
#include "base/Units.h"
#include "policy/Host.h"
#include "vault/Vault.h"

#include <QFileInfo>
#include <QtEndian>

#include <openssl/pem.h>
#include <openssl/x509v3.h>

namespace glovebox {

namespace {

constexpr long secondsInDay = 24L * 60 * 60;
constexpr long authorityDays = 20L * 365;
constexpr long serverDays = 365;
// A restored guest's clock can be behind.
constexpr long backdatedDays = 30;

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

QByteArray pemOf(EVP_PKEY *key, X509 *certificate)
{
    const OpenSslPointer<BIO> output(BIO_new(BIO_s_mem()));
    if (key)
        PEM_write_bio_PrivateKey(output.get(), key, nullptr, nullptr, 0, nullptr, nullptr);
    PEM_write_bio_X509(output.get(), certificate);
    char *data = nullptr;
    const long size = BIO_get_mem_data(output.get(), &data);
    return {data, size};
}

} // namespace

Result<std::shared_ptr<CertificateAuthority>> CertificateAuthority::open(const QString &file)
{
    auto authority = std::make_shared<CertificateAuthority>();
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
    return authority;
}

Result<> CertificateAuthority::create(const QString &file)
{
    m_key.reset(EVP_EC_gen("P-256"));
    m_certificate = issueCertificate({"Glovebox gateway " + randomId().toLatin1(),
                                      m_key.get(),
                                      authorityDays,
                                      {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                                       {NID_key_usage, "critical,keyCertSign,cRLSign"},
                                       {NID_subject_key_identifier, "hash"}}},
                                     nullptr, m_key.get());
    if (!m_certificate)
        return failure("Cannot make the certificate authority: %1.", takeOpenSslError());
    return writePrivateFile(file, pemOf(m_key.get(), m_certificate.get()));
}

QByteArray CertificateAuthority::certificatePem() const
{
    return pemOf(nullptr, m_certificate.get());
}

Result<QByteArray> CertificateAuthority::issue(const QString &host) const
{
    const OpenSslPointer<EVP_PKEY> key(EVP_EC_gen("P-256"));
    const auto certificate =
        issueCertificate({host.toLatin1().right(ub_common_name),
                          key.get(),
                          serverDays,
                          {{NID_basic_constraints, "critical,CA:FALSE"},
                           {NID_key_usage, "critical,digitalSignature"},
                           {NID_ext_key_usage, "serverAuth"},
                           {NID_subject_key_identifier, "hash"},
                           {NID_authority_key_identifier, "keyid"},
                           {NID_subject_alt_name, (isAddress(host) ? "IP:" : "DNS:") + host.toLatin1()}}},
                         m_certificate.get(), m_key.get());
    if (!certificate)
        return failure("Cannot make a certificate for %1: %2.", host, takeOpenSslError());
    return pemOf(key.get(), certificate.get());
}

} // namespace glovebox
