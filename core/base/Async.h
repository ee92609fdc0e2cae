#pragma once

#include "base/Task.h"

#include <QObject>
#include <QPointer>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

namespace glovebox {

using namespace std::chrono_literals;
using Milliseconds = std::chrono::milliseconds;
inline constexpr Milliseconds noTimeout = Milliseconds::max();

class CancelToken;

/// A condition variable for coroutines on one thread. Copies share their waiters.
/// Waiters resume from the event loop, never inside notify().
class Notifier {
public:
    Notifier();

    void notify() const;

    /// Checks `condition` now and after each notify(). False if the time ran out or the token was cancelled first.
    Task<bool> waitUntil(std::function<bool()> condition, Milliseconds timeout = noTimeout) const;
    Task<bool> waitUntil(std::function<bool()> condition, Milliseconds timeout, CancelToken cancel) const;

private:
    struct Waiters;
    struct Wakeup;
    std::shared_ptr<Waiters> m_waiters;
};

/// Asks running work to stop. Copies share their state.
class CancelToken {
public:
    void cancel() const;
    bool isCancelled() const { return *m_cancelled; }

private:
    friend class Notifier;
    std::shared_ptr<bool> m_cancelled = std::make_shared<bool>(false);
    Notifier m_notifier;
};

/// False if cancelled before the time was up.
Task<bool> sleepFor(Milliseconds duration, CancelToken cancel = {});

/// A value that arrives once. Copies share it, and any number of coroutines can wait for it.
template <typename T>
class Completion {
public:
    /// The first value wins.
    void complete(T value) const
    {
        if (isDone())
            return;
        m_value->emplace(std::move(value));
        m_notifier.notify();
    }

    bool isDone() const { return m_value->has_value(); }

    Task<T> wait() const { co_return std::move(*co_await waitFor(noTimeout)); }

    /// Empty if the time ran out or the token was cancelled first.
    Task<std::optional<T>> waitFor(Milliseconds timeout, CancelToken cancel = {}) const
    {
        const auto value = m_value;
        co_await m_notifier.waitUntil([value] { return value->has_value(); }, timeout, std::move(cancel));
        co_return *value;
    }

private:
    std::shared_ptr<std::optional<T>> m_value = std::make_shared<std::optional<T>>();
    Notifier m_notifier;
};

namespace detail {

template <typename T, typename Handler>
Task<> deliver(Task<T> task, QPointer<QObject> context, Handler handler)
{
    T result = co_await task;
    if (context)
        handler(std::move(result));
}

} // namespace detail

/// Hands a task's result to `handler`, unless `context` is gone by then.
template <typename T, typename Handler>
void whenDone(Task<T> task, QObject *context, Handler handler)
{
    detach(detail::deliver(std::move(task), context, std::move(handler)));
}

} // namespace glovebox
