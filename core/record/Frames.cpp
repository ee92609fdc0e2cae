#include "record/Frames.h"

#include "record/Pictures.h"
#include "record/Tiles.h"

#include <numeric>

namespace glovebox {

namespace {

/// The first byte of a frame of strips. One of tiles begins as zstd does.
constexpr char stripsMark = 'S';

/// The work of predicting every pixel of a screen, with a small screen counted as a usual one.
qint64 workOfAScreen(QSize size)
{
    return std::max<qint64>(qint64(size.width()) * size.height(), 1'000'000);
}

/// Format_RGB32 does not enforce its top byte, and a reader, which always sets it, would predict differently without
/// it.
QImage opaqueScreen(const QImage &screen)
{
    QImage image = screen.convertToFormat(QImage::Format_RGB32);
    QRgb common = 0xffffffff;
    for (int y = 0; y < image.height(); ++y) {
        const auto *row = reinterpret_cast<const QRgb *>(image.constScanLine(y));
        common = std::accumulate(row, row + image.width(), common, std::bit_and());
    }
    if (qAlpha(common) != 0xff) {
        image.reinterpretAsFormat(QImage::Format_ARGB32);
        image.convertTo(QImage::Format_RGB32);
    }
    return image;
}

} // namespace

std::optional<PackedFrame> FramePacker::pack(const QImage &screen)
{
    // These two bound the work of a seek. The second is mostly passed at a new page, where a key frame costs little
    // more.
    constexpr qint64 framesBetweenKeys = 300;
    const qint64 workBetweenKeys = workOfAScreen(screen.size()) / (seesAFilm() ? 8 : 1);
    const QImage image = opaqueScreen(screen);
    const std::optional<QImage> previous = std::exchange(m_previous, image);
    if (image.isNull())
        return previous && previous->isNull() ? std::nullopt : std::optional(PackedFrame());
    if (!previous || previous->size() != image.size()) {
        m_keysInARow = 0;
        return packKey(image);
    }
    if (areSameScreens(*previous, image))
        return std::nullopt;
    if (++m_framesSinceKey < framesBetweenKeys) {
        if (const auto change = m_strips.encode(*previous, image, m_workOfKey + workBetweenKeys)) {
            m_keysInARow = 0;
            return PackedFrame{false, image.size(), stripsMark + *change};
        }
    }
    return packKey(image);
}

PackedFrame FramePacker::packKey(const QImage &image)
{
    m_strips.reset();
    const auto strips = seesAFilm() ? std::nullopt : m_strips.encode({}, image, 2 * workOfAScreen(image.size()));
    if (!strips)
        m_strips.reset();
    ++m_keysInARow;
    m_framesSinceKey = 0;
    m_workOfKey = m_strips.work();
    return {true, image.size(), strips ? stripsMark + *strips : packTiles(image)};
}

Result<> FrameUnpacker::apply(const PackedFrame &frame)
{
    constexpr qint64 maxScreensOfWork = 6;
    constexpr qint64 maxScreensOfTiles = 32;
    QImage image = std::exchange(m_screen, {});
    if (frame.size.isNull())
        return {};
    GB_TRY(checkFrame(frame));
    if (frame.isKey) {
        image = QImage(frame.size, QImage::Format_RGB32);
        m_strips.reset();
        m_tiledPixelsSinceKey = 0;
    } else if (image.size() != frame.size) {
        return badInput("It has no key frame near enough before it.");
    }
    if (image.bits() == nullptr)
        return failure("There is no memory for a frame.");
    if (frame.tiles.startsWith(stripsMark)) {
        GB_TRY(m_strips.decode(QByteArrayView(frame.tiles).sliced(1), frame.isKey, image,
                               maxScreensOfWork * workOfAScreen(frame.size)));
    } else {
        GB_LET(const qint64 pixels, unpackTiles(frame.tiles, frame.isKey, image));
        m_tiledPixelsSinceKey += frame.isKey ? 0 : pixels;
        if (m_tiledPixelsSinceKey > maxScreensOfTiles * image.width() * image.height())
            return badInput("It has no key frame near enough before it.");
    }
    m_screen = std::move(image);
    return {};
}

Result<> checkFrame(const PackedFrame &frame)
{
    if (frame.size.isNull())
        return {};
    GB_TRY(checkPictureSize(frame.size.width(), frame.size.height()));
    return frame.tiles.startsWith(stripsMark) ? Result<>() : checkTiles(frame.tiles, frame.isKey, frame.size);
}

} // namespace glovebox
