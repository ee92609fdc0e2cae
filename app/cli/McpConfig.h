#pragma once

#include "Command.h"

namespace glovebox {

/// Prints what common MCP clients need in order to start `glovebox mcp` with this invocation's options.
void printMcpConfig(const Invocation &invocation);

} // namespace glovebox
