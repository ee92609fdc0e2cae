#pragma once

#include "base/Result.h"

namespace glovebox {

/// From here on, this process can use the descriptors that it has and make socket pairs. It can open no file, reach no
/// address and signal no process. connect() reports success and does nothing.
Result<> confineToOwnDescriptors();

} // namespace glovebox
