#pragma once

#include "policy/Policy.h"

namespace glovebox {

/// Its key under [tools]. Unlike the others, it is among a policy's settings only if a file names it.
inline constexpr auto cdpTool = "cdp";

/// The denial, unless browser agents may connect. A script has a shell's power and passes no rule on actions, so CDP is
/// on by itself only where the policy guards no more than a built-in one does.
std::optional<Decision> refusalOfCdp(const Policy &policy);

} // namespace glovebox
