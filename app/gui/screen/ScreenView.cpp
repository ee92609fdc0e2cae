#include "screen/ScreenView.h"

#include "base/Clock.h"
#include "look/Colors.h"
#include "look/Fonts.h"
#include "screen/LiveFrame.h"

#include <QPainter>

#include <cmath>

namespace glovebox {

namespace {

constexpr Milliseconds markLifetime = 5s;
constexpr Milliseconds markFading = 1s;
constexpr QSize screenMargins(28, 28);

} // namespace

ScreenView::ScreenView()
{
    setObjectName("screen");
    setInteractive(false);
    setAttribute(Qt::WA_OpaquePaintEvent);
    claimRoom();
    m_fading.setInterval(60ms);
    connect(&m_fading, &QTimer::timeout, this, &ScreenView::fade);
}

void ScreenView::apply(const Message &untrusted)
{
    const QRect changed = applyScreenUpdate(m_frame, untrusted);
    m_fitted = {};
    claimRoom();
    if (changed == m_frame.rect())
        update();
    else // Smoothing spreads a change to its neighbours.
        update(toView().mapRect(changed.adjusted(-2, -2, 2, 2)).adjusted(-2, -2, 2, 2));
}

void ScreenView::setFrame(const QImage &frame)
{
    if (frame.cacheKey() == m_frame.cacheKey())
        return;
    m_frame = frame;
    m_fitted = {};
    update();
}

void ScreenView::setActualSize(bool actual)
{
    m_isActualSize = actual;
    claimRoom();
    update();
}

// A whole number of the device's pixels for each of the guest's, so that text stays sharp.
qreal ScreenView::actualScale() const
{
    return std::max(1.0, std::floor(devicePixelRatioF()));
}

void ScreenView::claimRoom()
{
    const QSize actual = m_frame.size() * (actualScale() / devicePixelRatioF()) + screenMargins;
    setMinimumSize(m_isActualSize ? actual : QSize(240, 160));
}

// In whole device pixels.
QRectF ScreenView::pictureRect() const
{
    const qreal ratio = devicePixelRatioF();
    const QSizeF room = QSizeF(size() - screenMargins) * ratio;
    const qreal fit = std::min(room.width() / m_frame.width(), room.height() / m_frame.height());
    // A little more size is not worth blurred text.
    const qreal sharp = fit > 1 && fit < 1.1 * std::floor(fit) ? std::floor(fit) : fit;
    const QSize pixels = (m_frame.size() * (m_isActualSize ? actualScale() : sharp)).expandedTo({1, 1});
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
    constexpr qsizetype maxFlashes = 4;
    m_flashes += {mark, uptime()};
    if (m_flashes.size() > maxFlashes)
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

void ScreenView::setInteractive(bool interactive)
{
    m_interactive = interactive;
    setAccessibleName(interactive ? tr("The sandbox's screen, which takes your mouse and keyboard")
                                  : tr("The sandbox's screen, view only"));
    setFocusPolicy(interactive ? Qt::StrongFocus : Qt::NoFocus);
    setMouseTracking(interactive);
    setAttribute(Qt::WA_InputMethodEnabled, interactive);
    if (!interactive)
        clearFocus();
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

void ScreenView::paintPicture(QPainter &painter, const QRectF &picture)
{
    const QSize pixels = (picture.size() * devicePixelRatioF()).toSize();
    // Interpolating costs only what is repainted. Averaging takes the whole frame, but keeps small text readable.
    constexpr qreal leastInterpolated = 0.6;
    if (pixels.width() >= leastInterpolated * m_frame.width()) {
        painter.setRenderHint(QPainter::SmoothPixmapTransform, pixels.width() % m_frame.width() != 0);
        painter.drawImage(picture, m_frame);
        return;
    }
    if (m_fitted.size() != pixels)
        m_fitted = m_frame.scaled(pixels, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    painter.drawImage(picture, m_fitted);
}

void ScreenView::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    if (m_frame.isNull()) {
        painter.fillRect(rect(), colors().stage);
        painter.setPen(colors().muted);
        painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap, m_hint);
        return;
    }

    const QRectF picture = pictureRect();
    painter.setClipRegion(QRegion(rect()) - picture.toRect().adjusted(1, 1, -1, -1));
    painter.fillRect(rect(), colors().stage);
    painter.fillRect(picture.adjusted(-1, -1, 1, 1), blended(colors().border, colors().text, 0.1F));
    if (m_interactive)
        painter.fillRect(picture.adjusted(-3, -3, 3, 3),
                         blended(colors().stage, colors().accent, hasFocus() ? 1 : 0.35F));
    painter.setClipping(false);
    paintPicture(painter, picture);
    if (m_stale || !m_hint.isEmpty()) {
        painter.setOpacity(m_stale ? 0.6 : 0.88);
        painter.fillRect(picture, colors().stage);
        painter.setOpacity(1);
        painter.setFont(fontFor(TextStyle::Title));
        painter.setPen(colors().accent);
        painter.drawText(picture & visibleRegion().boundingRect(), Qt::AlignCenter | Qt::TextWordWrap, m_hint);
    }

    m_pinned.paint(painter, toView());
    for (const Flash &flash : std::as_const(m_flashes)) {
        const std::chrono::duration<qreal> left = markLifetime - (uptime() - flash.since);
        painter.setOpacity(std::clamp(left / markFading, 0.0, 1.0));
        flash.mark.paint(painter, toView());
    }
}

} // namespace glovebox
