#pragma once

#include "Command.h"

namespace glovebox {

Command writesCommand();

/// Prints to standard error what a sandbox that has ended changed, or why that cannot be told.
Task<> noteWritesOf(Invocation invocation, QString id);

} // namespace glovebox
