#include "record/Tiles.h"

#include "record/Pictures.h"

#include <QBitArray>

#include <zstd.h>

#include <bit>
#include <cstring>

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

QBitArray changedTiles(const QImage &before, const QImage &after)
{
    const TileGrid grid{after.size()};
    QBitArray changed(grid.count());
    const size_t lineBytes = after.width() * sizeof(QRgb);
    constexpr size_t tileBytes = tileSide * sizeof(QRgb);
    for (int y = 0; y < after.height(); ++y) {
        const uchar *old = before.constScanLine(y);
        const uchar *now = after.constScanLine(y);
        if (std::memcmp(old, now, lineBytes) == 0)
            continue;
        qsizetype index = y / tileSide;
        for (size_t at = 0; at < lineBytes; at += tileBytes, index += grid.rows()) {
            if (std::memcmp(old + at, now + at, std::min(tileBytes, lineBytes - at)) != 0)
                changed.setBit(index);
        }
    }
    return changed;
}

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

QByteArray compressAfter(const QByteArray &earlier, const QByteArray &bytes)
{
    constexpr int level = 5;
    constexpr qsizetype farAway = 1 << 16;
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    Q_CHECK_PTR(context);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
    if (bytes.size() > farAway) {
        ZSTD_CCtx_setParameter(context.get(), ZSTD_c_enableLongDistanceMatching, 1);
        ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog,
                               static_cast<int>(std::bit_width(size_t(earlier.size() + bytes.size()))));
    }
    ZSTD_CCtx_refPrefix(context.get(), earlier.constData(), earlier.size());
    QByteArray packed(static_cast<qsizetype>(ZSTD_compressBound(bytes.size())), Qt::Uninitialized);
    const size_t size = ZSTD_compress2(context.get(), packed.data(), packed.size(), bytes.constData(), bytes.size());
    if (ZSTD_isError(size))
        qFatal("zstd cannot compress: %s", ZSTD_getErrorName(size));
    return packed.first(static_cast<qsizetype>(size));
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

Result<FrameParts> splitFrame(const PackedFrame &frame)
{
    GB_TRY(checkPictureSize(frame.size.width(), frame.size.height()));
    const TileGrid grid{frame.size};
    FrameParts parts{QBitArray(grid.count(), true), frame.tiles};
    if (!frame.isKey) {
        const size_t mapSize = ZSTD_findFrameCompressedSize(frame.tiles.constData(), frame.tiles.size());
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

std::optional<PackedFrame> FramePacker::pack(const QImage &screen)
{
    // These two bound the work of a seek.
    constexpr qint64 framesBetweenKeys = 300;
    constexpr qint64 screensBetweenKeys = 8;
    constexpr qint64 bytesWorthAScreen = 4096;
    const QImage image = screen.convertToFormat(QImage::Format_RGB32);
    const std::optional<QImage> previous = std::exchange(m_previous, image);
    if (image.isNull())
        return previous && previous->isNull() ? std::nullopt : std::optional(PackedFrame());

    const TileGrid grid{image.size()};
    std::optional<PackedFrame> change;
    if (previous && previous->size() == image.size()) {
        const QBitArray changed = changedTiles(*previous, image);
        if (changed.count(true) == 0)
            return std::nullopt;
        m_tilesSinceKey += changed.count(true);
        if (++m_framesSinceKey < framesBetweenKeys && m_tilesSinceKey < screensBetweenKeys * grid.count()) {
            change = PackedFrame{false, image.size(),
                                 compressAfter({}, QByteArray(changed.bits(), grid.mapBytes())) +
                                     compressAfter(gatherPixels(*previous, changed), gatherPixels(image, changed))};
            if (2 * changed.count(true) < grid.count())
                return change;
        }
    }
    // A new page costs nearly as much as a key frame, which then is the better buy. A scrolled one does not.
    PackedFrame key{true, image.size(), compressAfter({}, gatherPixels(image, QBitArray(grid.count(), true)))};
    const qint64 worthOfShorterSeeks = bytesWorthAScreen * m_tilesSinceKey / grid.count();
    if (change && key.tiles.size() > change->tiles.size() * 3 / 2 + worthOfShorterSeeks)
        return change;
    m_framesSinceKey = 0;
    m_tilesSinceKey = 0;
    return key;
}

Result<> FrameUnpacker::apply(const PackedFrame &frame)
{
    constexpr qint64 maxScreensSinceKey = 32;
    QImage image = std::exchange(m_screen, {});
    if (frame.size.isNull())
        return {};
    GB_LET(const FrameParts parts, splitFrame(frame));
    const TileGrid grid{frame.size};
    m_tilesSinceKey = frame.isKey ? 0 : m_tilesSinceKey + parts.chosen.count(true);
    if (!frame.isKey && (image.size() != frame.size || m_tilesSinceKey > maxScreensSinceKey * grid.count()))
        return badInput("It has no key frame near enough before it.");
    GB_LET(const QByteArray pixels, expandAfter(frame.isKey ? QByteArray() : gatherPixels(image, parts.chosen),
                                                parts.pixels, grid.bytesOf(parts.chosen)));
    if (frame.isKey)
        image = QImage(frame.size, QImage::Format_RGB32);
    if (image.bits() == nullptr)
        return failure("There is no memory for a frame.");
    scatterPixels(pixels, parts.chosen, image);
    m_screen = std::move(image);
    return {};
}

Result<> checkFrame(const PackedFrame &frame)
{
    if (!frame.size.isNull())
        GB_TRY(splitFrame(frame));
    return {};
}

} // namespace glovebox
