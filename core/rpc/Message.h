#pragma once

#include "base/Result.h"

#include <QByteArray>
#include <QJsonObject>

#include <functional>
#include <optional>

namespace glovebox {

/// The unit of the operator socket and of the guest helper's channel. On the wire: the length of the JSON and the
/// length of the blob, each 32 bits big-endian, then the JSON object, then the blob.
struct Message {
    QJsonObject json;
    QByteArray blob;
};

QByteArray encodeMessage(const Message &message);

/// Cuts a byte stream into messages. After an error the stream is beyond repair.
class MessageDecoder {
public:
    explicit MessageDecoder(qint64 largestMessage) : m_largestMessage(largestMessage) {}

    void feed(const QByteArray &untrusted) { m_buffer += untrusted; }

    /// Empty until a whole message has arrived.
    Result<std::optional<Message>> next();

private:
    qint64 m_largestMessage;
    QByteArray m_buffer;
};

/// Sends a message on a blocking socket, and waits for the one that answers it. It belongs on a worker.
Result<Message> askBlocking(int socket, const Message &question);
/// The other side of that. Returns when the socket closes.
void answerBlocking(int socket, qint64 largestMessage, const std::function<Result<Message>(const Message &)> &answer);

/// {"kind": "bad_input", "message": "..."}
QJsonObject errorToJson(const Error &error);
Error errorFromJson(const QJsonObject &json);

} // namespace glovebox
