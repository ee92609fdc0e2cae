#include "StreamTunnel.h"

#include "base/Units.h"

#include <QLocalSocket>
#include <QTcpSocket>

namespace glovebox {

namespace {

constexpr qint64 largestTunnelPiece = 256 * KiB;
constexpr qsizetype maxTunnelStreams = 256;

} // namespace

StreamTunnel::StreamTunnel(std::unique_ptr<QLocalSocket> link, Dial dial)
    : m_channel(std::move(link), 2 * largestTunnelPiece), m_dial(std::move(dial))
{
    connect(&m_channel, &MessageChannel::received, this, &StreamTunnel::receive);
    connect(&m_channel, &MessageChannel::closed, this, &StreamTunnel::dropAll);
}

StreamTunnel::~StreamTunnel()
{
    dropAll();
}

void StreamTunnel::carry(QTcpSocket *socket)
{
    if (!m_channel.isOpen() || m_sockets.size() >= maxTunnelStreams) {
        socket->deleteLater();
        return;
    }
    m_channel.send({{{"stream", ++m_lastStream}, {"open", true}}});
    attach(m_lastStream, socket);
}

void StreamTunnel::attach(qint64 stream, QTcpSocket *socket)
{
    m_sockets[stream] = socket;
    socket->setParent(this);
    socket->setReadBufferSize(largestTunnelPiece);
    connect(socket, &QTcpSocket::readyRead, this, [this, stream] { forward(stream); });
    connect(socket, &QTcpSocket::stateChanged, this, [this, stream](QAbstractSocket::SocketState state) {
        if (state == QAbstractSocket::UnconnectedState)
            release(stream);
    });
}

void StreamTunnel::forward(qint64 stream)
{
    QTcpSocket *socket = m_sockets.value(stream);
    if (!socket || socket->bytesAvailable() == 0 || !m_channel.isOpen())
        return;
    if (m_channel.backlog() > MiB)
        whenDone(m_channel.drained(), socket, [this, stream](bool) { forward(stream); });
    else
        m_channel.send({{{"stream", stream}}, socket->readAll()});
}

void StreamTunnel::release(qint64 stream)
{
    QTcpSocket *socket = m_sockets.take(stream);
    m_channel.send(
        {{{"stream", stream}, {"close", true}}, socket->bytesAvailable() > 0 ? socket->readAll() : QByteArray()});
    socket->disconnect(this);
    socket->deleteLater();
}

void StreamTunnel::receive(const Message &untrusted)
{
    constexpr qint64 maxUnread = 256 * MiB;
    const qint64 stream = untrusted.json["stream"].toInteger();
    if (untrusted.json["open"].toBool() && m_dial && !m_sockets.contains(stream)) {
        attach(stream, new QTcpSocket);
        m_dial(*m_sockets.value(stream));
    }
    QTcpSocket *socket = m_sockets.value(stream);
    if (!socket)
        return;
    qint64 unread = 0;
    for (const QTcpSocket *one : std::as_const(m_sockets))
        unread += one->bytesToWrite();
    if (unread > maxUnread) {
        socket->abort();
        return;
    }
    socket->write(untrusted.blob);
    if (untrusted.json["close"].toBool())
        socket->disconnectFromHost();
}

void StreamTunnel::dropAll()
{
    for (QTcpSocket *socket : std::exchange(m_sockets, {})) {
        socket->disconnect(this);
        socket->abort();
        socket->deleteLater();
    }
}

} // namespace glovebox
