#pragma once

#include "action/Fields.h"
#include "action/Viewport.h"

namespace glovebox {

Result<Action> parseReadScreen(const Fields &input);

/// A `computer` action with a "ref" in place of its "coordinate".
Result<Action> parseWithReference(const QString &action, QJsonObject input, const Viewport &viewport);

/// Such an action, once its reference is known to stand for this point.
Action aimedAt(Action action, QPoint point);

} // namespace glovebox
