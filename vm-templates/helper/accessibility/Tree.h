#pragma once

#include "../Desktop.h"
#include "Atspi.h"
#include "Bus.h"

namespace glovebox::helper {

/// The "tree." methods: what programs say of their windows. It lives as long as the process.
class Tree {
public:
    Tree(Desktop *desktop, int listener) : m_desktop(desktop), m_bus(listener) {}

    Reply read(const Request &request);
    Reply at(const Request &request);
    Reply locate(const Request &request);
    Reply password(const Request &request);
    Reply address(const Request &request);

private:
    /// A window's root among its program's objects.
    struct Frame {
        atspi::Questions questions;
        std::string object;
    };

    /// Empty if the window's program offers no tree for it.
    std::optional<Frame> frameOf(const Window &window, Clock::time_point deadline);

    Desktop *m_desktop;
    Bus m_bus;
};

} // namespace glovebox::helper
