#pragma once

#include "System.h"

namespace glovebox::helper {

/// The jail's seccomp program, in a file for bubblewrap to read.
Fd makeSyscallFilter();

} // namespace glovebox::helper
