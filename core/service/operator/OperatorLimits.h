#pragma once

#include "policy/Policy.h"
#include "rpc/RpcServer.h"

namespace glovebox {

/// Fails for a call by which the operator of a service could do without the approvers that the policy names.
/// docs/threat-model.md says why the other calls are no way round them.
Result<> checkLeavesApproversTheirSay(const RpcCall &call, const Policy &policy);

} // namespace glovebox
