#pragma once

#include "record/StripCoder.h"

namespace glovebox {

/// One state of the screen, as the table `frames` holds it. docs/reference/session-format.md describes the bytes.
struct PackedFrame {
    /// A key frame needs no earlier one.
    bool isKey = true;
    /// 0 by 0 while the screen is hidden from the record.
    QSize size{0, 0};
    QByteArray tiles;
};

/// Packs a screen's successive states into what changed.
class FramePacker {
public:
    /// Empty if nothing changed. A null image hides the screen.
    std::optional<PackedFrame> pack(const QImage &screen);

    /// For when a packed frame was lost: the next is a key frame.
    void forget() { m_previous.reset(); }

private:
    PackedFrame packKey(const QImage &image);
    /// Every frame of a film would be slow as strips, and end up as a key frame all the same.
    bool seesAFilm() const { return m_keysInARow >= 2; }

    std::optional<QImage> m_previous;
    StripCoder m_strips;
    qint64 m_framesSinceKey = 0;
    qint64 m_workOfKey = 0;
    qint64 m_keysInARow = 0;
};

/// Follows packed frames, which may be anyone's.
class FrameUnpacker {
public:
    /// No reader need go further back for a key frame.
    static constexpr qint64 maxFramesSinceKey = 1000;

    /// After an error, only a key frame can follow.
    Result<> apply(const PackedFrame &frame);

    /// Null while the screen is hidden.
    const QImage &screen() const { return m_screen; }

private:
    QImage m_screen;
    StripCoder m_strips;
    qint64 m_tiledPixelsSinceKey = 0;
};

/// Whether a frame's claims about its size are within the limits and agree, without unpacking it.
Result<> checkFrame(const PackedFrame &frame);

} // namespace glovebox
