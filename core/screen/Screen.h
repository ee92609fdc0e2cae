#pragma once

#include "base/Async.h"
#include "screen/RfbDecoder.h"

#include <QLocalSocket>

#include <memory>

namespace glovebox {

struct SettledFrame {
    QImage image;
    /// False if the screen was still changing when the ceiling was reached.
    bool settled = false;
};

/// A live copy of a VM's screen.
class Screen : public QObject, public std::enable_shared_from_this<Screen> {
    Q_OBJECT

public:
    /// How long nothing but a caret or a clock may change before the screen counts as settled.
    static constexpr Milliseconds quietPeriod{100};

    explicit Screen(std::unique_ptr<QLocalSocket> socket);

    /// The last whole frame. Null before the first.
    const QImage &frame() const { return m_frame; }

    /// A frame with everything that was drawn before this call.
    Task<Result<QImage>> freshFrame();

    /// For how long the screen had been quiet at the last fresh frame, counted from `notBefore` (an uptime) at most.
    Milliseconds stillFor(Milliseconds notBefore = 0ms) const;

    /// A fresh frame, once the screen has been quiet for `quietPeriod`; or the frame at the ceiling.
    Task<Result<SettledFrame>> settledFrame(Milliseconds ceiling);

    /// Makes QEMU look for changes now. A live view calls it regularly.
    void poll();

    /// Shows the other's display from now on, and leaves the other closed.
    void takeOver(Screen &other);

    void close(const QString &reason);

Q_SIGNALS:
    void changed(const QRegion &region);
    void closed(const QString &reason);

private:
    void listen();
    void readUpdates();
    void apply(const RfbUpdate &update);
    QRect probeArea() const;

    std::unique_ptr<QLocalSocket> m_socket;
    RfbDecoder m_decoder;
    QImage m_frame;
    bool m_resizing = true;
    Milliseconds m_lastRealChange{0};
    qint64 m_probesAnswered = 0;
    Milliseconds m_lastAnswerAt{0};
    bool m_lastAnswerWasExact = false;
    bool m_probing = false;
    std::optional<QString> m_closeReason;
    Notifier m_updated;
};

} // namespace glovebox
