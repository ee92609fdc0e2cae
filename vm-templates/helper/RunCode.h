#pragma once

#include "Request.h"
#include "Spawn.h"

namespace glovebox::helper {

/// Runs Python, JavaScript, shell or a WASI module in a jail of its own.
Reply runCode(const Environment &desktop, const Request &request);

} // namespace glovebox::helper
