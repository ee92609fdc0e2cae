#pragma once

#include "Command.h"
#include "record/SessionReader.h"

namespace glovebox {

/// The argument SESSION: an id, or a file.
Result<SessionReader> openSessionNamedIn(const Invocation &invocation);

} // namespace glovebox
