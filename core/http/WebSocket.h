#pragma once

#include "http/HttpHead.h"
#include "http/Stream.h"

#include <memory>

namespace glovebox {

/// One end of an open WebSocket (RFC 6455), without extensions. It outlives its tasks.
class WebSocket {
public:
    enum class Role { Client, Server };

    WebSocket(std::shared_ptr<Stream> stream, Role role, qint64 largestMessage)
        : m_stream(std::move(stream)), m_role(role), m_largestMessage(largestMessage)
    {
    }

    /// The reply that accepts a client's request.
    static Result<HttpHead> accept(const HttpHead &untrustedRequest);

    /// The next message, for one reader at a time. It answers pings. NotFound once the peer has closed.
    Task<Result<QByteArray>> receive();
    /// As text. Messages leave in the order of the calls.
    Task<Result<>> send(const QByteArray &message);
    /// With a reason, which is cut to fit, the peer is told that a policy has closed it.
    Task<Result<>> close(const QString &reason);

private:
    enum Opcode : quint8 { Continuation = 0, Text = 1, Binary = 2, Close = 8, Ping = 9, Pong = 10 };
    struct Frame {
        quint8 opcode = Continuation;
        bool isFinal = false;
        QByteArray payload;
    };

    Task<Result<Frame>> readFrame(qint64 room);
    Task<Result<QByteArray>> readExactly(qint64 size);
    Task<Result<>> sendFrame(Opcode opcode, const QByteArray &payload);

    std::shared_ptr<Stream> m_stream;
    Role m_role;
    qint64 m_largestMessage;
    QByteArray m_received;
};

} // namespace glovebox
