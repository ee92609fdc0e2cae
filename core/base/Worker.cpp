#include "base/Worker.h"

#include <QAbstractEventDispatcher>
#include <QThreadPool>

namespace glovebox {

namespace {

struct JobOnPool {
    QThreadPool *pool;
    const std::function<void()> *job;

    bool await_ready() const noexcept { return false; }
    void await_resume() const noexcept {}
    void await_suspend(std::coroutine_handle<> waiter) const
    {
        pool->start([work = job, home = QAbstractEventDispatcher::instance(), waiter] {
            (*work)();
            QMetaObject::invokeMethod(home, [waiter] { waiter.resume(); }, Qt::QueuedConnection);
        });
    }
};

} // namespace

Worker::Worker(int threads) : m_pool(std::make_unique<QThreadPool>())
{
    m_pool->setMaxThreadCount(threads);
}

Worker::~Worker() = default;

Task<> Worker::runAndReturn(std::function<void()> job)
{
    co_await JobOnPool{m_pool.get(), &job};
}

} // namespace glovebox
