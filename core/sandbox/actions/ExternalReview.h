#pragma once

#include "sandbox/actions/ActionCard.h"

namespace glovebox {

/// The opinion of the sandbox's external reviewer on a step that has been evaluated. Empty if none is called for.
Task<Result<std::optional<Decision>>> consultReviewer(const SandboxContext *context, const Call *call, const Step *step,
                                                      CancelToken cancel);

} // namespace glovebox
