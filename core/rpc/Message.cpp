#include "rpc/Message.h"

#include "base/Json.h"
#include "base/Units.h"

#include <QtEndian>

#include <sys/socket.h>
#include <unistd.h>

namespace glovebox {

namespace {

constexpr qsizetype lengthBytes = sizeof(quint32);
constexpr qsizetype headerBytes = 2 * lengthBytes;

bool sendBlocking(int socket, const Message &message)
{
    const QByteArray bytes = encodeMessage(message);
    for (qsizetype sent = 0; sent < bytes.size();) {
        const ssize_t count = send(socket, bytes.constData() + sent, bytes.size() - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        sent += std::max<ssize_t>(count, 0);
    }
    return true;
}

/// The sides take turns, so nothing follows the message.
Result<Message> receiveBlocking(int socket, qint64 largestMessage)
{
    MessageDecoder decoder(largestMessage);
    QByteArray buffer(16 * KiB, Qt::Uninitialized);
    while (true) {
        const ssize_t count = read(socket, buffer.data(), buffer.size());
        if (count == 0 || (count < 0 && errno != EINTR))
            return failure("The other process does not answer.");
        decoder.feed(buffer.first(std::max<ssize_t>(count, 0)));
        GB_LET(const auto message, decoder.next());
        if (message)
            return *message;
    }
}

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

Result<Message> askBlocking(int socket, const Message &question)
{
    if (!sendBlocking(socket, question))
        return failure("The other process has ended.");
    GB_LET(Message answer, receiveBlocking(socket, MiB));
    if (answer.json.contains("error"))
        return Failure(errorFromJson(answer.json["error"].toObject()));
    return answer;
}

void answerBlocking(int socket, qint64 largestMessage, const std::function<Result<Message>(const Message &)> &answer)
{
    while (const Result<Message> question = receiveBlocking(socket, largestMessage)) {
        const Result<Message> reply = answer(*question);
        if (!sendBlocking(socket, reply ? *reply : Message{{{"error", errorToJson(reply.error())}}}))
            return;
    }
}

QJsonObject errorToJson(const Error &error)
{
    return {{"kind", errorKindName(error.kind)}, {"message", error.message}};
}

Error errorFromJson(const QJsonObject &json)
{
    // The peer may be a guest.
    constexpr qsizetype maxMessageLength = 8 * KiB;
    return {errorKindFromName(json["kind"].toString()),
            visibleText(elided(json["message"].toString(), maxMessageLength), LineBreaks::Keep)};
}

} // namespace glovebox
