#pragma once

#include "Desktop.h"
#include "Spawn.h"

namespace glovebox::helper {

/// Starts Firefox unless it is running, and answers once its window has the keyboard and takes input.
Reply focusBrowser(Desktop *desktop, const Environment &environment, const Request &request);

} // namespace glovebox::helper
