#include "record/Tiles.h"

#include <QBitArray>

#include <zstd.h>

#include <memory>

namespace glovebox {

namespace {

constexpr int tileSide = 32;
constexpr qsizetype bytesPerPixel = 3;

/// Tiles are numbered down each column, so that scrolling merely shifts their bytes, which zstd notices.
struct TileGrid {
    QSize size;

    int rows() const { return (size.height() + tileSide - 1) / tileSide; }
    qsizetype count() const { return qsizetype(rows()) * ((size.width() + tileSide - 1) / tileSide); }
    qsizetype mapBytes() const { return (count() + 7) / 8; }

    QRect tile(qsizetype index) const
    {
        const QPoint corner(static_cast<int>(index / rows()) * tileSide, static_cast<int>(index % rows()) * tileSide);
        return QRect(corner, QSize(tileSide, tileSide)) & QRect({}, size);
    }

    /// Calls `visit(x, y, width)` for each line of each chosen tile.
    template <typename Visit>
    void forEachLine(const QBitArray &chosen, Visit visit) const
    {
        for (qsizetype index = 0; index < chosen.size(); ++index) {
            if (!chosen.testBit(index))
                continue;
            const QRect area = tile(index);
            for (int y = area.top(); y <= area.bottom(); ++y)
                visit(area.x(), y, area.width());
        }
    }

    qsizetype bytesOf(const QBitArray &chosen) const
    {
        qsizetype bytes = 0;
        forEachLine(chosen, [&bytes](int, int, int width) { bytes += width * bytesPerPixel; });
        return bytes;
    }
};

QByteArray gatherPixels(const QImage &image, const QBitArray &chosen)
{
    const TileGrid grid{image.size()};
    QByteArray bytes(grid.bytesOf(chosen), Qt::Uninitialized);
    auto *out = reinterpret_cast<uchar *>(bytes.data());
    grid.forEachLine(chosen, [&](int x, int y, int width) {
        const QRgb *pixel = reinterpret_cast<const QRgb *>(image.constScanLine(y)) + x;
        for (const QRgb *end = pixel + width; pixel != end; ++pixel, out += bytesPerPixel) {
            out[0] = static_cast<uchar>(*pixel >> 16);
            out[1] = static_cast<uchar>(*pixel >> 8);
            out[2] = static_cast<uchar>(*pixel);
        }
    });
    return bytes;
}

void scatterPixels(const QByteArray &bytes, const QBitArray &chosen, QImage &image)
{
    const auto *in = reinterpret_cast<const uchar *>(bytes.constData());
    auto *pixels = reinterpret_cast<QRgb *>(image.bits());
    const qsizetype stride = image.bytesPerLine() / qsizetype(sizeof(QRgb));
    TileGrid{image.size()}.forEachLine(chosen, [&](int x, int y, int width) {
        QRgb *pixel = pixels + y * stride + x;
        for (const QRgb *end = pixel + width; pixel != end; ++pixel, in += bytesPerPixel)
            *pixel = 0xff000000U | QRgb(in[0]) << 16 | QRgb(in[1]) << 8 | in[2];
    });
}

/// Into exactly `size` bytes, whatever the data says.
Result<QByteArray> expandAfter(const QByteArray &earlier, QByteArrayView packed, qsizetype size)
{
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    Q_CHECK_PTR(context);
    ZSTD_DCtx_refPrefix(context.get(), earlier.constData(), earlier.size());
    QByteArray bytes(size, Qt::Uninitialized);
    if (ZSTD_decompressDCtx(context.get(), bytes.data(), size, packed.data(), packed.size()) != size_t(size))
        return badInput("Its tiles do not unpack to their size.");
    return bytes;
}

struct FrameParts {
    QBitArray chosen;
    QByteArrayView pixels;
};

Result<FrameParts> splitFrame(const QByteArray &bytes, bool isKey, const TileGrid &grid)
{
    FrameParts parts{QBitArray(grid.count(), true), bytes};
    if (!isKey) {
        const size_t mapSize = ZSTD_findFrameCompressedSize(bytes.constData(), bytes.size());
        if (ZSTD_isError(mapSize))
            return badInput("Its list of tiles is damaged.");
        GB_LET(const QByteArray map, expandAfter({}, parts.pixels.first(qsizetype(mapSize)), grid.mapBytes()));
        parts = {QBitArray::fromBits(map.constData(), grid.count()), parts.pixels.sliced(qsizetype(mapSize))};
    }
    if (ZSTD_getFrameContentSize(parts.pixels.data(), parts.pixels.size()) != quint64(grid.bytesOf(parts.chosen)))
        return badInput("Its tiles do not unpack to their size.");
    return parts;
}

} // namespace

QByteArray packTiles(const QImage &screen)
{
    constexpr int level = 3;
    const QByteArray bytes = gatherPixels(screen, QBitArray(TileGrid{screen.size()}.count(), true));
    QByteArray packed(static_cast<qsizetype>(ZSTD_compressBound(bytes.size())), Qt::Uninitialized);
    const size_t size = ZSTD_compress(packed.data(), packed.size(), bytes.constData(), bytes.size(), level);
    if (ZSTD_isError(size))
        qFatal("zstd cannot compress: %s", ZSTD_getErrorName(size));
    return packed.first(static_cast<qsizetype>(size));
}

Result<> checkTiles(const QByteArray &untrusted, bool isKey, QSize size)
{
    GB_TRY(splitFrame(untrusted, isKey, {size}));
    return {};
}

Result<qint64> unpackTiles(const QByteArray &untrusted, bool isKey, QImage &screen)
{
    const TileGrid grid{screen.size()};
    GB_LET(const FrameParts parts, splitFrame(untrusted, isKey, grid));
    GB_LET(const QByteArray pixels, expandAfter(isKey ? QByteArray() : gatherPixels(screen, parts.chosen), parts.pixels,
                                                grid.bytesOf(parts.chosen)));
    scatterPixels(pixels, parts.chosen, screen);
    return pixels.size() / bytesPerPixel;
}

} // namespace glovebox
