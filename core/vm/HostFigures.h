#pragma once

#include "base/Async.h"

namespace glovebox {

// What the kernel says. Zero where it does not.

/// What programs could still take, within the limits of the engine's control groups.
qint64 availableMemory();

qint64 freeSpaceAt(const QString &path);

/// A process's resident memory, without what it shares through files.
qint64 privateMemoryOf(qint64 process);
Milliseconds processorTimeOf(qint64 process);

} // namespace glovebox
