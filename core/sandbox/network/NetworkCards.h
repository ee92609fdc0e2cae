#pragma once

#include "approval/Approval.h"
#include "sandbox/network/InputTrail.h"

namespace glovebox {

/// What a person is shown of a gateway's question, but for the picture.
ApprovalRequest networkCard(const NetworkApprovalRequest &question, const InputTrail &trail);

} // namespace glovebox
