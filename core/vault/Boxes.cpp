#include "vault/Boxes.h"

#include <sodium.h>

namespace glovebox {

namespace {

constexpr size_t paddingBlock = 128;

void startSodium()
{
    if (sodium_init() < 0)
        qFatal("libsodium cannot start.");
}

unsigned char *bytesOf(QByteArray &bytes)
{
    return reinterpret_cast<unsigned char *>(bytes.data());
}

const unsigned char *bytesOf(const QByteArray &bytes)
{
    return reinterpret_cast<const unsigned char *>(bytes.constData());
}

} // namespace

KeyPair KeyPair::generate()
{
    startSodium();
    KeyPair keys{QByteArray(crypto_box_PUBLICKEYBYTES, '\0'), QByteArray(crypto_box_SECRETKEYBYTES, '\0')};
    crypto_box_keypair(bytesOf(keys.publicKey), bytesOf(keys.privateKey));
    return keys;
}

Result<KeyPair> KeyPair::fromPrivateKey(const QByteArray &privateKey)
{
    startSodium();
    KeyPair keys{QByteArray(crypto_box_PUBLICKEYBYTES, '\0'), privateKey};
    if (privateKey.size() != crypto_box_SECRETKEYBYTES ||
        crypto_scalarmult_base(bytesOf(keys.publicKey), bytesOf(privateKey)) != 0)
        return failure("It is not an X25519 key.");
    return keys;
}

Result<QByteArray> sealFor(const QByteArray &publicKey, const QByteArray &plain)
{
    startSodium();
    QByteArray padded = plain + QByteArray(paddingBlock, '\0');
    size_t size = 0;
    sodium_pad(&size, bytesOf(padded), plain.size(), paddingBlock, padded.size());
    QByteArray box(static_cast<qsizetype>(size + crypto_box_SEALBYTES), '\0');
    if (publicKey.size() != crypto_box_PUBLICKEYBYTES ||
        crypto_box_seal(bytesOf(box), bytesOf(padded), size, bytesOf(publicKey)) != 0)
        return failure("The vault's public key is damaged.");
    return box;
}

std::optional<QByteArray> unseal(const KeyPair &keys, const QByteArray &untrustedBox)
{
    if (untrustedBox.size() <= crypto_box_SEALBYTES || keys.privateKey.size() != crypto_box_SECRETKEYBYTES)
        return std::nullopt;
    QByteArray padded(untrustedBox.size() - crypto_box_SEALBYTES, '\0');
    size_t size = 0;
    if (crypto_box_seal_open(bytesOf(padded), bytesOf(untrustedBox), untrustedBox.size(), bytesOf(keys.publicKey),
                             bytesOf(keys.privateKey)) != 0 ||
        sodium_unpad(&size, bytesOf(padded), padded.size(), paddingBlock) != 0)
        return std::nullopt;
    return padded.first(static_cast<qsizetype>(size));
}

} // namespace glovebox
