#include "base/Worker.h"
#include "service/operator/OperatorRequest.h"

namespace glovebox {

namespace {

void sendPixels(const OperatorRequest &request, const QImage &frame, const QRegion &region, qint64 since)
{
    constexpr int maxRectangles = 128;
    constexpr qsizetype pixelBytes = sizeof(QRgb);
    QJsonArray rectangles;
    QByteArray pixels;
    for (const QRect &area :
         (region.rectCount() > maxRectangles ? QRegion(region.boundingRect()) : region) & frame.rect()) {
        rectangles.append(QJsonArray{area.x(), area.y(), area.width(), area.height()});
        for (int y = area.top(); y <= area.bottom(); ++y)
            pixels.append(reinterpret_cast<const char *>(frame.constScanLine(y)) + area.x() * pixelBytes,
                          area.width() * pixelBytes);
    }
    request.update({{"width", frame.width()}, {"height", frame.height()}, {"rects", rectangles}, {"since_ms", since}},
                   pixels);
}

/// Sends what has changed of the frame at `width`, and rests, since a wall shows many.
Task<> sendThumbnail(OperatorRequest request, QImage frame, QRect changed, int width, qint64 since)
{
    constexpr Milliseconds rest = 400ms;
    const QSize size =
        frame.size().scaled(frame.size().boundedTo({width, width}), Qt::KeepAspectRatio).expandedTo({1, 1});
    const QImage small = co_await runBlocking(
        [frame, size] { return frame.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation); });
    const QTransform toSmall =
        QTransform::fromScale(qreal(size.width()) / frame.width(), qreal(size.height()) / frame.height());
    // Smoothing spreads a change to its neighbours.
    sendPixels(request, small, toSmall.mapRect(changed).adjusted(-2, -2, 2, 2), since);
    co_await sleepFor(rest, request.cancel);
}

Task<Result<Message>> watchScreen(OperatorRequest request)
{
    const int thumbnail = request.params["thumbnail"].toInt();
    const Milliseconds pollInterval = thumbnail > 0 ? 500ms : 100ms;
    constexpr int maxRectangles = 1024;
    const auto &desktop = request.sandbox->context()->desktop;
    if (!co_await request.waitFor([&desktop] { return desktop != nullptr; }))
        co_return Message();

    Screen &screen = desktop->screen();
    QRegion unsent = screen.frame().rect();
    Milliseconds unsentSince = uptime();
    const Notifier changed;
    const QObject subscription;
    QObject::connect(&screen, &Screen::changed, &subscription, [&](const QRegion &region) {
        if (unsent.isEmpty())
            unsentSince = uptime();
        unsent += region;
        if (unsent.rectCount() > maxRectangles)
            unsent = unsent.boundingRect();
        changed.notify();
    });
    while (request.sandbox->state() < Sandbox::State::Stopping && co_await request.drained()) {
        if (!co_await changed.waitUntil([&unsent] { return !unsent.isEmpty(); }, pollInterval, request.cancel)) {
            screen.poll();
            continue;
        }
        const QRegion region = std::exchange(unsent, {});
        if (thumbnail > 0)
            co_await sendThumbnail(request, screen.frame(), region.boundingRect(), thumbnail, unsentSince.count());
        else
            sendPixels(request, screen.frame(), region, unsentSince.count());
    }
    co_return Message();
}

Task<Result<Message>> watchEvents(OperatorRequest request)
{
    const auto &log = request.sandbox->context()->log;
    if (!co_await request.waitFor([&log] { return log != nullptr; }))
        co_return Message();

    qint64 sent = 0;
    const auto hasNews = [&] { return !log->recent().empty() && log->recent().back().seq > sent; };
    while (co_await log->changed().waitUntil([&] { return hasNews() || log->isClosed(); }, noTimeout, request.cancel) &&
           hasNews() && co_await request.drained()) {
        QJsonArray events;
        for (const Event &event : log->recent()) {
            if (event.seq > sent)
                events.append(event.toJson());
        }
        sent = log->recent().back().seq;
        request.update({{"events", events}});
    }
    co_return Message();
}

} // namespace

OperatorMethods watchMethods()
{
    return {{"screen.watch", watchScreen}, {"events.watch", watchEvents}};
}

} // namespace glovebox
