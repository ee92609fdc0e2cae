#pragma once

#include "sandbox/Cargo.h"

namespace glovebox {

/// What an agent's clipboard or file tool carries; empty for any other action.
std::optional<Cargo> cargoOf(const Action &action);

/// Delivers the cargo, and words the result for the agent.
Task<Outcome> deliverForAgent(SandboxContext *context, Cargo cargo, CancelToken cancel);

} // namespace glovebox
