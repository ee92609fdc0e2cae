#pragma once

#include "sandbox/Cargo.h"

namespace glovebox {

/// A transfer that the operator asked for. Unlike `exec`, it is judged, and a person is asked if the policy says so.
struct OperatorTransfer {
    Cargo cargo;
    QString by;
    CancelToken cancel;
    std::function<void(const Approval &)> onHeld;
};

/// Returns the cargo as it went through.
Task<Result<Cargo>> runOperatorTransfer(std::shared_ptr<SandboxContext> context, OperatorTransfer transfer);

} // namespace glovebox
