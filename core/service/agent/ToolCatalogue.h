#pragma once

#include "sandbox/Sandbox.h"

namespace glovebox {

/// The tools that the sandbox's policy offers, in MCP's form.
QJsonArray offeredTools(const Sandbox &sandbox);

/// {"status", "text"}, and whichever of "settled", "handle" and a program's results apply. Without the picture.
QJsonObject outcomeToJson(const Outcome &outcome);

} // namespace glovebox
