#pragma once

#include "base/Home.h"
#include "base/Result.h"

namespace glovebox {

/// Drops root's rights for good, in favour of the service account. That is made if need be, with the subordinate ids
/// that building images takes, and is given the home's folder. Returns the home as the account reaches it.
/// Call it before any thread starts.
Result<Home> enterServiceAccount(const Home &home);

} // namespace glovebox
