#pragma once

#include "Spawn.h"

namespace glovebox::helper {

struct SessionPlan {
    Environment environment;
    std::vector<std::string> commands;
    /// A layout for setxkbmap. Empty for X's own, which is American.
    std::string keyboard;
};

/// Starts X, the window manager and the template's shell commands. Returns when X or the window manager ends.
void runSession(const SessionPlan &plan);

} // namespace glovebox::helper
