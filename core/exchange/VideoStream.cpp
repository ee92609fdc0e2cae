#include "exchange/VideoStream.h"

#include <QDataStream>
#include <QtEndian>

#include <cstring>

namespace glovebox {

namespace {

/// Its length and its time.
constexpr qsizetype frameHeaderSize = sizeof(quint32) + sizeof(qint64);

uchar lumaOf(QRgb pixel)
{
    return static_cast<uchar>((66 * qRed(pixel) + 129 * qGreen(pixel) + 25 * qBlue(pixel) + 128 + (16 << 8)) >> 8);
}

void convertLuma(const QRgb *row, int width, uchar *luma)
{
    std::transform(row, row + width, luma, lumaOf);
    if (width % 2 != 0)
        luma[width] = luma[width - 1];
}

/// Of four pixels together.
std::pair<uchar, uchar> chromaOf(QRgb a, QRgb b, QRgb c, QRgb d)
{
    constexpr int middle = (128 << 10) + 512;
    const int red = qRed(a) + qRed(b) + qRed(c) + qRed(d);
    const int green = qGreen(a) + qGreen(b) + qGreen(c) + qGreen(d);
    const int blue = qBlue(a) + qBlue(b) + qBlue(c) + qBlue(d);
    return {static_cast<uchar>((112 * blue - 38 * red - 74 * green + middle) >> 10),
            static_cast<uchar>((112 * red - 94 * green - 18 * blue + middle) >> 10)};
}

} // namespace

VideoStream::VideoStream(QSize size, int ticksPerSecond)
    : m_size(size),
      m_evenSize(size.width() + size.width() % 2, size.height() + size.height() % 2),
      m_ticksPerSecond(ticksPerSecond),
      m_frame(frameHeaderSize + qsizetype(m_evenSize.width()) * m_evenSize.height() * 3 / 2, '\0')
{
    qToLittleEndian(static_cast<quint32>(m_frame.size() - frameHeaderSize), m_frame.data());
}

QByteArray VideoStream::header() const
{
    constexpr quint16 version = 0;
    constexpr quint16 headerSize = 32;
    constexpr quint64 unknownLength = 0;
    QByteArray bytes;
    QDataStream out(&bytes, QIODevice::WriteOnly);
    out.setByteOrder(QDataStream::LittleEndian);
    out.writeRawData("DKIF", 4);
    out << version << headerSize;
    out.writeRawData("I420", 4);
    out << quint16(m_evenSize.width()) << quint16(m_evenSize.height()) << quint32(m_ticksPerSecond) << quint32(1)
        << unknownLength;
    return bytes;
}

bool VideoStream::draw(const QImage &image)
{
    const auto rowOf = [](const QImage &of, int y) { return reinterpret_cast<const QRgb *>(of.constScanLine(y)); };
    const auto isNew = [&](int y) {
        return m_drawn.isNull() || std::memcmp(rowOf(image, y), rowOf(m_drawn, y), m_size.width() * sizeof(QRgb)) != 0;
    };
    if (image.cacheKey() == m_drawn.cacheKey())
        return false;
    bool isChanged = false;
    for (int upper = 0; upper < m_size.height(); upper += 2) {
        const int lower = std::min(upper + 1, m_size.height() - 1);
        if (isNew(upper) || isNew(lower)) {
            convertRowPair(rowOf(image, upper), rowOf(image, lower), upper / 2);
            isChanged = true;
        }
    }
    m_drawn = image;
    return isChanged;
}

const QByteArray &VideoStream::frameAt(qint64 tick)
{
    qToLittleEndian(tick, m_frame.data() + sizeof(quint32));
    return m_frame;
}

void VideoStream::convertRowPair(const QRgb *upper, const QRgb *lower, int pair)
{
    const int width = m_size.width();
    const qsizetype stride = m_evenSize.width();
    const qsizetype pixels = stride * m_evenSize.height();
    auto *planes = reinterpret_cast<uchar *>(m_frame.data()) + frameHeaderSize;
    uchar *luma = planes + stride * 2 * pair;
    convertLuma(upper, width, luma);
    convertLuma(lower, width, luma + stride);
    uchar *blueness = planes + pixels + stride / 2 * pair;
    uchar *redness = blueness + pixels / 4;
    for (qsizetype x = 0; x < width / 2; ++x)
        std::tie(blueness[x], redness[x]) = chromaOf(upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1]);
    if (const int last = width - 1; width % 2 != 0)
        std::tie(blueness[last / 2], redness[last / 2]) = chromaOf(upper[last], upper[last], lower[last], lower[last]);
}

} // namespace glovebox
