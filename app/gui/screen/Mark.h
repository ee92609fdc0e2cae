#pragma once

#include <QJsonValue>
#include <QPolygon>
#include <QTransform>

class QPainter;

namespace glovebox {

/// Where an action used the pointer, in the guest's pixels.
struct Mark {
    QPolygon points;
    bool isDrag = false;

    /// From an action event or an approval.
    static Mark of(const QJsonObject &action);

    bool isEmpty() const { return points.isEmpty(); }
    /// Rings, and an arrow for a drag, in a colour that shows on any picture. `toView` maps the guest's pixels.
    void paint(QPainter &painter, const QTransform &toView) const;
};

inline constexpr QRgb markColor = 0xffff2d78;

} // namespace glovebox
