#include "http/Socket.h"

#include "base/Units.h"

#include <QScopeGuard>

#include <array>
#include <cerrno>

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace glovebox {

namespace {

Failure connectionCut()
{
    return failure(ErrorKind::Cancelled, "The connection was cut.");
}

bool isSignalled(int descriptor, short events)
{
    pollfd entry{descriptor, events};
    return poll(&entry, 1, 0) > 0;
}

Result<QByteArray> receiveNow(int descriptor)
{
    std::array<char, 128 * KiB> buffer; // Left as it is: clearing it would cost more than the read.
    const ssize_t count = recv(descriptor, buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (count >= 0)
        return QByteArray(buffer.data(), count);
    return errno == EAGAIN ? failure(ErrorKind::TimedOut, {}) : systemFailure("The connection broke");
}

Task<> copyAll(std::shared_ptr<Stream> from, std::shared_ptr<Stream> to, CancelToken cancel)
{
    while (true) {
        const auto bytes = co_await from->read();
        if (bytes && bytes->isEmpty())
            co_return co_await to->finishWriting();
        if (!bytes || !co_await to->write(*bytes))
            co_return cancel.cancel();
    }
}

} // namespace

Socket::Socket(int descriptor, CancelToken cancel, Meter meter)
    : m_descriptor(descriptor),
      m_cancel(std::move(cancel)),
      m_meter(std::move(meter)),
      m_readable(descriptor, QSocketNotifier::Read),
      m_writable(descriptor, QSocketNotifier::Write)
{
    for (QSocketNotifier *readiness : {&m_readable, &m_writable}) {
        readiness->setEnabled(false);
        QObject::connect(readiness, &QSocketNotifier::activated, readiness, [this, readiness] {
            readiness->setEnabled(false);
            m_changed.notify();
        });
    }
}

Socket::~Socket()
{
    m_readable.setEnabled(false);
    m_writable.setEnabled(false);
    close(m_descriptor);
}

Task<Result<std::shared_ptr<Socket>>> Socket::connectTo(Endpoint address, Milliseconds timeout, CancelToken cancel)
{
    if (cancel.isCancelled())
        co_return connectionCut();
    const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo *target = nullptr;
    if (getaddrinfo(qPrintable(address.host), QByteArray::number(address.port).constData(), &hints, &target) != 0)
        co_return failure("%1 is not an address.", inQuotes(address.host));
    const auto release = qScopeGuard([target] { freeaddrinfo(target); });

    const QString what = "Cannot connect to " + address.toString();
    const int descriptor = socket(target->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        co_return systemFailure(what);
    auto connection = std::make_shared<Socket>(descriptor, cancel);
    const int on = 1;
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(descriptor, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    if (connect(descriptor, target->ai_addr, target->ai_addrlen) != 0 && errno != EINPROGRESS)
        co_return systemFailure(what);
    if (const auto ready = co_await connection->waitFor(&connection->m_writable, timeout); !ready)
        co_return within(what, ready.error());
    int cause = 0;
    socklen_t size = sizeof cause;
    getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &cause, &size);
    errno = cause;
    if (cause != 0)
        co_return systemFailure(what);
    co_return connection;
}

Task<Result<>> Socket::waitFor(QSocketNotifier *readiness, Milliseconds timeout)
{
    readiness->setEnabled(true);
    const bool ready = co_await m_changed.waitUntil([readiness] { return !readiness->isEnabled(); }, timeout, m_cancel);
    if (m_cancel.isCancelled())
        co_return connectionCut();
    if (!ready)
        co_return failure(ErrorKind::TimedOut, "Nothing came for %1.", describeDuration(timeout));
    co_return {};
}

Task<Result<QByteArray>> Socket::receive(Milliseconds timeout)
{
    // A peer that always has more must not keep the event loop from everything else.
    constexpr int maxRunLength = 8;
    while (!m_cancel.isCancelled()) {
        if (++m_readsWithoutWaiting <= maxRunLength || timeout == 0ms) {
            auto bytes = receiveNow(m_descriptor);
            m_bytesRead += bytes ? bytes->size() : 0;
            if (m_meter && bytes && !bytes->isEmpty())
                m_meter(bytes->size(), 0);
            if (bytes || bytes.error().kind != ErrorKind::TimedOut)
                co_return bytes;
        }
        m_readsWithoutWaiting = 0;
        GB_CO_TRY(co_await waitFor(&m_readable, timeout));
    }
    co_return connectionCut();
}

Task<Result<>> Socket::write(QByteArray bytes)
{
    // TLS also writes while it reads; one queue keeps the records in order.
    m_outgoing += bytes;
    bytes.clear();
    while (!m_outgoing.isEmpty()) {
        if (m_cancel.isCancelled())
            co_return connectionCut();
        const ssize_t count =
            send(m_descriptor, m_outgoing.constData(), m_outgoing.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count >= 0) {
            m_bytesWritten += count;
            m_outgoing.remove(0, count);
            if (m_meter)
                m_meter(0, count);
        } else if (errno == EAGAIN) {
            GB_CO_TRY(co_await waitFor(&m_writable, noTimeout));
        } else {
            co_return systemFailure("The connection broke");
        }
    }
    m_outgoing.clear();
    co_return {};
}

Task<> Socket::finishWriting()
{
    shutdown(m_descriptor, SHUT_WR);
    co_return;
}

void Socket::abort() const
{
    shutdown(m_descriptor, SHUT_RDWR);
}

bool Socket::hasInput() const
{
    return isSignalled(m_descriptor, POLLIN);
}

bool Socket::hasPeerFinished() const
{
    return isSignalled(m_descriptor, POLLRDHUP);
}

bool Socket::hasPeerClosed() const
{
    return isSignalled(m_descriptor, POLLHUP);
}

Task<> splice(std::shared_ptr<Stream> first, std::shared_ptr<Stream> second, CancelToken cancel)
{
    Task<> outward = copyAll(first, second, cancel);
    co_await copyAll(second, first, cancel);
    co_await outward;
}

} // namespace glovebox
