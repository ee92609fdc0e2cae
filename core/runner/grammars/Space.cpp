#include "runner/grammars/Space.h"

#include <cmath>

namespace glovebox {

Result<QSize> resizedForModel(QSize picture, int step, qint64 leastArea, qint64 mostArea)
{
    constexpr double maxAspectRatio = 200;
    const double width = picture.width();
    const double height = picture.height();
    if (picture.isEmpty() || std::max(width, height) / std::min(width, height) > maxAspectRatio)
        return badInput("This model cannot see a screen of %1x%2.", picture.width(), picture.height());
    const auto inSteps = [&](double scale, double (*round)(double)) {
        const auto side = [&](double length) { return std::max(1, static_cast<int>(round(length / scale / step))); };
        return QSize(side(width), side(height)) * step;
    };
    // A half goes to the even neighbour, as it does in Python.
    const QSize nearest = inSteps(1, std::nearbyint);
    const qint64 area = qint64(nearest.width()) * nearest.height();
    if (area > mostArea)
        return inSteps(std::sqrt(width * height / static_cast<double>(mostArea)), std::floor);
    if (area < leastArea)
        return inSteps(std::sqrt(width * height / static_cast<double>(leastArea)), std::ceil);
    return nearest;
}

Result<QJsonArray> Space::pixelOf(QPointF point) const
{
    const auto isWithin = [](double value, int most) { return value >= 0 && value <= most; };
    if (!isWithin(point.x(), extent.width()) || !isWithin(point.y(), extent.height())) {
        return badInput("The point (%1, %2) is off the screen, which is %3x%4.", point.x(), point.y(), extent.width(),
                        extent.height());
    }
    const auto scaled = [](double value, int from, int to) { return std::min(qRound(value * to / from), to - 1); };
    return QJsonArray{scaled(point.x(), extent.width(), picture.width()),
                      scaled(point.y(), extent.height(), picture.height())};
}

} // namespace glovebox
