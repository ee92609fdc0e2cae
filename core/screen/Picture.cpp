#include "screen/Picture.h"

#include <QBuffer>
#include <QImageWriter>
#include <QtEndian>

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <cstring>
#include <memory>
#include <vector>

namespace glovebox {

namespace {

constexpr qsizetype rgbBytes = 3;

void appendNumber(QByteArray &png, quint32 number)
{
    const quint32 swapped = qToBigEndian(number);
    png.append(reinterpret_cast<const char *>(&swapped), sizeof swapped);
}

void appendChunk(QByteArray &png, const char *type, QByteArrayView data)
{
    appendNumber(png, data.size());
    const qsizetype start = png.size();
    png.append(type).append(data);
    appendNumber(png, crc32_gzip_refl(0, reinterpret_cast<const uchar *>(png.constData()) + start, png.size() - start));
}

/// Writes a filter's number, the row, and one byte more. What a desktop draws packs best as it is, a photograph as
/// differences from the pixel to the left.
void filterRow(const QRgb *row, qsizetype width, uchar *out)
{
    enum Filter : uchar { None, Sub };
    int repeats = 0;
    for (qsizetype x = 1; x < width; ++x)
        repeats += row[x] == row[x - 1] ? 1 : 0;
    const Filter filter = repeats >= width / 2 ? None : Sub;
    *out++ = filter;
    constexpr quint32 topBits = 0x80808080;
    QRgb left = 0;
    for (qsizetype x = 0; x < width; ++x) {
        // Subtracts each byte by itself.
        const quint32 pixel =
            filter == None ? row[x] : ((row[x] | topBits) - (left & ~topBits)) ^ ((row[x] ^ ~left) & topBits);
        const quint32 inOrder = qToBigEndian(pixel << 8);
        std::memcpy(out + x * rgbBytes, &inOrder, sizeof inOrder);
        left = row[x];
    }
}

/// Qt's writer goes through zlib, and takes ten times as long.
QByteArray deflateRows(const QImage &picture)
{
    constexpr int rowsAtOnce = 32;
    const qsizetype rowSize = 1 + picture.width() * rgbBytes;
    std::vector<uchar> rows(rowsAtOnce * rowSize + 1);
    std::vector<uchar> tables(ISAL_DEF_LVL2_DEFAULT);
    std::vector<uchar> output(1 << 16);
    const auto stream = std::make_unique<isal_zstream>();
    isal_deflate_init(stream.get());
    stream->gzip_flag = IGZIP_ZLIB;
    stream->level = 2;
    stream->level_buf = tables.data();
    stream->level_buf_size = tables.size();

    QByteArray packed;
    for (int y = 0; y < picture.height();) {
        qsizetype filled = 0;
        for (const int end = std::min(y + rowsAtOnce, picture.height()); y < end; ++y, filled += rowSize)
            filterRow(reinterpret_cast<const QRgb *>(picture.constScanLine(y)), picture.width(), rows.data() + filled);
        stream->next_in = rows.data();
        stream->avail_in = filled;
        stream->end_of_stream = y == picture.height() ? 1 : 0;
        do {
            stream->next_out = output.data();
            stream->avail_out = output.size();
            isal_deflate(stream.get());
            packed.append(reinterpret_cast<const char *>(output.data()), std::ssize(output) - stream->avail_out);
        } while (stream->avail_out == 0 && stream->internal_state.state != ZSTATE_END);
    }
    return packed;
}

QImage scaledRegion(const QImage &frame, const QRect &region, QSize size)
{
    const QImage picture = region == frame.rect() ? frame : frame.copy(region);
    return picture.size() == size ? picture : picture.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
}

} // namespace

QByteArray encodeJpeg(const QImage &frame, const QRect &region, QSize size, qsizetype maxBytes)
{
    const QImage picture = scaledRegion(frame, region, size);
    QByteArray jpeg;
    // Above 90, Qt keeps colour at full resolution, which coloured text needs.
    for (const int quality : {91, 85, 75, 60, 45, 30, 15, 5}) {
        jpeg.clear();
        QBuffer buffer(&jpeg);
        QImageWriter writer(&buffer, "jpeg");
        writer.setQuality(quality);
        writer.setOptimizedWrite(true);
        if (!writer.write(picture))
            return {};
        if (jpeg.size() <= maxBytes)
            break;
    }
    return jpeg;
}

QByteArray encodeCoarsePng(const QImage &frame, const QRect &region, QSize size, qsizetype maxBytes)
{
    const QImage picture = scaledRegion(frame, region, size).convertToFormat(QImage::Format_RGB32);
    QByteArray png;
    const auto fits = [&](const QImage &coarse) {
        png.clear();
        QBuffer buffer(&png);
        return coarse.save(&buffer, "png") && png.size() <= maxBytes;
    };
    for (const int step : {17, 51, 85, 255}) {
        QImage coarse = picture;
        uchar *const shades = coarse.bits();
        std::transform(shades, shades + coarse.sizeInBytes(), shades,
                       [step](uchar shade) { return uchar((shade + step / 2) / step * step); });
        // From the second step on, a palette holds all the colours.
        if (fits(step == 17 ? coarse : coarse.convertToFormat(QImage::Format_Indexed8)))
            return png;
    }
    fits(picture.convertToFormat(QImage::Format_Mono, Qt::ThresholdDither));
    return png;
}

QByteArray encodePng(const QImage &frame, const QRect &region, QSize size)
{
    QImage picture = scaledRegion(frame, region, size);
    if (picture.isNull())
        return {};
    picture.convertTo(QImage::Format_RGB32);

    QByteArray header;
    appendNumber(header, picture.width());
    appendNumber(header, picture.height());
    header += QByteArray::fromHex("08 02 00 00 00"); // 8 bits of red, green and blue; not interlaced.
    QByteArray png = "\x89PNG\r\n\x1a\n";
    appendChunk(png, "IHDR", header);
    appendChunk(png, "IDAT", deflateRows(picture));
    appendChunk(png, "IEND", {});
    return png;
}

} // namespace glovebox
