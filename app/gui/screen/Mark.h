#pragma once

#include <QJsonValue>
#include <QPolygon>
#include <QRgb>
#include <QTransform>

class QPainter;

namespace glovebox {

/// Where an action aimed, in the guest's pixels.
struct Mark {
    QPolygon points;
    bool isDrag = false;
    /// The control or the words that were read there.
    QRect target;

    /// From an action event or an approval.
    static Mark of(const QJsonObject &action);

    bool isEmpty() const { return points.isEmpty() && target.isEmpty(); }
    /// What a close-up should show.
    QRect focus() const;
    /// A frame for the target, rings, and an arrow for a drag, in a colour that shows on any picture. `toView` maps the
    /// guest's pixels.
    void paint(QPainter &painter, const QTransform &toView) const;
};

inline constexpr QRgb markColor = 0xffff2d78;

} // namespace glovebox
