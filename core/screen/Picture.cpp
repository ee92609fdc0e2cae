#include "screen/Picture.h"

#include <QBuffer>

namespace glovebox {

QByteArray encodePng(const QImage &frame, const QRect &region, QSize size)
{
    QImage picture = region == frame.rect() ? frame : frame.copy(region);
    if (picture.size() != size)
        picture = picture.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    QBuffer png;
    png.open(QIODevice::WriteOnly);
    // Qt turns this quality into zlib's level 2, where most of the gain is had for a fraction of the time.
    constexpr int quickCompression = 75;
    picture.save(&png, "PNG", quickCompression);
    return png.data();
}

} // namespace glovebox
