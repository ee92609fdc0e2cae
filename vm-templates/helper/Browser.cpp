#include "Browser.h"

#include "Activity.h"
#include "StartPages.h"

#include <unistd.h>

namespace glovebox::helper {

namespace {

void activate(const XConnection &x, xcb_window_t window)
{
    constexpr uint32_t onTheUsersBehalf = 2;
    const xcb_client_message_event_t message{.response_type = XCB_CLIENT_MESSAGE,
                                             .format = 32,
                                             .window = window,
                                             .type = x.atom("_NET_ACTIVE_WINDOW"),
                                             .data = {.data32 = {onTheUsersBehalf}}};
    xcb_send_event(x.get(), false, x.root(), XCB_EVENT_MASK_SUBSTRUCTURE_REDIRECT,
                   reinterpret_cast<const char *>(&message));
    x.roundTrip();
}

/// The processor time that programs have had, in hundredths of a second.
long long busyTicks()
{
    return numberAfter(fileContent("/proc/stat"), "cpu  ");
}

} // namespace

Reply Browser::focus(const Request &request)
{
    requireBrowser();
    const bool isStarting = browserWindow(*m_desktop->connection()) == 0;
    if (isStarting && Child({{"pgrep", "-x", program()}, m_environment}).wait() != 0)
        start({});
    const xcb_window_t window = bringToFront(request);
    // The window appears before its shortcuts work.
    if (isStarting)
        waitUntilIdle(request, 20s);
    if (!m_desktop->waitUntilConsumed(request, window))
        throw Problem("The browser is not responding.", "timed_out");
    return {};
}

Reply Browser::prepare(const Request &request)
{
    requireBrowser();
    const StartPages pages;
    start(pages.addresses());
    m_waitingTab = pages.serve(request);
    // Firefox goes on with its start-up in bursts.
    const auto deadline = Clock::now() + 100s;
    for (int calmSeconds = 0; calmSeconds < 3 && Clock::now() < deadline;) {
        const long long before = busyTicks();
        request.pause(1s);
        calmSeconds = busyTicks() - before < 25 ? calmSeconds + 1 : 0;
    }
    return {};
}

Reply Browser::open(const Request &request)
{
    requireBrowser();
    const auto url = request.required<std::string>("url");
    const Fd tab = std::exchange(m_waitingTab, {});
    // One that is readable has been given up.
    if (!tab.isOpen() || waitReadable(tab.get(), 0ms) || !StartPages::redirect(tab, url))
        start({url});
    bringToFront(request);
    return {};
}

bool Browser::isChromium() const
{
    const auto chosen = m_environment.find("GLOVEBOX_BROWSER");
    return chosen != m_environment.end() && chosen->second == "chromium";
}

void Browser::requireBrowser() const
{
    if (access(("/usr/bin/" + program()).c_str(), X_OK) != 0)
        throw badInput("This sandbox has no browser. Use the `desktop` template, or one that extends it.");
}

xcb_window_t Browser::browserWindow(const XConnection &x) const
{
    xcb_window_t topmost = 0;
    for (const xcb_window_t window : x.property(x.root(), "_NET_CLIENT_LIST_STACKING")) {
        const auto name = x.tryAsk(xcb_get_property, xcb_get_property_reply, false, window, XCB_ATOM_WM_CLASS,
                                   XCB_ATOM_STRING, 0, 16);
        if (name && std::string_view(static_cast<const char *>(xcb_get_property_value(name.get())), name->value_len)
                        .starts_with(isChromium() ? "chromium" : "Navigator"))
            topmost = window;
    }
    return topmost;
}

void Browser::start(std::vector<std::string> addresses) const
{
    addresses.insert(addresses.begin(), {"setsid", "--fork", "/usr/bin/" + program()});
    Child({std::move(addresses), m_environment}).wait();
}

xcb_window_t Browser::bringToFront(const Request &request) const
{
    const auto x = m_desktop->connection();
    const auto deadline = Clock::now() + 180s;
    xcb_window_t window = browserWindow(*x);
    for (; !window || x->activeWindow() != window; window = browserWindow(*x)) {
        if (Clock::now() > deadline)
            throw Problem("The browser did not come to the front in 3 minutes.", "timed_out");
        if (window)
            activate(*x, window);
        request.pause(window ? 50ms : 250ms);
    }
    return window;
}

} // namespace glovebox::helper
