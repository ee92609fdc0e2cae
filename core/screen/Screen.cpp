#include "screen/Screen.h"

#include "base/Clock.h"
#include "base/Units.h"

#include <QScopeGuard>

#include <algorithm>

namespace glovebox {

namespace {

/// A caret, or the last digits of a clock: too little to mean that a program is still drawing.
bool isMinorChange(const QRect &bounds)
{
    constexpr int tallestLine = 64;
    constexpr int largestArea = 600;
    return bounds.height() <= tallestLine && bounds.width() * bounds.height() <= largestArea;
}

} // namespace

Screen::Screen(std::unique_ptr<QLocalSocket> socket) : m_socket(std::move(socket))
{
    m_socket->setReadBufferSize(MiB);
    listen();
}

void Screen::listen()
{
    connect(m_socket.get(), &QLocalSocket::readyRead, this, &Screen::readUpdates);
    const auto closeIfLost = [this] {
        if (m_socket->state() != QLocalSocket::ConnectedState)
            close("The VM stopped.");
    };
    connect(m_socket.get(), &QLocalSocket::disconnected, this, closeIfLost, Qt::QueuedConnection);
    QMetaObject::invokeMethod(this, closeIfLost, Qt::QueuedConnection);
}

void Screen::takeOver(Screen &other)
{
    m_socket->disconnect(this);
    other.m_socket->disconnect(&other);
    std::swap(m_socket, other.m_socket);
    std::swap(m_decoder, other.m_decoder);
    m_frame = other.m_frame;
    m_resizing = other.m_resizing;
    other.close("Another screen shows this display.");
    listen();
    m_lastRealChange = uptime();
    // A probe that is under way would wait for the old display.
    ++m_probesAnswered;
    m_lastAnswerAt = uptime();
    m_lastAnswerWasExact = false;
    m_updated.notify();
    Q_EMIT changed(m_frame.rect());
}

Task<Result<QImage>> Screen::freshFrame()
{
    constexpr Milliseconds timeout = 20s;
    const auto self = shared_from_this();
    const auto waitUntil = [this, timeout](auto condition) {
        return m_updated.waitUntil([this, condition] { return m_closeReason || condition(); }, timeout);
    };
    const auto problem = [this] { return failure(m_closeReason.value_or("The VM's display does not answer.")); };

    // One probe at a time, so that an answer cannot belong to an earlier question.
    if (!co_await waitUntil([this] { return !m_probing && !m_resizing; }))
        co_return problem();
    m_probing = true;
    const auto endProbing = qScopeGuard([this] {
        m_probing = false;
        m_updated.notify();
    });
    // QEMU answers a request for an unchanged area only after it has looked at the whole screen. If the answer is
    // part of a larger rectangle, that may have been under way before we asked, so we ask again.
    for (int round = 0; round < 2 && !m_closeReason; ++round) {
        const qint64 answeredBefore = m_probesAnswered;
        m_decoder.requestArea(probeArea());
        poll();
        if (!co_await waitUntil([this, answeredBefore] { return m_probesAnswered > answeredBefore && !m_resizing; }))
            co_return problem();
        if (m_lastAnswerWasExact)
            break;
    }
    if (m_closeReason)
        co_return problem();
    co_return m_frame;
}

Milliseconds Screen::stillFor(Milliseconds notBefore) const
{
    // Time since the answer says nothing of the screen: this process may have stood still.
    return m_lastAnswerAt - std::max(m_lastRealChange, notBefore);
}

Task<Result<SettledFrame>> Screen::settledFrame(Milliseconds ceiling)
{
    const auto self = shared_from_this();
    const Milliseconds deadline = uptime() + ceiling;
    while (true) {
        GB_CO_LET(const QImage image, co_await freshFrame());
        const bool settled = stillFor() >= quietPeriod;
        if (settled || m_lastAnswerAt >= deadline)
            co_return SettledFrame{image, settled};
    }
}

void Screen::poll()
{
    if (m_closeReason || m_socket->state() != QLocalSocket::ConnectedState || m_socket->bytesToWrite() > MiB)
        return;
    m_decoder.wakeServer();
    m_socket->write(m_decoder.takeOutput());
}

void Screen::close(const QString &reason)
{
    if (m_closeReason)
        return;
    m_closeReason = reason;
    m_socket->abort();
    m_updated.notify();
    Q_EMIT closed(reason);
}

void Screen::readUpdates()
{
    const auto updates = m_decoder.feed(m_socket->readAll());
    if (!updates) {
        close(updates.error().message);
        return;
    }
    // Each update is answered with a request, and poll() leaves off well before this.
    if (m_socket->bytesToWrite() > 2 * MiB) {
        close("The display has stopped reading.");
        return;
    }
    m_socket->write(m_decoder.takeOutput());
    for (const RfbUpdate &update : *updates)
        apply(update);
}

void Screen::apply(const RfbUpdate &update)
{
    constexpr size_t maxRectangles = 64;
    const bool wasResizing = std::exchange(m_resizing, update.frame.isNull());
    if (m_resizing)
        return;
    const bool isNewScreen = wasResizing || update.frame.size() != m_frame.size();
    m_frame = update.frame;

    const QRect probe = probeArea();
    const auto answer = std::ranges::find_if(update.sent, [&](const QRect &sent) { return sent.contains(probe); });
    if (answer != update.sent.end() || isNewScreen) {
        ++m_probesAnswered;
        m_lastAnswerAt = uptime();
        m_lastAnswerWasExact = !isNewScreen && answer->height() == probe.height();
    }

    QRect bounds = isNewScreen ? m_frame.rect() : QRect();
    QRegion region;
    for (const QRect &rectangle : update.changed) {
        bounds |= rectangle;
        if (update.changed.size() <= maxRectangles)
            region += rectangle;
    }
    if (!isMinorChange(bounds))
        m_lastRealChange = uptime();
    m_updated.notify();
    if (!bounds.isEmpty())
        Q_EMIT changed(isNewScreen || region.isEmpty() ? QRegion(bounds) : region);
}

QRect Screen::probeArea() const
{
    return {0, m_frame.height() - 1, 1, 1};
}

} // namespace glovebox
