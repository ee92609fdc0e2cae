#include "XConnection.h"

#include "System.h"

#include <thread>

#include <unistd.h>

namespace glovebox::helper {

XConnection::XConnection()
{
    for (;; std::this_thread::sleep_for(50ms)) {
        // Without the socket, xcb would go on to try TCP.
        if (access("/tmp/.X11-unix/X0", F_OK) != 0)
            continue;
        m_connection = xcb_connect("unix/:0", nullptr);
        if (!xcb_connection_has_error(m_connection))
            break;
        xcb_disconnect(m_connection);
    }
    m_root = xcb_setup_roots_iterator(xcb_get_setup(m_connection)).data->root;
}

void XConnection::roundTrip() const
{
    ask(xcb_get_input_focus, xcb_get_input_focus_reply);
}

xcb_atom_t XConnection::atom(std::string_view name) const
{
    const std::lock_guard lock(m_mutex);
    xcb_atom_t &known = m_atoms[std::string(name)];
    if (known == XCB_ATOM_NONE)
        known =
            ask(xcb_intern_atom, xcb_intern_atom_reply, false, static_cast<uint16_t>(name.size()), name.data())->atom;
    return known;
}

std::vector<uint32_t> XConnection::property(xcb_window_t window, std::string_view name) const
{
    const auto reply = tryAsk(xcb_get_property, xcb_get_property_reply, false, window, atom(name), XCB_ATOM_ANY, 0, 64);
    if (!reply || reply->format != 32)
        return {};
    const auto *items = static_cast<const uint32_t *>(xcb_get_property_value(reply.get()));
    return {items, items + reply->value_len};
}

xcb_window_t XConnection::activeWindow() const
{
    const std::vector<uint32_t> windows = property(m_root, "_NET_ACTIVE_WINDOW");
    return windows.empty() ? 0 : windows.front();
}

void XConnection::setAutorepeat(bool on) const
{
    const uint32_t mode = on ? XCB_AUTO_REPEAT_MODE_ON : XCB_AUTO_REPEAT_MODE_OFF;
    xcb_change_keyboard_control(m_connection, XCB_KB_AUTO_REPEAT_MODE, &mode);
    roundTrip();
}

void XConnection::throwUnanswered()
{
    throw Problem("The guest's X server did not answer.");
}

} // namespace glovebox::helper
