#pragma once

#include "../XConnection.h"

#include <string>

#include <sys/types.h>

namespace glovebox::helper {

struct Box {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;

    bool isEmpty() const { return width <= 0 || height <= 0; }
    bool contains(int pointX, int pointY) const { return !(*this & Box{pointX, pointY, 1, 1}).isEmpty(); }
    Box operator&(const Box &other) const;
    bool operator==(const Box &) const = default;
};

struct Window {
    xcb_window_t id = 0;
    /// With its frame, as far as it is on the screen.
    Box bounds;
    pid_t pid = 0;
    std::string title;
    /// A menu or a tooltip, which the window manager leaves alone.
    bool isPopup = false;
};

/// The topmost first, without those that another one hides completely.
std::vector<Window> visibleWindows(const XConnection &x);

std::string titleOf(const XConnection &x, xcb_window_t window);

} // namespace glovebox::helper
