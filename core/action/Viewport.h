#pragma once

#include "base/Result.h"

#include <QPoint>
#include <QRect>
#include <QSize>

namespace glovebox {

/// The guest's screen, and the picture of it that an agent gets. Agents speak in the picture's pixels;
/// everything after parsing uses the screen's.
struct Viewport {
    QSize screen;
    QSize picture;

    /// The picture keeps the screen's shape and fits `largestPicture`. Without one, a screen that model vendors
    /// would shrink unasked, shifting every click, is shown within 1280x800.
    static Viewport of(QSize screen, QSize largestPicture = {});

    /// Refuses a point outside the picture.
    Result<QPoint> toScreen(double x, double y) const;
    /// From two corners, the second one exclusive.
    Result<QRect> toScreen(double left, double top, double right, double bottom) const;
    QPoint toPicture(QPoint onScreen) const;
};

/// From "1280x800".
Result<QSize> parseDimensions(const QString &text);
QString describeDimensions(QSize size);

} // namespace glovebox
