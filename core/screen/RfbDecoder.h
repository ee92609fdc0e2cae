#pragma once

#include "base/Result.h"

#include <QImage>
#include <QRegion>

#include <vector>

namespace glovebox {

/// QEMU's limit.
inline constexpr QSize largestScreen(2560, 2048);

/// One complete FramebufferUpdate.
struct RfbUpdate {
    /// The rectangles that the server sent.
    std::vector<QRect> sent;
    /// Within those, the bounds of the pixels that really differ.
    std::vector<QRect> changed;
    /// The screen after the update; null while the pixels of a new size have yet to arrive.
    QImage frame;
};

/// The client's side of RFB 3.8, with raw pixels, no password, and no I/O of its own.
class RfbDecoder {
public:
    /// Returns the updates that these bytes complete. After an error the stream is beyond repair.
    Result<std::vector<RfbUpdate>> feed(const QByteArray &untrusted);

    /// What the client has to send, since the last call.
    QByteArray takeOutput() { return std::exchange(m_output, {}); }

    /// Asks for `area` whether or not it changed.
    void requestArea(const QRect &area) { request(area, false); }

    /// QEMU looks at an idle screen as seldom as every 3 s, and only input makes it look sooner.
    /// This sends input that never reaches the guest: the release of a key that does not exist.
    void wakeServer();

private:
    enum class Stage { Version, Security, SecurityResult, ServerInit, MessageStart, Rectangle, Pixels };

    /// Consumes one unit of the protocol. False if it has not arrived whole.
    Result<bool> step();
    Result<bool> readHandshake();
    Result<bool> readMessageStart();
    Result<bool> readRectangle();
    bool readPixelRow();
    void finishRectangle();
    Result<> resize(QSize size);
    void request(const QRect &area, bool onlyChanges);

    qsizetype available() const { return m_input.size() - m_position; }
    template <typename T>
    T peek(qsizetype offset) const;

    Stage m_stage = Stage::Version;
    QByteArray m_input;
    qsizetype m_position = 0;
    qint64 m_bytesToSkip = 0;
    QByteArray m_output;

    QImage m_frame;
    QRegion m_unpainted;
    int m_rectanglesLeft = 0;
    QRect m_rowsLeft;
    QRect m_changed;
    RfbUpdate m_update;
    std::vector<RfbUpdate> m_finished;
};

} // namespace glovebox
