#include "approval/TargetPicture.h"

#include "look/Colors.h"
#include "widgets/Parts.h"

#include <QPainter>

namespace glovebox {

namespace {

constexpr int closeUpHeight = 120;
constexpr int closeUpGap = 6;

void outline(QPainter &painter, const QRect &area)
{
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(blended(colors().border, colors().text, 0.1F));
    painter.drawRect(QRectF(area).adjusted(0.5, 0.5, -0.5, -0.5));
}

} // namespace

TargetPicture::TargetPicture(QImage picture, Mark mark, int tallest, Arrangement arrangement)
    : m_picture(std::move(picture)),
      m_mark(std::move(mark)),
      m_tallest(tallest),
      m_isSideBySide(arrangement == Arrangement::SideBySide && !m_mark.isEmpty())
{
    named(this, "cardPicture", tr("The screen when the agent asked"));
}

QSize TargetPicture::overviewSize(int width) const
{
    return m_picture.size().scaled(m_isSideBySide ? width / 2 : width, m_tallest, Qt::KeepAspectRatio);
}

int TargetPicture::heightForWidth(int width) const
{
    return overviewSize(width).height() + (m_mark.isEmpty() || m_isSideBySide ? 0 : closeUpGap + closeUpHeight);
}

QRectF TargetPicture::enlargedPart(QSize closeUp) const
{
    const QRectF target = QRectF(m_mark.focus()).adjusted(-16, -10, 16, 10);
    const qreal fitting = std::min({1.2, closeUp.width() / target.width(), closeUp.height() / target.height()});
    const qreal zoom = std::max(fitting, qreal(closeUp.width()) / m_picture.width());
    QRectF part(QPointF(), QSizeF(closeUp) / zoom);
    // What a button acts on, such as a total, tends to stand above it.
    part.moveCenter(target.center() - QPointF(0, std::max(0.0, part.height() - target.height()) / 3));
    part.moveTo(std::max(0.0, std::min(part.x(), m_picture.width() - part.width())),
                std::max(0.0, std::min(part.y(), m_picture.height() - part.height())));
    return part;
}

void TargetPicture::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    QRect overview(QPoint(), overviewSize(width()));
    if (m_isSideBySide) {
        paintOverview(painter, overview);
        paintCloseUp(painter, QRect(QPoint(overview.width() + closeUpGap, 0), QPoint(width() - 1, overview.bottom())));
        return;
    }
    QRect closeUp(0, overview.height() + closeUpGap, width(), closeUpHeight);
    // Where room is this short, the second may be out of sight, and the target matters more.
    if (!m_mark.isEmpty() && m_tallest < closeUpHeight) {
        closeUp.moveTop(0);
        overview.moveTop(closeUpHeight + closeUpGap);
    }
    paintOverview(painter, overview.translated((width() - overview.width()) / 2, 0));
    if (!m_mark.isEmpty())
        paintCloseUp(painter, closeUp);
}

void TargetPicture::paintOverview(QPainter &painter, const QRect &area)
{
    if (const QSize pixels = area.size() * devicePixelRatioF(); m_overview.size() != pixels)
        m_overview = m_picture.scaled(pixels, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    const qreal scale = qreal(area.width()) / m_picture.width();
    const QTransform toView = QTransform::fromTranslate(area.x(), area.y()).scale(scale, scale);
    painter.setClipRect(area);
    painter.drawImage(area, m_overview);
    m_mark.paint(painter, toView);
    outline(painter, area);
}

void TargetPicture::paintCloseUp(QPainter &painter, const QRect &area) const
{
    const QRectF enlarged = enlargedPart(area.size());
    const qreal zoom = area.width() / enlarged.width();
    painter.setClipRect(area);
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.drawImage(area, m_picture, enlarged);
    m_mark.paint(
        painter,
        QTransform::fromTranslate(area.x(), area.y()).scale(zoom, zoom).translate(-enlarged.x(), -enlarged.y()));
    outline(painter, area);
}

} // namespace glovebox
