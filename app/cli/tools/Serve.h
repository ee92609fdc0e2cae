#pragma once

#include "Command.h"

namespace glovebox {

/// `glovebox serve`: becomes the supervisor and the engine.
Result<int> serve(const Invocation &invocation);

/// Whether an engine, or its supervisor, still holds this home.
bool isHomeLocked(const Home &home);

} // namespace glovebox
