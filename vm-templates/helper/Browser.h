#pragma once

#include "Desktop.h"
#include "Spawn.h"

namespace glovebox::helper {

/// Firefox, or Chromium if the template sets GLOVEBOX_BROWSER to "chromium". It lives as long as the process.
class Browser {
public:
    Browser(Desktop *desktop, Environment environment) : m_desktop(desktop), m_environment(std::move(environment)) {}

    /// Starts it unless it is running, and answers once its window has the keyboard and takes input.
    Reply focus(const Request &request);
    /// Starts it before the address is known, and answers once it has nothing left to do.
    Reply prepare(const Request &request);
    /// Answers once its window has the keyboard. The page may still be loading.
    Reply open(const Request &request);

private:
    bool isChromium() const;
    std::string program() const { return isChromium() ? "chromium" : "firefox-esr"; }
    void requireBrowser() const;
    /// The topmost one, or 0.
    xcb_window_t browserWindow(const XConnection &x) const;
    void start(std::vector<std::string> addresses) const;
    xcb_window_t bringToFront(const Request &request) const;

    Desktop *m_desktop;
    Environment m_environment;
    /// The request of a prepared browser's only tab, which a redirect will answer.
    Fd m_waitingTab;
};

} // namespace glovebox::helper
