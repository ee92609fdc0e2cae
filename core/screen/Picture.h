#pragma once

#include <QImage>

namespace glovebox {

/// `region` of the frame, scaled to `size`, as a PNG. Slow enough to belong on a worker.
QByteArray encodePng(const QImage &frame, const QRect &region, QSize size);

} // namespace glovebox
