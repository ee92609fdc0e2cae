#pragma once

#include "approval/Approval.h"
#include "sandbox/writes/InputTrail.h"

namespace glovebox {

/// What a person is shown of a gateway's question, but for the picture.
ApprovalRequest networkCard(const Question &question, const InputTrail &trail);

} // namespace glovebox
