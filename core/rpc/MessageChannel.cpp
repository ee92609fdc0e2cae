#include "rpc/MessageChannel.h"

#include "base/Units.h"

#include <QLocalSocket>
#include <QPointer>

namespace glovebox {

MessageChannel::MessageChannel(std::unique_ptr<QLocalSocket> socket, qint64 largestMessage)
    : m_socket(socket.release()), m_decoder(largestMessage)
{
    // A bounded read gives other sockets their turn during a flood.
    m_socket->setReadBufferSize(256 * KiB);
    m_socket->setParent(nullptr);
    connect(m_socket, &QLocalSocket::readyRead, this, &MessageChannel::readMessages);
    connect(m_socket, &QLocalSocket::bytesWritten, this, [this] { m_progress.notify(); });
    connect(
        m_socket, &QLocalSocket::disconnected, this, [this] { close("The connection was closed."); },
        Qt::QueuedConnection);
}

MessageChannel::~MessageChannel()
{
    m_progress.notify();
    m_socket->disconnect(this);
    m_socket->flush();
    m_socket->abort();
    // The socket may be in the middle of a signal.
    m_socket->deleteLater();
}

void MessageChannel::send(const Message &message)
{
    if (!m_open || m_socket->state() != QLocalSocket::ConnectedState)
        return;
    m_socket->write(encodeMessage(message));
    m_socket->flush();
}

void MessageChannel::catchUp()
{
    if (m_open && m_socket->state() == QLocalSocket::ConnectedState)
        m_socket->waitForReadyRead(0);
}

void MessageChannel::setPaused(bool paused)
{
    if (std::exchange(m_paused, paused) && !paused)
        readMessages();
}

void MessageChannel::close(const QString &reason)
{
    if (!std::exchange(m_open, false))
        return;
    m_socket->flush();
    m_socket->abort();
    m_progress.notify();
    Q_EMIT closed(reason);
}

qint64 MessageChannel::backlog() const
{
    return m_socket->bytesToWrite();
}

Task<bool> MessageChannel::drained(CancelToken cancel)
{
    const QPointer self(this);
    const auto isGone = [self] { return !self || !self->isOpen(); };
    const bool ended =
        co_await m_progress.waitUntil([&] { return isGone() || self->backlog() == 0; }, noTimeout, std::move(cancel));
    co_return ended && !isGone();
}

void MessageChannel::readMessages()
{
    const QPointer self(this);
    if (m_open && !m_paused)
        m_decoder.feed(m_socket->readAll());
    while (self && m_open && !m_paused) {
        const auto message = m_decoder.next();
        if (!message) {
            close(message.error().message);
            return;
        }
        if (!*message)
            return;
        Q_EMIT received(**message);
    }
}

} // namespace glovebox
