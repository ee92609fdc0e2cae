#pragma once

#include "Desktop.h"

namespace glovebox::helper {

/// Waits briefly for the work that an input has caused to end, and tells how things stand.
Reply awaitRest(Desktop *desktop, const Request &request);

} // namespace glovebox::helper
