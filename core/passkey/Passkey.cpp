#include "passkey/Passkey.h"

#include "base/Ids.h"
#include "base/Json.h"
#include "base/Units.h"

#include <QScopeGuard>
#include <QUrl>

#include <fido.h>
#include <fido/es256.h>
#include <fido/rs256.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/x509.h>

#include <array>
#include <memory>

namespace glovebox {

namespace {

using PublicKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;

const unsigned char *bytesOf(const QByteArray &bytes)
{
    return reinterpret_cast<const unsigned char *>(bytes.constData());
}

bool isP256(const EVP_PKEY *key)
{
    std::array<char, 32> curve{};
    return EVP_PKEY_is_a(key, "EC") == 1 &&
           EVP_PKEY_get_utf8_string_param(key, OSSL_PKEY_PARAM_GROUP_NAME, curve.data(), curve.size(), nullptr) == 1 &&
           qstrcmp(curve.data(), SN_X9_62_prime256v1) == 0;
}

Result<PublicKey> readPublicKey(const QByteArray &der)
{
    // libfido2 holds RSA keys of no other size.
    constexpr int rsaBits = 2048;
    const unsigned char *next = bytesOf(der);
    PublicKey key(d2i_PUBKEY(nullptr, &next, der.size()), EVP_PKEY_free);
    const bool isUsable =
        key && next == bytesOf(der) + der.size() &&
        (isP256(key.get()) || (EVP_PKEY_is_a(key.get(), "RSA") == 1 && EVP_PKEY_get_bits(key.get()) == rsaBits));
    ERR_clear_error();
    if (!isUsable)
        return badInput("The passkey's public key is neither P-256 nor RSA of 2,048 bits.");
    return key;
}

int verifyWith(const EVP_PKEY *key, const fido_assert_t *assertion)
{
    if (isP256(key)) {
        es256_pk_t *converted = es256_pk_new();
        const auto release = qScopeGuard([&converted] { es256_pk_free(&converted); });
        const int status = es256_pk_from_EVP_PKEY(converted, key);
        return status == FIDO_OK ? fido_assert_verify(assertion, 0, COSE_ES256, converted) : status;
    }
    rs256_pk_t *converted = rs256_pk_new();
    const auto release = qScopeGuard([&converted] { rs256_pk_free(&converted); });
    const int status = rs256_pk_from_EVP_PKEY(converted, key);
    return status == FIDO_OK ? fido_assert_verify(assertion, 0, COSE_RS256, converted) : status;
}

} // namespace

QString toBase64Url(const QByteArray &bytes)
{
    return bytes.toBase64(QByteArray::Base64UrlEncoding | QByteArray::OmitTrailingEquals);
}

QByteArray fromBase64Url(const QJsonValue &untrusted)
{
    constexpr qsizetype maxLength = 4 * KiB;
    const QString text = untrusted.toString();
    const QByteArray bytes = QByteArray::fromBase64(text.left(maxLength).toLatin1(), QByteArray::Base64UrlEncoding);
    return toBase64Url(bytes) == text ? bytes : QByteArray();
}

Result<Passkey> Passkey::fromJson(const QJsonObject &untrusted)
{
    Passkey passkey{fromBase64Url(untrusted["key"]), untrusted["origin"].toString()};
    GB_TRY(readPublicKey(passkey.publicKey));
    return passkey;
}

QString Passkey::id() const
{
    return sha256(publicKey).toHex().left(16);
}

Result<> Passkey::check(const QJsonObject &untrustedAssertion, const QByteArray &challenge) const
{
    const QByteArray clientData = fromBase64Url(untrustedAssertion["client_data"]);
    const QByteArray authenticatorData = fromBase64Url(untrustedAssertion["authenticator_data"]);
    const QByteArray signature = fromBase64Url(untrustedAssertion["signature"]);
    const QJsonObject client = parseJsonObject(clientData).value_or(QJsonObject());
    if (client["type"] != "webauthn.get" || authenticatorData.isEmpty() || signature.isEmpty())
        return failure(ErrorKind::Refused, "The signature is malformed.");
    if (client["origin"] != origin || client["crossOrigin"].toBool())
        return failure(ErrorKind::Refused, "The signature was made on another page than %1.", inQuotes(origin));
    if (client["challenge"] != toBase64Url(challenge))
        return failure(ErrorKind::Refused, "The signature is for something else.");

    GB_LET(const PublicKey key, readPublicKey(publicKey));
    const QByteArray host = QUrl(origin).host(QUrl::FullyEncoded).toLatin1();
    fido_init(0);
    fido_assert_t *assertion = fido_assert_new();
    const auto release = qScopeGuard([&assertion] {
        fido_assert_free(&assertion);
        ERR_clear_error();
    });
    const bool isGood =
        assertion && fido_assert_set_count(assertion, 1) == FIDO_OK &&
        fido_assert_set_rp(assertion, host.constData()) == FIDO_OK &&
        fido_assert_set_up(assertion, FIDO_OPT_TRUE) == FIDO_OK &&
        fido_assert_set_uv(assertion, FIDO_OPT_TRUE) == FIDO_OK &&
        fido_assert_set_clientdata(assertion, bytesOf(clientData), clientData.size()) == FIDO_OK &&
        fido_assert_set_authdata_raw(assertion, 0, bytesOf(authenticatorData), authenticatorData.size()) == FIDO_OK &&
        fido_assert_set_sig(assertion, 0, bytesOf(signature), signature.size()) == FIDO_OK &&
        verifyWith(key.get(), assertion) == FIDO_OK;
    if (!isGood)
        return failure(ErrorKind::Refused, "The signature is not this passkey's, or the device was not unlocked.");
    return {};
}

} // namespace glovebox
