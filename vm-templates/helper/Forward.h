#pragma once

#include "Request.h"

namespace glovebox::helper {

/// Listens on `port` of the guest's loopback from now on, and passes each connection to that port of `address`.
Reply forwardPort(const Request &request);

} // namespace glovebox::helper
