#pragma once

#include "base/Async.h"

namespace glovebox {

/// Bounds the memory that one guest's bodies take. What does not fit waits its turn.
class BufferBudget {
public:
    explicit BufferBudget(qint64 bytes) : m_free(bytes) {}

    /// False if `cancel` came first. A body is reserved whole, so that no two wait for each other.
    Task<bool> reserve(qint64 bytes, CancelToken cancel)
    {
        const bool fits = co_await m_released.waitUntil([this, bytes] { return bytes <= m_free; }, noTimeout, cancel);
        m_free -= fits ? bytes : 0;
        co_return fits;
    }

    bool tryReserve(qint64 bytes)
    {
        const bool fits = bytes <= m_free;
        m_free -= fits ? bytes : 0;
        return fits;
    }

    void release(qint64 bytes)
    {
        m_free += bytes;
        m_released.notify();
    }

private:
    qint64 m_free;
    Notifier m_released;
};

} // namespace glovebox
