#pragma once

#include "base/Async.h"
#include "confine/View.h"

namespace glovebox {

/// Fails if this machine cannot confine a command to the view.
Task<Result<>> tryConfinement(View view);

/// What to do after a failed trial.
QString confinementRemedy();

} // namespace glovebox
