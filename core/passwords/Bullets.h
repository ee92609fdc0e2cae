#pragma once

#include <QImage>

namespace glovebox {

/// Dots or asterisks side by side, as a masked field draws them.
struct BulletRow {
    QRect bounds;
    qsizetype count = 0;
    /// Those that were not there before.
    qsizetype fresh = 0;
    bool isRound = false;
};

/// The rows of three or more in which some are new. By their shape alone, so it takes milliseconds.
QList<BulletRow> newBulletRows(const QImage &before, const QImage &after);

} // namespace glovebox
