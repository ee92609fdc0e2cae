#include "Browser.h"

#include "Activity.h"

#include <unistd.h>

namespace glovebox::helper {

namespace {

constexpr auto browserProgram = "/usr/bin/firefox-esr";

/// The topmost one, or 0.
xcb_window_t browserWindow(const XConnection &x)
{
    xcb_window_t topmost = 0;
    for (const xcb_window_t window : x.property(x.root(), "_NET_CLIENT_LIST_STACKING")) {
        const auto name = x.tryAsk(xcb_get_property, xcb_get_property_reply, false, window, XCB_ATOM_WM_CLASS,
                                   XCB_ATOM_STRING, 0, 16);
        if (name && std::string_view(static_cast<const char *>(xcb_get_property_value(name.get())), name->value_len)
                        .starts_with("Navigator"))
            topmost = window;
    }
    return topmost;
}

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

} // namespace

Reply focusBrowser(Desktop *desktop, const Environment &environment, const Request &request)
{
    if (access(browserProgram, X_OK) != 0)
        throw badInput("This sandbox has no browser. Use the `desktop` template, or one that extends it.");
    const auto x = desktop->connection();
    const bool isStarting = browserWindow(*x) == 0;
    if (isStarting) {
        const char *startUnlessRunning = R"(pgrep -x firefox-esr || setsid --fork "$0")";
        Child({{"sh", "-c", startUnlessRunning, browserProgram}, environment}).wait();
    }
    const auto deadline = Clock::now() + 180s;
    xcb_window_t window = browserWindow(*x);
    for (; !window || x->activeWindow() != window; window = browserWindow(*x)) {
        if (Clock::now() > deadline)
            throw Problem("The browser did not come to the front in 3 minutes.", "timed_out");
        if (window)
            activate(*x, window);
        request.pause(window ? 50ms : 250ms);
    }
    // The window appears before its shortcuts work.
    if (isStarting)
        waitUntilIdle(request, 20s);
    if (!desktop->waitUntilConsumed(request, window))
        throw Problem("The browser is not responding.", "timed_out");
    return {};
}

} // namespace glovebox::helper
