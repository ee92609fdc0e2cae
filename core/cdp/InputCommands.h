#pragma once

#include "cdp/CdpMessage.h"

namespace glovebox {

/// What a command of the Input domain does. Empty for what only leads up to or ends other input, such as a key's
/// release.
Result<std::optional<Action>> actionOfInput(const CdpMessage &command);

/// Where a click or a tap goes down, in the page's pixels. Empty for any other command.
std::optional<QPointF> pressedPoint(const CdpMessage &command);
bool releasesPress(const CdpMessage &command);

/// The parameters of a Runtime.evaluate that asks the page what is at a point.
QJsonObject questionAbout(QPointF point);
/// Adds the page's answer to the action of a press. It is the guest's word.
void nameTarget(gesture::Cdp &press, const CdpMessage &untrustedAnswer);

} // namespace glovebox
