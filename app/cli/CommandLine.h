#pragma once

#include "Command.h"

namespace glovebox {

/// Runs the command that the arguments name, prints its error if any, and returns the exit status.
int runCommandLine(const Commands &commands, const std::vector<std::string> &arguments);

} // namespace glovebox
