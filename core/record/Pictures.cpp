#include "record/Pictures.h"

#include "screen/Picture.h"

#include <QtEndian>

#include <cstring>

namespace glovebox {

namespace {

constexpr QByteArrayView pngSignature("\x89PNG\r\n\x1a\n");

QByteArray withPixelChunksOnly(const QByteArray &png)
{
    // Its length, its type and its checksum.
    constexpr qsizetype chunkFrame = 12;
    static const QByteArrayList wanted{"IHDR", "PLTE", "IDAT", "IEND"};
    QByteArray kept = pngSignature.toByteArray();
    for (qsizetype at = kept.size(); at + chunkFrame <= png.size();) {
        const qsizetype size = chunkFrame + qFromBigEndian<quint32>(png.constData() + at);
        if (wanted.contains(png.mid(at + 4, 4)))
            kept += png.mid(at, size);
        at += size;
    }
    return kept;
}

} // namespace

Result<> checkPictureSize(qint64 width, qint64 height)
{
    constexpr qint64 maxSideLength = 8192;
    constexpr qint64 maxPixels = qint64(4096) * 4096;
    if (width < 1 || height < 1 || width > maxSideLength || height > maxSideLength || width * height > maxPixels) {
        return badInput("The picture claims %1x%2 pixels, and the limit is %3 a side and 16 million in all.", width,
                        height, maxSideLength);
    }
    return {};
}

Result<QSize> pictureSize(const QByteArray &untrustedPng)
{
    constexpr qsizetype widthOffset = 16;
    if (!untrustedPng.startsWith(pngSignature) || untrustedPng.size() < widthOffset + 8 ||
        untrustedPng.mid(widthOffset - 4, 4) != "IHDR")
        return badInput("The picture is not a PNG.");
    const auto width = qFromBigEndian<quint32>(untrustedPng.constData() + widthOffset);
    const auto height = qFromBigEndian<quint32>(untrustedPng.constData() + widthOffset + 4);
    GB_TRY(checkPictureSize(width, height));
    return QSize(static_cast<int>(width), static_cast<int>(height));
}

bool areSameScreens(const QImage &one, const QImage &other)
{
    if (one.size() != other.size())
        return false;
    for (int y = 0; y < one.height() && one.constBits() != other.constBits(); ++y) {
        if (std::memcmp(one.constScanLine(y), other.constScanLine(y), one.width() * sizeof(QRgb)) != 0)
            return false;
    }
    return true;
}

QByteArray pngOfScreen(const QImage &screen)
{
    return encodePng(screen, screen.rect(), screen.size());
}

bool isPngOfScreen(const QByteArray &png, const QImage &screen)
{
    return !png.isEmpty() && pictureSize(png) == screen.size() && pngOfScreen(screen) == png;
}

Result<QImage> decodePicture(const QByteArray &untrustedPng)
{
    GB_TRY(pictureSize(untrustedPng));
    QImage image = QImage::fromData(withPixelChunksOnly(untrustedPng), "PNG");
    if (image.isNull())
        return badInput("The picture is a damaged PNG.");
    return std::move(image).convertToFormat(QImage::Format_RGB32);
}

} // namespace glovebox
