#include "screen/ScreenView.h"

#include "base/Clock.h"
#include "look/Colors.h"
#include "look/Fonts.h"
#include "widgets/Parts.h"

#include <QJsonArray>
#include <QPainter>

#include <cmath>
#include <cstring>

namespace glovebox {

namespace {

constexpr Milliseconds markLifetime = 5s;
constexpr Milliseconds markFading = 1s;

} // namespace

ScreenView::ScreenView()
{
    named(this, "screen", tr("The sandbox's screen, view only"));
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(240, 160);
    m_fading.setInterval(60ms);
    connect(&m_fading, &QTimer::timeout, this, &ScreenView::fade);
}

void ScreenView::apply(const Message &untrusted)
{
    constexpr int longestSide = 8192;
    constexpr qsizetype pixelSize = 4;
    const QSize size(untrusted.json["width"].toInt(), untrusted.json["height"].toInt());
    if (size.isEmpty() || size.width() > longestSide || size.height() > longestSide)
        return;
    if (size != m_frame.size()) {
        m_frame = QImage(size, QImage::Format_RGB32);
        m_frame.fill(Qt::black);
    }
    QByteArrayView pixels(untrusted.blob);
    for (const auto &numbers : untrusted.json["rects"].toArray()) {
        const qsizetype x = numbers[0].toInt();
        const int y = numbers[1].toInt();
        const qsizetype rowSize = numbers[2].toInt() * pixelSize;
        const int rows = numbers[3].toInt();
        if (x < 0 || y < 0 || rowSize <= 0 || rows <= 0 || x * pixelSize + rowSize > m_frame.bytesPerLine() ||
            rows > size.height() - y || rowSize * rows > pixels.size())
            break;
        for (int line = y; line < y + rows; ++line) {
            std::memcpy(m_frame.scanLine(line) + x * pixelSize, pixels.data(), rowSize);
            pixels = pixels.sliced(rowSize);
        }
    }
    m_fitted = {};
    update();
}

// In whole device pixels, and enlarged only by whole factors, so that text stays sharp.
QRectF ScreenView::pictureRect() const
{
    constexpr int margin = 14;
    const qreal ratio = devicePixelRatioF();
    const QSizeF room = QSizeF(size() - QSize(2 * margin, 2 * margin)) * ratio;
    const qreal fit = std::min(room.width() / m_frame.width(), room.height() / m_frame.height());
    const QSize pixels = (m_frame.size() * (fit > 1 ? std::floor(fit) : fit)).expandedTo({1, 1});
    const QSize spare = (size() * ratio - pixels) / 2;
    return {QPointF(spare.width(), spare.height()) / ratio, QSizeF(pixels) / ratio};
}

QTransform ScreenView::toView() const
{
    if (m_frame.isNull())
        return {};
    const QRectF picture = pictureRect();
    return QTransform::fromTranslate(picture.x(), picture.y())
        .scale(picture.width() / m_frame.width(), picture.height() / m_frame.height());
}

void ScreenView::flash(const Mark &mark)
{
    constexpr qsizetype mostFlashes = 4;
    m_flashes += {mark, uptime()};
    if (m_flashes.size() > mostFlashes)
        m_flashes.removeFirst();
    m_fading.start();
    update();
}

void ScreenView::pin(const Mark &mark)
{
    m_pinned = mark;
    update();
}

void ScreenView::setStale(bool stale)
{
    if (std::exchange(m_stale, stale) != stale)
        update();
}

void ScreenView::setHint(const QString &hint)
{
    m_hint = hint;
    update();
}

void ScreenView::fade()
{
    const Milliseconds now = uptime();
    if (now - m_flashes.first().since > markLifetime - markFading)
        update();
    m_flashes.removeIf([now](const Flash &flash) { return now - flash.since > markLifetime; });
    if (m_flashes.isEmpty())
        m_fading.stop();
}

void ScreenView::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    painter.fillRect(rect(), colors().stage);
    if (m_frame.isNull())
        return;

    const QRectF picture = pictureRect();
    const QSize pixels = (picture.size() * devicePixelRatioF()).toSize();
    if (m_fitted.size() != pixels) {
        const bool shrinks = pixels.width() < m_frame.width();
        m_fitted =
            m_frame.scaled(pixels, Qt::IgnoreAspectRatio, shrinks ? Qt::SmoothTransformation : Qt::FastTransformation);
    }
    painter.fillRect(picture.adjusted(-1, -1, 1, 1), blended(colors().border, colors().text, 0.1F));
    painter.drawImage(picture, m_fitted);
    if (m_stale || !m_hint.isEmpty()) {
        painter.setOpacity(m_stale ? 0.6 : 0.88);
        painter.fillRect(picture, colors().stage);
        painter.setOpacity(1);
        painter.setFont(fontFor(TextStyle::Title));
        painter.setPen(colors().accent);
        painter.drawText(picture, Qt::AlignCenter | Qt::TextWordWrap, m_hint);
    }

    m_pinned.paint(painter, toView());
    for (const Flash &flash : std::as_const(m_flashes)) {
        const std::chrono::duration<qreal> left = markLifetime - (uptime() - flash.since);
        painter.setOpacity(std::clamp(left / markFading, 0.0, 1.0));
        flash.mark.paint(painter, toView());
    }
}

} // namespace glovebox
