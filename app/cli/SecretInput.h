#pragma once

#include "base/Async.h"
#include "base/Result.h"

namespace glovebox {

/// All of standard input, or at a terminal one line that is not shown.
Task<Result<QByteArray>> readSecretValue();

} // namespace glovebox
