#pragma once

#include "base/Result.h"

#include <QJsonArray>
#include <QPointF>
#include <QSize>

namespace glovebox {

/// The size at which the Qwen family sees a picture: multiples of `step`, with an area within the bounds.
Result<QSize> resizedForModel(QSize picture, int step, qint64 leastArea, qint64 mostArea);

/// How a model's numbers name the pixels of a sandbox's screenshot.
struct Space {
    QSize picture;
    /// What the model is sent.
    QSize shown;
    /// The model's numbers at the right and bottom edges.
    QSize extent;

    /// [x, y]. A point on the far edge is the last pixel, and one beyond it is an error.
    Result<QJsonArray> pixelOf(QPointF point) const;
};

} // namespace glovebox
