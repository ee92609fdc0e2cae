#pragma once

#include "Command.h"

namespace glovebox {

/// Prints each request as it comes and as it ends, until the engine stops. At a terminal it also takes decisions.
Task<Result<int>> watchApprovals(Invocation invocation);

} // namespace glovebox
