#pragma once

#include "sandbox/transfers/TransferPayload.h"

namespace glovebox {

/// What an agent's clipboard or file tool carries; empty for any other action.
std::optional<TransferPayload> payloadOf(const Action &action);

/// Delivers the cargo, and words the result for the agent.
Task<Outcome> deliverForAgent(SandboxContext *context, TransferPayload payload, CancelToken cancel);

} // namespace glovebox
