#pragma once

#include "base/Async.h"
#include "base/Result.h"

#include <QSocketNotifier>

namespace glovebox {

/// Reads standard input without blocking the event loop.
class InputReader {
public:
    InputReader();

    /// Whatever has arrived. Empty at the end of the input, or once the token is cancelled.
    Task<QByteArray> readSome(CancelToken cancel = {});

    /// The next line, without its ending; nothing at the end. A line over `limit` is an error, and is passed over.
    /// One that shows no sign of ending also ends the input.
    Task<Result<std::optional<QByteArray>>> readLine(qint64 limit, CancelToken cancel = {});

    Task<Result<QByteArray>> readAll(qint64 limit);

private:
    QSocketNotifier m_notifier;
    Notifier m_readable;
    QByteArray m_buffer;
    bool m_isEndless = false;
};

} // namespace glovebox
