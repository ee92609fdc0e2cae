#include "approval/TargetPicture.h"

#include "look/Colors.h"
#include "widgets/Parts.h"

#include <QPainter>

namespace glovebox {

namespace {

constexpr int closeUpHeight = 76;
constexpr int closeUpGap = 6;

void outline(QPainter &painter, const QRect &area)
{
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setPen(blended(colors().border, colors().text, 0.1F));
    painter.drawRect(area.adjusted(0, 0, -1, -1));
}

} // namespace

TargetPicture::TargetPicture(QImage picture, Mark mark) : m_picture(std::move(picture)), m_mark(std::move(mark))
{
    named(this, "cardPicture", tr("The screen when the agent asked"));
}

int TargetPicture::overviewHeight(int width) const
{
    return width * m_picture.height() / m_picture.width();
}

int TargetPicture::heightForWidth(int width) const
{
    return overviewHeight(width) + (m_mark.isEmpty() ? 0 : closeUpGap + closeUpHeight);
}

void TargetPicture::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    const QRect overview(0, 0, width(), overviewHeight(width()));
    paintOverview(painter, overview);
    if (!m_mark.isEmpty())
        paintCloseUp(painter, {0, overview.height() + closeUpGap, width(), closeUpHeight});
}

void TargetPicture::paintOverview(QPainter &painter, const QRect &area)
{
    if (const QSize pixels = area.size() * devicePixelRatioF(); m_overview.size() != pixels)
        m_overview = m_picture.scaled(pixels, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    const qreal scale = qreal(area.width()) / m_picture.width();
    painter.setClipRect(area);
    painter.drawImage(area, m_overview);
    m_mark.paint(painter, QTransform::fromScale(scale, scale));
    outline(painter, area);
}

void TargetPicture::paintCloseUp(QPainter &painter, const QRect &area) const
{
    constexpr qreal zoom = 1.5;
    QRectF shown(QPointF(), QSizeF(area.size()) / zoom);
    shown.moveCenter(m_mark.points.last());
    shown.moveTo(std::max(0.0, std::min(shown.x(), m_picture.width() - shown.width())),
                 std::max(0.0, std::min(shown.y(), m_picture.height() - shown.height())));
    painter.setClipRect(area);
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.drawImage(area, m_picture, shown);
    m_mark.paint(painter,
                 QTransform::fromTranslate(area.x(), area.y()).scale(zoom, zoom).translate(-shown.x(), -shown.y()));
    outline(painter, area);
}

} // namespace glovebox
