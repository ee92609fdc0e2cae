#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace glovebox {

namespace detail {

/// The coroutine's own body must never address a part of the value. Clang 19 may compute such an address before the
/// frame exists, and then stores to the stack instead of the frame (LLVM issue 57861). Hence no inlining.
template <typename T>
struct TaskValue {
    std::optional<T> value;
    [[gnu::noinline]] TaskValue() noexcept = default;
    [[gnu::noinline]] ~TaskValue() = default;
    [[gnu::noinline]] void return_value(T result) { value.emplace(std::move(result)); }
    T take() { return std::move(*value); }
};

template <>
struct TaskValue<void> {
    void return_void() {}
    void take() {}
};

} // namespace detail

/// A coroutine on the calling thread's event loop. It starts at once and always runs to its end, so it takes its
/// arguments by value, and a member coroutine keeps its object alive or checks that it still is.
///
/// This stands in for QCoro::Task, whose version in Debian 12 moves from any variable named in a co_return.
template <typename T = void>
class [[nodiscard]] Task {
public:
    struct promise_type : detail::TaskValue<T> {
        std::coroutine_handle<> waiter = std::noop_coroutine();
        bool detached = false;

        struct Finish {
            bool destroyFrame;
            bool await_ready() const noexcept { return destroyFrame; }
            std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) const noexcept
            {
                return self.promise().waiter;
            }
            void await_resume() const noexcept {}
        };

        Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
        std::suspend_never initial_suspend() const noexcept { return {}; }
        Finish final_suspend() const noexcept { return {detached}; }
        [[noreturn]] void unhandled_exception() const noexcept { std::terminate(); }
    };

    Task(Task &&other) noexcept : m_handle(std::exchange(other.m_handle, {})) {}
    Task &operator=(Task &&) = delete;
    ~Task()
    {
        if (m_handle && m_handle.done())
            m_handle.destroy();
        else if (m_handle)
            m_handle.promise().detached = true;
    }

    bool await_ready() const noexcept { return m_handle.done(); }
    void await_suspend(std::coroutine_handle<> waiter) noexcept { m_handle.promise().waiter = waiter; }
    T await_resume() { return m_handle.promise().take(); }

private:
    explicit Task(std::coroutine_handle<promise_type> handle) : m_handle(handle) {}

    std::coroutine_handle<promise_type> m_handle;
};

/// Lets a task run on with nobody waiting for it.
template <typename T>
void detach(Task<T> && /*task*/)
{
}

} // namespace glovebox
