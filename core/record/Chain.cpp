#include "record/Chain.h"

#include "base/Text.h"

#include <openssl/evp.h>

#include <memory>

namespace glovebox {

QString hexDigest(const QByteArrayList &parts)
{
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    QByteArray digest(EVP_MD_get_size(EVP_sha256()), '\0');
    bool isGood = context && EVP_DigestInit(context.get(), EVP_sha256()) == 1;
    for (const QByteArray &part : parts)
        isGood = isGood && EVP_DigestUpdate(context.get(), part.constData(), part.size()) == 1;
    if (!isGood || EVP_DigestFinal(context.get(), reinterpret_cast<unsigned char *>(digest.data()), nullptr) != 1)
        qFatal("OpenSSL cannot compute SHA-256.");
    return digest.toHex();
}

QString chainLink(const QString &previous, const QByteArrayList &columns)
{
    QByteArrayList parts;
    for (const QByteArray &column : QByteArrayList{previous.toUtf8()} + columns)
        parts << QByteArray::number(column.size()) + ':' << column;
    return hexDigest(parts);
}

QByteArray samePixelsMessage(const QString &pictureHash, const QString &frameLink)
{
    return formatted("glovebox picture %1 %2", pictureHash, frameLink).toUtf8();
}

QByteArray Head::signedMessage() const
{
    return formatted("glovebox session 2 %1 %2 %3 %4 %5", count, hash, frameCount, frameHash, state).toUtf8();
}

QJsonObject Head::toJson() const
{
    return {{"count", count}, {"hash", hash},     {"frame_count", frameCount}, {"frame_hash", frameHash},
            {"state", state}, {"signer", signer}, {"signature", signature}};
}

} // namespace glovebox
