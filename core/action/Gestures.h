#pragma once

#include "action/Action.h"
#include "action/Viewport.h"

#include <QJsonArray>

namespace glovebox {

inline constexpr qsizetype maxGesturesInAction = 1000;

/// The inverse of Description::gestures, within the limits that hold for an agent. Points are read in the pixels of
/// the viewport's picture. Fails for what the description does not hold whole: an upload, or a WASI module.
Result<Action> actionFromGestures(const QJsonArray &untrusted, const Viewport &viewport);

/// One action for each gesture, so that the gates see every click against the screen that it meets.
/// A run of key presses stays together.
std::vector<Action> inSeparateSteps(const Action &action);

} // namespace glovebox
