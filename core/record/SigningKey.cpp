#include "record/SigningKey.h"

#include "base/Files.h"
#include "base/ServiceLayout.h"
#include "base/Units.h"
#include "record/StateFiles.h"

#include <QFileInfo>
#include <QRegularExpression>

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

namespace glovebox {

namespace {

constexpr QLatin1StringView keyPrefix("ed25519:");
constexpr qsizetype publicKeyBytes = 32;
constexpr qsizetype signatureBytes = 64;

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;
using DigestContext = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

const unsigned char *unsignedData(const QByteArray &bytes)
{
    return reinterpret_cast<const unsigned char *>(bytes.constData());
}

Result<> saveKeyUnlessPresent(const Home &home, EVP_PKEY *key)
{
    const Bio pem(BIO_new(BIO_s_mem()), BIO_free);
    if (!pem || PEM_write_bio_PrivateKey(pem.get(), key, nullptr, nullptr, 0, nullptr, nullptr) != 1)
        return failure("OpenSSL cannot write a signing key.");
    char *data = nullptr;
    const long size = BIO_get_mem_data(pem.get(), &data);
    GB_TRY(makeStateFolder(home, QFileInfo(SigningKey::fileIn(home)).path()));
    return makeStateFile(SigningKey::fileIn(home), QByteArray(data, size));
}

} // namespace

Result<SigningKey> SigningKey::of(const Home &home)
{
    const QString file = fileIn(home);
    if (!QFileInfo::exists(file)) {
        GB_LET(const SigningKey fresh, generate());
        GB_TRY(saveKeyUnlessPresent(home, fresh.m_key.get()));
    }
    GB_LET(const QByteArray content, readFile(file, 16 * KiB));
    const Bio pem(BIO_new_mem_buf(content.constData(), static_cast<int>(content.size())), BIO_free);
    const auto askNoPassword = [](char *, int, int, void *) { return -1; };
    auto key = adopt(PEM_read_bio_PrivateKey(pem.get(), nullptr, askNoPassword, nullptr));
    if (!key)
        return failure("%1 holds no Ed25519 key. Restore it, or remove it to have a new one made.", file);
    return key;
}

Result<SigningKey> SigningKey::generate()
{
    return adopt(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"));
}

SigningKey SigningKey::heldElsewhere(QString publicKey, Signer signer)
{
    SigningKey key;
    key.m_publicKey = std::move(publicKey);
    key.m_signer = std::move(signer);
    return key;
}

Result<SigningKey> SigningKey::adopt(EVP_PKEY *key)
{
    SigningKey adopted;
    adopted.m_key.reset(key, EVP_PKEY_free);
    QByteArray raw(publicKeyBytes, '\0');
    size_t size = raw.size();
    if (!key || EVP_PKEY_get_id(key) != EVP_PKEY_ED25519 ||
        EVP_PKEY_get_raw_public_key(key, reinterpret_cast<unsigned char *>(raw.data()), &size) != 1) {
        ERR_clear_error();
        return failure("OpenSSL cannot make an Ed25519 key.");
    }
    adopted.m_publicKey = keyPrefix + QString(raw.toHex());
    return adopted;
}

Result<QString> SigningKey::sign(const QByteArray &message) const
{
    if (m_signer)
        return m_signer(message);
    const DigestContext context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    QByteArray signature(signatureBytes, '\0');
    size_t size = signature.size();
    if (!context || EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, m_key.get()) != 1 ||
        EVP_DigestSign(context.get(), reinterpret_cast<unsigned char *>(signature.data()), &size, unsignedData(message),
                       message.size()) != 1)
        return failure("OpenSSL cannot sign.");
    return QString(signature.toHex());
}

Result<QString> publicKeyOf(const Home &home)
{
    if (isOperatorsHome(home))
        return readFile(serviceSignerFile, KiB).and_then(decodeText).and_then(parsePublicKey);
    return SigningKey::of(home).map([](const SigningKey &key) { return key.publicKey(); });
}

Result<QString> parsePublicKey(const QString &text)
{
    static const QRegularExpression form("^(?:ed25519:)?([0-9a-f]{64})$");
    const auto match = form.match(text.trimmed().toLower());
    if (!match.hasMatch())
        return badInput("Expected a key as `glovebox key` prints it: \"ed25519:\" and 64 hexadecimal digits.");
    return keyPrefix + match.captured(1);
}

bool isSignedBy(const QString &publicKey, const QByteArray &message, const QString &signature)
{
    const QByteArray bytes = QByteArray::fromHex(signature.toLatin1());
    if (publicKey.isEmpty() || parsePublicKey(publicKey).value_or("") != publicKey ||
        QString(bytes.toHex()) != signature)
        return false;
    const QByteArray raw = QByteArray::fromHex(publicKey.mid(keyPrefix.size()).toLatin1());
    const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
        EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, unsignedData(raw), raw.size()), EVP_PKEY_free);
    const DigestContext context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    const bool isGood =
        key && context && EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
        EVP_DigestVerify(context.get(), unsignedData(bytes), bytes.size(), unsignedData(message), message.size()) == 1;
    ERR_clear_error();
    return isGood;
}

} // namespace glovebox
