#include "Desktop.h"

#include "Activity.h"
#include "accessibility/Windows.h"

#include <set>
#include <thread>

#include <fcntl.h>
#include <termios.h>
#include <xcb/xinput.h>

namespace glovebox::helper {

namespace {

/// A browser that is starting on an emulated CPU, on a busy host, can be silent for most of a minute.
constexpr auto longestClientWait = 90s;

/// The devices that the X configuration declares, which leaves out XTEST's.
std::set<xcb_input_device_id_t> hardwareDevices(const XConnection &x)
{
    std::set<xcb_input_device_id_t> devices;
    const auto reply = x.ask(xcb_input_xi_query_device, xcb_input_xi_query_device_reply, XCB_INPUT_DEVICE_ALL);
    for (auto it = xcb_input_xi_query_device_infos_iterator(reply.get()); it.rem; xcb_input_xi_device_info_next(&it)) {
        const std::string_view name(xcb_input_xi_device_info_name(it.data), it.data->name_len);
        if (it.data->enabled && name.starts_with("glovebox-"))
            devices.insert(it.data->deviceid);
    }
    return devices;
}

void selectEvents(const XConnection &x)
{
    const struct {
        xcb_input_event_mask_t header{XCB_INPUT_DEVICE_ALL_MASTER, 1};
        uint32_t mask = XCB_INPUT_XI_EVENT_MASK_RAW_KEY_PRESS | XCB_INPUT_XI_EVENT_MASK_RAW_KEY_RELEASE |
                        XCB_INPUT_XI_EVENT_MASK_RAW_BUTTON_PRESS | XCB_INPUT_XI_EVENT_MASK_RAW_BUTTON_RELEASE;
    } rawEvents;
    xcb_input_xi_select_events(x.get(), x.root(), 1, &rawEvents.header);
    const uint32_t answersToPings = XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY;
    xcb_change_window_attributes(x.get(), x.root(), XCB_CW_EVENT_MASK, &answersToPings);
    x.roundTrip();
}

/// The shell's line editor takes the terminal out of canonical mode when it shows the prompt.
bool firstTerminalIsAtPrompt()
{
    const Fd terminal(open("/dev/pts/0", O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
    termios modes{};
    return tcgetattr(terminal.get(), &modes) == 0 && !(modes.c_lflag & ICANON);
}

} // namespace

Desktop::Desktop()
{
    std::thread([this] {
        for (;; std::this_thread::sleep_for(100ms)) {
            try {
                watch(std::make_shared<const XConnection>());
            } catch (const Problem &problem) {
                logLine(problem.what());
            }
            const std::lock_guard lock(m_mutex);
            m_connection.reset();
        }
    }).detach();
}

void Desktop::watch(const std::shared_ptr<const XConnection> &x)
{
    // From version 2.1, raw events arrive during grabs too.
    x->ask(xcb_input_xi_query_version, xcb_input_xi_query_version_reply, 2, 2);
    const auto devices = hardwareDevices(*x);
    if (devices.size() < 2)
        logLine("The X server lacks its keyboard or its pointer.");
    const xcb_atom_t pingAtom = x->atom("_NET_WM_PING");
    selectEvents(*x);
    std::unique_lock lock(m_mutex);
    m_connection = x;
    for (;;) {
        lock.unlock();
        m_changed.notify_all();
        const XOwned<xcb_generic_event_t> event(xcb_wait_for_event(x->get()));
        if (!event)
            return;
        lock.lock();
        if (event->response_type == XCB_GE_GENERIC) {
            // Raw key and button events have one layout.
            const auto *raw = reinterpret_cast<const xcb_input_raw_key_press_event_t *>(event.get());
            const bool isRepeat =
                raw->event_type == XCB_INPUT_RAW_KEY_PRESS && (raw->flags & XCB_INPUT_KEY_EVENT_FLAGS_KEY_REPEAT);
            m_events += devices.contains(raw->sourceid) && !isRepeat ? 1 : 0;
        } else if ((event->response_type & 0x7f) == XCB_CLIENT_MESSAGE) {
            const uint32_t *data = reinterpret_cast<const xcb_client_message_event_t *>(event.get())->data.data32;
            if (data[0] == pingAtom && data[1] == m_lastPing)
                m_lastPong = data[1];
        }
    }
}

std::shared_ptr<const XConnection> Desktop::connection()
{
    std::unique_lock lock(m_mutex);
    if (!m_changed.wait_for(lock, 20s, [this] { return m_connection != nullptr; }))
        throw Problem("The guest's X server is not running.");
    return m_connection;
}

Reply Desktop::ready(const Request &request)
{
    const auto isConnected = [this] {
        const std::lock_guard lock(m_mutex);
        return m_connection != nullptr;
    };
    while (!isConnected())
        request.pause(50ms);
    if (!m_wasReady) {
        const auto x = connection();
        // A template may run something else in the terminal, and after a restart the terminal may be long closed.
        // A guest that is still busy is only slow, and must not be saved as a start that has no terminal.
        const auto start = Clock::now();
        const auto isWorthWaiting = [&] {
            return Clock::now() < start + 45s || (Clock::now() < start + 180s && !waitUntilIdle(request, 200ms));
        };
        while (!(firstTerminalIsAtPrompt() && x->activeWindow()) && isWorthWaiting())
            request.pause(40ms);
        waitUntilIdle(request, 3s);
        if (!m_wasReady.exchange(true))
            logLine("The desktop is ready.");
    }
    return {{{"protocol", 1}}};
}

Reply Desktop::sync(const Request &request)
{
    const auto wanted = request.optional<long long>("events").value_or(0);
    const auto x = connection();
    std::unique_lock lock(m_mutex);
    m_changed.wait_for(lock, request.timeout(5s), [&] { return m_events >= wanted; });
    const long long events = m_events;
    lock.unlock();
    const auto pointer = x->ask(xcb_query_pointer, xcb_query_pointer_reply, x->root());
    return {{{"events", events},
             {"capsLock", (pointer->mask & XCB_MOD_MASK_LOCK) != 0},
             {"x", pointer->root_x},
             {"y", pointer->root_y}}};
}

Reply Desktop::focus(const Request &)
{
    const auto x = connection();
    const xcb_window_t window = x->activeWindow();
    return {{{"window", window}, {"title", titleOf(*x, window)}}};
}

bool Desktop::waitUntilConsumed(const Request &request, xcb_window_t window)
{
    const auto x = connection();
    const std::vector<uint32_t> protocols = x->property(window, "WM_PROTOCOLS");
    if (std::ranges::count(protocols, x->atom("_NET_WM_PING")) > 0)
        return ping(request, *x, window);
    // By now the server has written the events out, so a program that sleeps has read them all.
    if (const std::vector<uint32_t> pid = x->property(window, "_NET_WM_PID"); !pid.empty())
        return waitUntilAsleep(request, static_cast<pid_t>(pid.front()), longestClientWait);
    // Nothing is known of the program, and a guest may be busy with something else for ever.
    waitUntilIdle(request, 2s);
    return true;
}

bool Desktop::ping(const Request &request, const XConnection &x, xcb_window_t window)
{
    std::unique_lock lock(m_mutex);
    const uint32_t number = ++m_lastPing;
    lock.unlock();
    xcb_client_message_event_t message{.response_type = XCB_CLIENT_MESSAGE,
                                       .format = 32,
                                       .window = window,
                                       .type = x.atom("WM_PROTOCOLS"),
                                       .data = {.data32 = {x.atom("_NET_WM_PING"), number, window}}};
    xcb_send_event(x.get(), false, window, XCB_EVENT_MASK_NO_EVENT, reinterpret_cast<const char *>(&message));
    for (const auto deadline = Clock::now() + longestClientWait; Clock::now() < deadline; request.pause(0ms)) {
        if (!x.tryAsk(xcb_get_window_attributes, xcb_get_window_attributes_reply, window))
            return true;
        std::unique_lock waiting(m_mutex);
        if (m_changed.wait_for(waiting, 250ms, [&] { return m_lastPong == number; }))
            return true;
    }
    return false;
}

} // namespace glovebox::helper
