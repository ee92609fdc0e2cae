#pragma once

#include "record/SessionReader.h"

namespace glovebox {

/// The times of the first shot that begins after `after` and is worth reading: it stayed for half a second, an action
/// or a picture falls into it, it is the last, or the screen has not come to rest for three seconds.
Result<std::optional<Shot>> nextStill(SessionReader &reader, Moment after);

/// For each run of rows in which two images of one size differ, the bounds of the difference.
QList<QRect> changedBands(const QImage &before, const QImage &after);

} // namespace glovebox
