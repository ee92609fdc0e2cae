#include "screen/Mark.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QPainter>
#include <QPainterPath>

namespace glovebox {

Mark Mark::of(const QJsonObject &action)
{
    Mark mark{.isDrag = action["type"] == "drag"};
    for (const auto &point : action["points"].toArray())
        mark.points += QPoint(point[0].toInt(), point[1].toInt());
    return mark;
}

void Mark::paint(QPainter &painter, const QTransform &toView) const
{
    constexpr qreal radius = 12;
    const QPolygonF path = toView.map(QPolygonF(points).translated(0.5, 0.5));
    QPainterPath shape;
    if (isDrag && path.size() > 1) {
        shape.addEllipse(path.first(), radius / 2, radius / 2);
        shape.addPolygon(path);
        const qreal backwards = QLineF(path.last(), path[path.size() - 2]).angle();
        for (const qreal side : {-28, 28}) {
            shape.moveTo(path.last());
            shape.lineTo(path.last() + QLineF::fromPolar(radius, backwards + side).p2());
        }
    } else {
        // An open ring leaves the target itself readable.
        for (const QPointF point : path)
            shape.addEllipse(point, radius, radius);
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.strokePath(shape, QPen(Qt::white, 5.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.strokePath(shape, QPen(QColor(markColor), 3, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
}

} // namespace glovebox
