#pragma once

#include "base/Async.h"
#include "base/Result.h"

namespace glovebox {

/// Runs `program demo --no-window` to its end. The demo carries on if this process exits first.
Task<Result<>> runDemo(QString program);

} // namespace glovebox
