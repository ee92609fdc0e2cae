#pragma once

#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include <xcb/xcb.h>

namespace glovebox::helper {

struct FreeMemory {
    void operator()(void *memory) const { std::free(memory); }
};

template <typename T>
using XOwned = std::unique_ptr<T, FreeMemory>;

/// A connection to the guest's X server. Any thread may use it.
class XConnection {
public:
    /// Waits until there is a server.
    XConnection();
    ~XConnection() { xcb_disconnect(m_connection); }
    XConnection(const XConnection &) = delete;
    XConnection &operator=(const XConnection &) = delete;

    xcb_connection_t *get() const { return m_connection; }
    xcb_window_t root() const { return m_root; }

    /// Sends a request and waits for its reply, which is null if the server refused.
    template <typename Send, typename Receive, typename... Arguments>
    auto tryAsk(Send send, Receive receive, Arguments... arguments) const
    {
        auto *reply = receive(m_connection, send(m_connection, arguments...), nullptr);
        return XOwned<std::remove_pointer_t<decltype(reply)>>(reply);
    }

    /// The same, but throws instead of returning null.
    template <typename... Arguments>
    auto ask(Arguments... arguments) const
    {
        auto reply = tryAsk(arguments...);
        if (!reply)
            throwUnanswered();
        return reply;
    }

    /// Returns once the server has handled all that was sent.
    void roundTrip() const;
    xcb_atom_t atom(std::string_view name) const;
    /// A property of 32-bit items; empty if the window or the property is missing.
    std::vector<uint32_t> property(xcb_window_t window, std::string_view name) const;
    /// The top-level window with the focus, or 0.
    xcb_window_t activeWindow() const;
    void setAutorepeat(bool on) const;

private:
    [[noreturn]] static void throwUnanswered();

    xcb_connection_t *m_connection = nullptr;
    xcb_window_t m_root = 0;
    mutable std::mutex m_mutex;
    mutable std::map<std::string, xcb_atom_t> m_atoms;
};

} // namespace glovebox::helper
