#pragma once

#include "rpc/Message.h"

#include <QRect>

class QImage;

namespace glovebox {

inline constexpr int maxScreenSideLength = 8192;

/// Draws an update of `screen.watch` into `frame`, which takes its size. What does not add up, or has a side
/// beyond `maxSideLength`, is ignored. Returns the bounds of what changed.
QRect applyScreenUpdate(QImage &frame, const Message &untrusted, int maxSideLength = maxScreenSideLength);

} // namespace glovebox
