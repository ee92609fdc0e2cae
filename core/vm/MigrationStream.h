#pragma once

#include "base/Result.h"

namespace glovebox {

/// Moves the guest's memory out of a state that QEMU has saved, into a sparse file of `memorySize` bytes that any
/// number of VMs can map. It blocks. If it fails, the state is as it was.
Result<> separateMemory(const QString &stateFile, const QString &memoryFile, qint64 memorySize);

} // namespace glovebox
