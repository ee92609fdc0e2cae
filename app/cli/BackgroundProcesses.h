#pragma once

#include "Command.h"

namespace glovebox {

// Commands leave these running, apart from the engine. Only those of this account and this home are meant.

/// Ends the readers of screens. The next one goes on where they were.
Task<> endScreenReaders();

/// Waits for the programs that collect the downloads of this machine's sandboxes, once those have ended.
Task<> waitForCollectors();

/// Whether such a program is at work on this sandbox, which may be another machine's.
bool isBeingCollected(const QString &sandbox);

} // namespace glovebox
