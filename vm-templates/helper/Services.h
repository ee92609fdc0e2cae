#pragma once

#include "Spawn.h"

namespace glovebox::helper {

/// Starts a template's services as root, in order. The name of an init script is waited for; anything else is a shell
/// command that runs on. A service that fails does not keep the desktop from starting.
void startServices(const Environment &environment, const std::vector<std::string> &services);

} // namespace glovebox::helper
