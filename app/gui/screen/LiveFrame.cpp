#include "screen/LiveFrame.h"

#include <QImage>
#include <QJsonArray>

#include <cstring>

namespace glovebox {

QRect applyScreenUpdate(QImage &frame, const Message &untrusted, int maxSideLength)
{
    constexpr qsizetype pixelSize = 4;
    const QSize size(untrusted.json["width"].toInt(), untrusted.json["height"].toInt());
    if (size.isEmpty() || size.width() > maxSideLength || size.height() > maxSideLength)
        return {};
    QRect changed;
    if (size != frame.size()) {
        frame = QImage(size, QImage::Format_RGB32);
        frame.fill(Qt::black);
        changed = frame.rect();
    }
    QByteArrayView pixels(untrusted.blob);
    for (const auto &numbers : untrusted.json["rects"].toArray()) {
        const qsizetype x = numbers[0].toInt();
        const int y = numbers[1].toInt();
        const qsizetype rowSize = numbers[2].toInt() * pixelSize;
        const int rows = numbers[3].toInt();
        if (x < 0 || y < 0 || rowSize <= 0 || rows <= 0 || x * pixelSize + rowSize > frame.bytesPerLine() ||
            rows > size.height() - y || rowSize * rows > pixels.size())
            break;
        for (int line = y; line < y + rows; ++line) {
            std::memcpy(frame.scanLine(line) + x * pixelSize, pixels.data(), rowSize);
            pixels = pixels.sliced(rowSize);
        }
        changed |= QRect(static_cast<int>(x), y, numbers[2].toInt(), rows);
    }
    return changed;
}

} // namespace glovebox
