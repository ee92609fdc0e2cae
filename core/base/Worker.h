#pragma once

#include "base/Async.h"

#include <functional>
#include <memory>
#include <optional>
#include <type_traits>

class QThreadPool;

namespace glovebox {

/// A queue of blocking work off the event loop. With one thread, jobs run in the order given.
/// The destructor waits for the jobs that remain.
class Worker {
public:
    explicit Worker(int threads = 1);
    ~Worker();
    Worker(const Worker &) = delete;
    Worker &operator=(const Worker &) = delete;

    /// `job` runs on the worker's thread; the awaiting coroutine resumes on its own.
    template <typename Job, typename T = std::invoke_result_t<Job &>>
    Task<T> run(Job job)
    {
        if constexpr (std::is_void_v<T>) {
            co_await runAndReturn(std::ref(job));
        } else {
            std::optional<T> result;
            co_await runAndReturn([&] { result.emplace(job()); });
            co_return std::move(*result);
        }
    }

private:
    Task<> runAndReturn(std::function<void()> job);

    std::unique_ptr<QThreadPool> m_pool;
};

/// For a job that need not wait for any other.
template <typename Job, typename T = std::invoke_result_t<Job &>>
Task<T> runBlocking(Job job)
{
    Worker worker;
    co_return co_await worker.run(std::move(job));
}

} // namespace glovebox
