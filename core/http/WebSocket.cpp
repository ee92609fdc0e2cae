#include "http/WebSocket.h"

#include "base/Units.h"

#include <QCryptographicHash>
#include <QtEndian>

namespace glovebox {

namespace {

constexpr quint8 finalBit = 0x80;
constexpr quint8 reservedBits = 0x70;
constexpr quint8 maskBit = 0x80;
constexpr qsizetype maskSize = 4;
constexpr qint64 largestShortPayload = 125;
constexpr quint8 lengthIn16Bits = 126;
constexpr quint8 lengthIn64Bits = 127;

template <typename Number>
QByteArray inNetworkOrder(Number number)
{
    QByteArray bytes(sizeof number, '\0');
    qToBigEndian(number, bytes.data());
    return bytes;
}

} // namespace

Result<HttpHead> WebSocket::accept(const HttpHead &untrustedRequest)
{
    constexpr qsizetype nonceSize = 16;
    const QByteArray key = untrustedRequest.value("Sec-WebSocket-Key");
    if (untrustedRequest.value("Sec-WebSocket-Version") != "13" || QByteArray::fromBase64(key).size() != nonceSize)
        return badInput("A WebSocket needs Sec-WebSocket-Version 13 and a Sec-WebSocket-Key.");
    const QByteArray proof =
        QCryptographicHash::hash(key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11", QCryptographicHash::Sha1).toBase64();
    return HttpHead{.status = 101,
                    .reason = "Switching Protocols",
                    .headers = {{"Upgrade", "websocket"}, {"Connection", "Upgrade"}, {"Sec-WebSocket-Accept", proof}}};
}

Task<Result<QByteArray>> WebSocket::receive()
{
    QByteArray message;
    bool hasBegun = false;
    while (true) {
        GB_CO_LET(const Frame frame, co_await readFrame(m_largestMessage - message.size()));
        if (frame.opcode == Close)
            co_return failure(ErrorKind::NotFound, "The WebSocket was closed.");
        if (frame.opcode == Ping)
            GB_CO_TRY(co_await sendFrame(Pong, frame.payload));
        if (frame.opcode == Ping || frame.opcode == Pong)
            continue;
        if (frame.opcode > Binary || std::exchange(hasBegun, true) != (frame.opcode == Continuation))
            co_return badInput("A WebSocket frame is out of place.");
        message += frame.payload;
        if (frame.isFinal)
            co_return message;
    }
}

Task<Result<>> WebSocket::send(const QByteArray &message)
{
    return sendFrame(Text, message);
}

Task<Result<>> WebSocket::close(const QString &reason)
{
    constexpr quint16 normal = 1000;
    constexpr quint16 byPolicy = 1008;
    const QByteArray code = inNetworkOrder(reason.isEmpty() ? normal : byPolicy);
    QString shown = reason.left(largestShortPayload);
    while (code.size() + shown.toUtf8().size() > largestShortPayload)
        shown.chop(1);
    return sendFrame(Close, code + shown.toUtf8());
}

Task<Result<WebSocket::Frame>> WebSocket::readFrame(qint64 room)
{
    GB_CO_LET(const QByteArray start, co_await readExactly(2));
    const auto first = static_cast<quint8>(start[0]);
    const auto second = static_cast<quint8>(start[1]);
    Frame frame{static_cast<quint8>(first & 0x0f), (first & finalBit) != 0};
    const bool isMasked = (second & maskBit) != 0;
    quint64 length = second & 0x7f;
    const bool isControl = frame.opcode >= Close;
    if ((first & reservedBits) != 0 || isMasked != (m_role == Role::Server) ||
        (isControl && (!frame.isFinal || length > largestShortPayload)))
        co_return badInput("A WebSocket frame is malformed.");
    if (length >= lengthIn16Bits) {
        GB_CO_LET(const QByteArray digits, co_await readExactly(length == lengthIn16Bits ? 2 : 8));
        length = qFromBigEndian<quint64>(digits.rightJustified(8, '\0').constData());
    }
    if (!isControl && length > static_cast<quint64>(room))
        co_return badInput("A message is over the limit of %1.", describeSize(m_largestMessage));
    GB_CO_LET(const QByteArray mask, co_await readExactly(isMasked ? maskSize : 0));
    GB_CO_LET(frame.payload, co_await readExactly(static_cast<qint64>(length)));
    if (isMasked) {
        for (qsizetype index = 0; char &byte : frame.payload)
            byte = static_cast<char>(byte ^ mask.constData()[index++ % maskSize]);
    }
    co_return frame;
}

Task<Result<QByteArray>> WebSocket::readExactly(qint64 size)
{
    while (m_received.size() < size) {
        GB_CO_LET(const QByteArray bytes, co_await m_stream->read());
        if (bytes.isEmpty())
            co_return failure(ErrorKind::NotFound, "The connection ended.");
        m_received += bytes;
    }
    const QByteArray wanted = m_received.first(size);
    m_received.remove(0, size);
    if (m_received.isEmpty())
        m_received.clear();
    co_return wanted;
}

Task<Result<>> WebSocket::sendFrame(Opcode opcode, const QByteArray &payload)
{
    const quint8 masked = m_role == Role::Client ? maskBit : 0;
    QByteArray head(1, static_cast<char>(finalBit | opcode));
    if (payload.size() <= largestShortPayload)
        head += static_cast<char>(masked | payload.size());
    else if (payload.size() <= std::numeric_limits<quint16>::max())
        head += static_cast<char>(masked | lengthIn16Bits) + inNetworkOrder(static_cast<quint16>(payload.size()));
    else
        head += static_cast<char>(masked | lengthIn64Bits) + inNetworkOrder(static_cast<quint64>(payload.size()));
    // A mask guards proxies against a web page's bytes. There is no proxy on this way, so zeros will do.
    if (masked != 0)
        head.append(maskSize, '\0');
    return m_stream->write(head + payload);
}

} // namespace glovebox
