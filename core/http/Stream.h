#pragma once

#include "base/Async.h"
#include "base/Result.h"

#include <QByteArray>

namespace glovebox {

/// Bytes in both directions. One coroutine may read while another writes; each keeps the stream alive meanwhile.
class Stream {
public:
    Stream() = default;
    Stream(const Stream &) = delete;
    Stream &operator=(const Stream &) = delete;
    virtual ~Stream() = default;

    /// Some bytes, or none at the end.
    Task<Result<QByteArray>> read(Milliseconds timeout = noTimeout)
    {
        if (!m_unread.isEmpty())
            co_return std::exchange(m_unread, {});
        co_return co_await receive(timeout);
    }

    /// The next read() returns these first.
    void unread(const QByteArray &bytes) { m_unread.prepend(bytes); }

    /// Done when the kernel has taken all of it, so a slow reader slows the writer.
    virtual Task<Result<>> write(QByteArray bytes) = 0;
    /// The peer reads the end, and can go on writing.
    virtual Task<> finishWriting() = 0;

protected:
    virtual Task<Result<QByteArray>> receive(Milliseconds timeout) = 0;

private:
    QByteArray m_unread;
};

} // namespace glovebox
