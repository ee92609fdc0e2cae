#pragma once

#include <QImage>

namespace glovebox {

/// By how many rows most of what changed has moved up between two screens of one size; negative if down, 0 if not.
int scrolledRows(const QImage &before, const QImage &after);

} // namespace glovebox
