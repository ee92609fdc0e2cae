#pragma once

#include "ipc/SandboxOptions.h"

namespace glovebox {

/// Decides whether a sandbox may start as it was asked for, where a policy names approvers or root has chosen the
/// policies.
struct Admission {
    /// The engine runs as a service, apart from its operator.
    bool isService = false;
    /// It is that operator who asks, and not root.
    bool isLimited = false;
    /// As Approvers::devicesWithGroups().
    Result<QList<QJsonObject>> devices;

    /// It reads files.
    Result<> check(const SandboxOptions &options) const;
};

/// Fails for a method of the engine's own that a service keeps for root.
Result<> checkIsOpenToOperator(const QString &method);

} // namespace glovebox
