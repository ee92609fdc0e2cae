#include "screen/RfbDecoder.h"

#include "base/Units.h"

#include <QtEndian>

namespace glovebox {

namespace {

constexpr qint32 rawEncoding = 0;
constexpr qint32 desktopSizeEncoding = -223;
/// Asking for the cursor's shape keeps it out of the pixels.
constexpr qint32 cursorEncoding = -239;
constexpr qsizetype bytesPerPixel = 4;
constexpr qint64 maxServerTextLength = MiB;
constexpr qint64 maxFrameBytesAtOnce = 256 * MiB;

template <typename... Numbers>
QByteArray bigEndian(Numbers... numbers)
{
    QByteArray bytes;
    const auto append = [&bytes](auto number) {
        const auto swapped = qToBigEndian(number);
        bytes.append(reinterpret_cast<const char *>(&swapped), sizeof swapped);
    };
    (append(numbers), ...);
    return bytes;
}

QByteArray formatAndEncodings()
{
    // SetPixelFormat: 32 bits, depth 24, little-endian, true colour, as 0x00RRGGBB. Then SetEncodings.
    return bigEndian(quint32(0), quint8(32), quint8(24), quint8(0), quint8(1), quint16(255), quint16(255), quint16(255),
                     quint8(16), quint8(8), quint32(0)) +
           bigEndian(quint8(2), quint8(0), quint16(3), rawEncoding, desktopSizeEncoding, cursorEncoding);
}

} // namespace

template <typename T>
T RfbDecoder::peek(qsizetype offset) const
{
    return qFromBigEndian<T>(m_input.constData() + m_position + offset);
}

Result<std::vector<RfbUpdate>> RfbDecoder::feed(const QByteArray &untrusted)
{
    m_input = m_input.sliced(std::exchange(m_position, 0)) + untrusted;
    // A resize, or one pixel drawn over a finished frame, takes some 20 bytes to ask for and costs a whole screen.
    qint64 allocated = 0;
    for (bool progressed = true; progressed;) {
        const uchar *const pixels = m_frame.constBits();
        GB_LET(progressed, step());
        allocated += m_frame.constBits() == pixels ? 0 : m_frame.sizeInBytes();
        if (allocated > maxFrameBytesAtOnce)
            return failure("The display sent too many screens at once.");
    }
    return std::exchange(m_finished, {});
}

void RfbDecoder::wakeServer()
{
    constexpr quint32 voidSymbol = 0xffffff;
    if (!m_frame.isNull())
        m_output += bigEndian(quint8(4), quint8(0), quint16(0), voidSymbol);
}

Result<bool> RfbDecoder::step()
{
    const qint64 skipped = std::min<qint64>(m_bytesToSkip, available());
    m_position += skipped;
    m_bytesToSkip -= skipped;
    if (available() == 0)
        return false;
    switch (m_stage) {
    case Stage::MessageStart:
        return readMessageStart();
    case Stage::Rectangle:
        return readRectangle();
    case Stage::Pixels:
        return readPixelRow();
    default:
        return readHandshake();
    }
}

Result<bool> RfbDecoder::readHandshake()
{
    const QByteArray version = "RFB 003.008\n";
    constexpr char noAuthentication = 1;
    if (m_stage == Stage::Version && available() >= version.size()) {
        if (m_input.sliced(m_position, version.size()) != version)
            return failure("The display does not speak RFB 3.8.");
        m_position += version.size();
        m_output += version;
        m_stage = Stage::Security;
    } else if (m_stage == Stage::Security && available() > peek<quint8>(0)) {
        const qsizetype choices = peek<quint8>(0);
        if (!m_input.sliced(m_position + 1, choices).contains(noAuthentication))
            return failure("The display asks for a password.");
        m_position += 1 + choices;
        m_output += noAuthentication;
        m_stage = Stage::SecurityResult;
    } else if (m_stage == Stage::SecurityResult && available() >= 4) {
        if (peek<quint32>(0) != 0)
            return failure("The display refused the connection.");
        m_position += 4;
        m_output += '\1'; // Share the display with other clients.
        m_stage = Stage::ServerInit;
    } else if (m_stage == Stage::ServerInit && available() >= 24) {
        m_bytesToSkip = peek<quint32>(20);
        if (m_bytesToSkip > maxServerTextLength)
            return failure("The display's name is too long.");
        m_output += formatAndEncodings();
        GB_TRY(resize({peek<quint16>(0), peek<quint16>(2)}));
        m_position += 24;
        m_stage = Stage::MessageStart;
    } else {
        return false;
    }
    return true;
}

Result<bool> RfbDecoder::readMessageStart()
{
    enum Type : quint8 { FramebufferUpdate = 0, Bell = 2, ServerCutText = 3 };
    switch (const auto type = peek<quint8>(0)) {
    case FramebufferUpdate:
        if (available() < 4)
            return false;
        m_rectanglesLeft = peek<quint16>(2) + 1;
        m_position += 4;
        finishRectangle();
        return true;
    case Bell:
        m_position += 1;
        return true;
    case ServerCutText:
        if (available() < 8)
            return false;
        m_bytesToSkip = peek<quint32>(4);
        m_position += 8;
        return m_bytesToSkip <= maxServerTextLength ? Result<bool>(true) : failure("The display sent too much text.");
    default:
        return failure("The display sent a message of unknown type %1.", int(type));
    }
}

Result<bool> RfbDecoder::readRectangle()
{
    if (available() < 12)
        return false;
    const QRect area(peek<quint16>(0), peek<quint16>(2), peek<quint16>(4), peek<quint16>(6));
    const auto encoding = peek<qint32>(8);
    m_position += 12;
    if (encoding == desktopSizeEncoding) {
        GB_TRY(resize(area.size()));
    } else if (encoding == cursorEncoding) {
        const qint64 maskRowBytes = (area.width() + 7) / 8;
        m_bytesToSkip = area.height() * (area.width() * bytesPerPixel + maskRowBytes);
    } else if (encoding != rawEncoding) {
        return failure("The display used encoding %1, which was not offered.", encoding);
    } else if (!area.isEmpty()) {
        if (!m_frame.rect().contains(area))
            return failure("The display drew outside the screen.");
        m_update.sent.push_back(area);
        m_rowsLeft = area;
        m_stage = Stage::Pixels;
        return true;
    }
    finishRectangle();
    return true;
}

bool RfbDecoder::readPixelRow()
{
    const int width = m_rowsLeft.width();
    if (available() < width * bytesPerPixel)
        return false;
    const int y = m_rowsLeft.top();
    const char *source = m_input.constData() + m_position;
    const auto pixelAt = [source](int x) { return qFromLittleEndian<QRgb>(source + x * bytesPerPixel) | 0xff000000; };
    const auto *old = reinterpret_cast<const QRgb *>(m_frame.constScanLine(y)) + m_rowsLeft.left();
    int first = 0;
    int last = width - 1;
    while (first <= last && pixelAt(first) == old[first])
        ++first;
    while (last > first && pixelAt(last) == old[last])
        --last;
    if (first <= last) {
        auto *row = reinterpret_cast<QRgb *>(m_frame.scanLine(y)) + m_rowsLeft.left();
        for (int x = first; x <= last; ++x)
            row[x] = pixelAt(x);
        m_changed |= QRect(m_rowsLeft.left() + first, y, last - first + 1, 1);
    }
    m_position += width * bytesPerPixel;
    m_rowsLeft.setTop(y + 1);
    if (m_rowsLeft.isEmpty()) {
        if (!m_changed.isEmpty())
            m_update.changed.push_back(std::exchange(m_changed, {}));
        if (!m_unpainted.isEmpty())
            m_unpainted -= m_update.sent.back();
        finishRectangle();
    }
    return true;
}

void RfbDecoder::finishRectangle()
{
    m_stage = --m_rectanglesLeft > 0 ? Stage::Rectangle : Stage::MessageStart;
    if (m_rectanglesLeft > 0)
        return;
    if (m_unpainted.isEmpty())
        m_update.frame = m_frame;
    m_finished.push_back(std::exchange(m_update, {}));
    request(m_frame.rect(), m_unpainted.isEmpty());
}

Result<> RfbDecoder::resize(QSize size)
{
    if (size.isEmpty() || size.boundedTo(largestScreen) != size)
        return failure("The display claims a size of %1x%2.", size.width(), size.height());
    m_frame = QImage(size, QImage::Format_RGB32);
    m_frame.fill(Qt::black);
    m_unpainted = m_frame.rect();
    request(m_frame.rect(), false);
    return {};
}

void RfbDecoder::request(const QRect &area, bool onlyChanges)
{
    m_output += bigEndian(quint8(3), quint8(onlyChanges), quint16(area.x()), quint16(area.y()), quint16(area.width()),
                          quint16(area.height()));
}

} // namespace glovebox
