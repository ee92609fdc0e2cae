#pragma once

#include "confine/View.h"

namespace glovebox {

/// In memory, and seen by the confined processes alone.
inline constexpr auto privateTemporaryFolder = "/dev/shm";

/// Rearranges the mounts of this process, which is the first in new mount and process namespaces. Besides the view,
/// they get a /proc of their own, and a /dev without disks, input devices or other terminals.
Result<> enterView(const View &view);

} // namespace glovebox
