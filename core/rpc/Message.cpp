#include "rpc/Message.h"

#include "base/Json.h"
#include "base/Units.h"

#include <QtEndian>

namespace glovebox {

namespace {

constexpr qsizetype lengthBytes = sizeof(quint32);
constexpr qsizetype headerBytes = 2 * lengthBytes;

} // namespace

QByteArray encodeMessage(const Message &message)
{
    const QByteArray json = toJson(message.json);
    QByteArray bytes(headerBytes, Qt::Uninitialized);
    qToBigEndian(static_cast<quint32>(json.size()), bytes.data());
    qToBigEndian(static_cast<quint32>(message.blob.size()), bytes.data() + lengthBytes);
    return bytes + json + message.blob;
}

Result<std::optional<Message>> MessageDecoder::next()
{
    if (m_buffer.size() < headerBytes)
        return std::nullopt;
    const qint64 jsonSize = qFromBigEndian<quint32>(m_buffer.constData());
    const qint64 blobSize = qFromBigEndian<quint32>(m_buffer.constData() + lengthBytes);
    if (jsonSize + blobSize > m_largestMessage) {
        return badInput("A message of %1 is over the limit of %2.", describeSize(jsonSize + blobSize),
                        describeSize(m_largestMessage));
    }
    if (m_buffer.size() < headerBytes + jsonSize + blobSize)
        return std::nullopt;
    GB_LET(QJsonObject json, parseJsonObject(m_buffer.sliced(headerBytes, jsonSize)));
    Message message{std::move(json), m_buffer.sliced(headerBytes + jsonSize, blobSize)};
    m_buffer.remove(0, headerBytes + jsonSize + blobSize);
    return message;
}

QJsonObject errorToJson(const Error &error)
{
    return {{"kind", errorKindName(error.kind)}, {"message", error.message}};
}

Error errorFromJson(const QJsonObject &json)
{
    // The peer may be a guest.
    constexpr qsizetype longestMessage = 8 * KiB;
    return {errorKindFromName(json["kind"].toString()),
            visibleText(elided(json["message"].toString(), longestMessage), LineBreaks::Keep)};
}

} // namespace glovebox
