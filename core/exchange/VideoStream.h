#pragma once

#include <QImage>

namespace glovebox {

/// Uncompressed video for an encoder to read: IVF, with frames in BT.601's limited range and 4:2:0. Each frame has a
/// time, so a screen that stays is converted, sent and encoded once.
class VideoStream {
public:
    /// Players want even sides, so an odd one repeats its last pixels.
    VideoStream(QSize size, int ticksPerSecond);

    QByteArray header() const;

    /// Of the stream's size, in Format_RGB32. Returns whether it differs from the last.
    bool draw(const QImage &image);
    /// What was last drawn, to be shown from `tick` on.
    const QByteArray &frameAt(qint64 tick);

private:
    void convertRowPair(const QRgb *upper, const QRgb *lower, int pair);

    QSize m_size;
    QSize m_evenSize;
    int m_ticksPerSecond;
    QImage m_drawn;
    /// Its header, and then its planes.
    QByteArray m_frame;
};

} // namespace glovebox
