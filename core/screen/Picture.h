#pragma once

#include <QImage>

namespace glovebox {

/// `region` of the frame, scaled to `size`, as a PNG. Slow enough to belong on a worker.
QByteArray encodePng(const QImage &frame, const QRect &region, QSize size);

/// In base64 this is 600 KiB. Some clients refuse a result of over 1 MiB, and some vendors a request of over 32 MB.
inline constexpr qsizetype largestPictureForModel = qsizetype(450) * 1024;

/// The same pixels as the best JPEG that has at most `maxBytes`, or else as the smallest.
QByteArray encodeJpeg(const QImage &frame, const QRect &region, QSize size, qsizetype maxBytes);
/// The same as a PNG with fewer shades of each colour, which leaves edges as sharp as they were.
QByteArray encodeCoarsePng(const QImage &frame, const QRect &region, QSize size, qsizetype maxBytes);

} // namespace glovebox
