#pragma once

#include "sandbox/transfers/TransferPayload.h"

namespace glovebox {

/// A transfer that the operator asked for. Unlike `exec`, it is judged, and a person is asked if the policy says so.
struct OperatorTransfer {
    TransferPayload payload;
    Principal by;
    CancelToken cancel;
    std::function<void(const Approval &)> onHeld;
};

/// Returns the cargo as it went through.
Task<Result<TransferPayload>> runOperatorTransfer(std::shared_ptr<SandboxContext> context, OperatorTransfer transfer);

} // namespace glovebox
