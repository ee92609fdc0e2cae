#pragma once

#include "http/Stream.h"
#include "policy/Host.h"

#include <QSocketNotifier>

namespace glovebox {

/// A stream socket. Unlike Qt's it can be half closed, and it holds no more than one write.
/// Once `cancel` is cancelled, not another byte passes.
class Socket : public Stream {
public:
    /// Told of the bytes that were read or written, as they pass.
    using Meter = std::function<void(qint64 read, qint64 written)>;

    Socket(int descriptor, CancelToken cancel, Meter meter = {});
    ~Socket() override;

    /// `address` has an address for its host, not a name.
    static Task<Result<std::shared_ptr<Socket>>> connectTo(Endpoint address, Milliseconds timeout, CancelToken cancel);

    Task<Result<>> write(QByteArray bytes) override;
    Task<> finishWriting() override;
    /// Makes the reads and writes that wait fail or end.
    void abort() const;

    int descriptor() const { return m_descriptor; }
    /// Whether bytes or the end have arrived.
    bool hasInput() const;
    /// It sends no more, and may still read.
    bool hasPeerFinished() const;
    bool hasPeerClosed() const;
    qint64 bytesRead() const { return m_bytesRead; }
    qint64 bytesWritten() const { return m_bytesWritten; }

protected:
    Task<Result<QByteArray>> receive(Milliseconds timeout) override;

private:
    Task<Result<>> waitFor(QSocketNotifier *readiness, Milliseconds timeout);

    int m_descriptor;
    CancelToken m_cancel;
    Meter m_meter;
    QSocketNotifier m_readable;
    QSocketNotifier m_writable;
    Notifier m_changed;
    QByteArray m_outgoing;
    int m_readsWithoutWaiting = 0;
    qint64 m_bytesRead = 0;
    qint64 m_bytesWritten = 0;
};

/// Copies both ways until both have ended, or either fails, which cancels `cancel`.
Task<> splice(std::shared_ptr<Stream> first, std::shared_ptr<Stream> second, CancelToken cancel);

} // namespace glovebox
