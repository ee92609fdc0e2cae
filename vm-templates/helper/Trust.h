#pragma once

#include "Request.h"

namespace glovebox::helper {

/// Makes programs that start from now on trust the certificate in the request's blob, in place of the one before.
Reply trustAuthority(const Request &request);

} // namespace glovebox::helper
