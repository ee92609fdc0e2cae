#include "base/Async.h"

#include <QDeadlineTimer>
#include <QTimer>

#include <algorithm>
#include <limits>
#include <vector>

namespace glovebox {

struct Notifier::Waiters {
    std::vector<QTimer *> timers;
};

/// Suspends a coroutine until its timer fires, which a notification from either source brings forward to now.
struct Notifier::Wakeup {
    std::shared_ptr<Waiters> first;
    std::shared_ptr<Waiters> second;
    QDeadlineTimer deadline;

    bool await_ready() const noexcept { return false; }
    void await_resume() const noexcept {}
    void await_suspend(std::coroutine_handle<> waiter) const
    {
        auto *timer = new QTimer;
        timer->setSingleShot(true);
        timer->setTimerType(Qt::PreciseTimer);
        first->timers.push_back(timer);
        second->timers.push_back(timer);
        QObject::connect(timer, &QTimer::timeout, timer, [this, timer, waiter] {
            std::erase(first->timers, timer);
            std::erase(second->timers, timer);
            timer->deleteLater();
            waiter.resume();
        });
        if (!deadline.isForever())
            timer->start(static_cast<int>(std::min<qint64>(deadline.remainingTime(), std::numeric_limits<int>::max())));
    }
};

Notifier::Notifier() : m_waiters(std::make_shared<Waiters>()) {}

void Notifier::notify() const
{
    for (QTimer *timer : std::exchange(m_waiters->timers, {}))
        timer->start(0);
}

Task<bool> Notifier::waitUntil(std::function<bool()> condition, Milliseconds timeout) const
{
    return waitUntil(std::move(condition), timeout, CancelToken());
}

Task<bool> Notifier::waitUntil(std::function<bool()> condition, Milliseconds timeout, CancelToken cancel) const
{
    const auto waiters = m_waiters;
    const QDeadlineTimer deadline = timeout == noTimeout
                                        ? QDeadlineTimer(QDeadlineTimer::Forever)
                                        : QDeadlineTimer(std::max(timeout, 0ms).count(), Qt::PreciseTimer);
    while (!condition()) {
        if (cancel.isCancelled() || deadline.hasExpired())
            co_return false;
        co_await Wakeup{waiters, cancel.m_notifier.m_waiters, deadline};
    }
    co_return true;
}

void CancelToken::cancel() const
{
    *m_cancelled = true;
    m_notifier.notify();
}

Task<bool> sleepFor(Milliseconds duration, CancelToken cancel)
{
    co_await Notifier().waitUntil([] { return false; }, duration, cancel);
    co_return !cancel.isCancelled();
}

} // namespace glovebox
