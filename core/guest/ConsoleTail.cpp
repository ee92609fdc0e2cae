#include "guest/ConsoleTail.h"

#include "base/Units.h"

namespace glovebox {

ConsoleTail::ConsoleTail(std::unique_ptr<QLocalSocket> socket) : m_socket(std::move(socket))
{
    m_socket->setReadBufferSize(64 * KiB);
    QObject::connect(m_socket.get(), &QLocalSocket::readyRead, m_socket.get(),
                     [this] { m_tail = (m_tail + m_socket->readAll()).right(2 * KiB); });
}

QString ConsoleTail::text() const
{
    return visibleText(QString::fromUtf8(m_tail).remove('\r').trimmed(), LineBreaks::Keep);
}

} // namespace glovebox
