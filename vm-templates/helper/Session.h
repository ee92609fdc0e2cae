#pragma once

#include "Spawn.h"

namespace glovebox::helper {

/// Starts X, the window manager and the template's shell commands. Returns when X or the window manager ends.
void runSession(const Environment &environment, const std::vector<std::string> &commands);

} // namespace glovebox::helper
