#include "action/Viewport.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>

namespace glovebox {

namespace {

bool fitsEveryModel(QSize size)
{
    // Anthropic's smaller tier, the tightest of the vendors' limits.
    constexpr int tileEdge = 28;
    constexpr int maxTiles = 1568;
    constexpr int maxEdgeLength = 1568;
    const auto tiles = [](int pixels) { return (pixels + tileEdge - 1) / tileEdge; };
    return std::max(size.width(), size.height()) <= maxEdgeLength &&
           tiles(size.width()) * tiles(size.height()) <= maxTiles;
}

int rescaled(double value, int from, int to)
{
    return static_cast<int>(std::lround(value * to / from));
}

QPoint rescaledPoint(double x, double y, QSize from, QSize to)
{
    return {std::min(rescaled(x, from.width(), to.width()), to.width() - 1),
            std::min(rescaled(y, from.height(), to.height()), to.height() - 1)};
}

} // namespace

Viewport Viewport::of(QSize screen, QSize largestPicture)
{
    if (largestPicture.isEmpty())
        largestPicture = fitsEveryModel(screen) ? screen : QSize(1280, 800);
    if (screen.boundedTo(largestPicture) == screen)
        return {screen, screen};
    return {screen, screen.scaled(largestPicture, Qt::KeepAspectRatio).expandedTo({1, 1})};
}

Result<QPoint> Viewport::toScreen(double x, double y) const
{
    if (x < 0 || y < 0 || x >= picture.width() || y >= picture.height()) {
        return badInput("The point (%1, %2) is off the screen, which is %3: x runs from 0 to %4 and y from 0 to %5.", x,
                        y, describeDimensions(picture), picture.width() - 1, picture.height() - 1);
    }
    return rescaledPoint(x, y, picture, screen);
}

Result<QRect> Viewport::toScreen(double left, double top, double right, double bottom) const
{
    if (right - left < 1 || bottom - top < 1)
        return badInput("The region is empty. Give its top left corner, then its bottom right one.");
    if (right > picture.width() || bottom > picture.height())
        return badInput("The region reaches off the screen, which is %1.", describeDimensions(picture));
    GB_LET(const QPoint corner, toScreen(left, top));
    const QSize size(rescaled(right, picture.width(), screen.width()) - corner.x(),
                     rescaled(bottom, picture.height(), screen.height()) - corner.y());
    return QRect(corner, size.expandedTo({1, 1}));
}

QPoint Viewport::toPicture(QPoint onScreen) const
{
    return rescaledPoint(onScreen.x(), onScreen.y(), screen, picture);
}

Result<QSize> parseDimensions(const QString &text)
{
    static const QRegularExpression form(R"(^\s*([1-9][0-9]{0,4})\s*[xX×]\s*([1-9][0-9]{0,4})\s*$)");
    const QRegularExpressionMatch match = form.match(text);
    if (!match.hasMatch())
        return badInput("%1 is not a width and a height, such as 1280x800.", inQuotes(text));
    return QSize(match.captured(1).toInt(), match.captured(2).toInt());
}

QString describeDimensions(QSize size)
{
    return formatted("%1x%2", size.width(), size.height());
}

} // namespace glovebox
