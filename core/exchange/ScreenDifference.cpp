#include "exchange/ScreenDifference.h"

#include <QRegion>
#include <QRegularExpression>

#include <algorithm>
#include <cstdlib>

namespace glovebox {

namespace {

/// Changed pixels that lie together.
struct ChangedPlace {
    QRect bounds;
    int pixels = 0;

    qint64 area() const { return qint64(bounds.width()) * bounds.height(); }
};

bool looksDifferent(QRgb one, QRgb other)
{
    constexpr int noise = 40;
    return std::max({std::abs(qRed(one) - qRed(other)), std::abs(qGreen(one) - qGreen(other)),
                     std::abs(qBlue(one) - qBlue(other))}) > noise;
}

/// Changes in neighbouring cells of a grid form one place.
std::vector<ChangedPlace> changedPlaces(const QImage &one, const QImage &other, const QRegion &ignored)
{
    constexpr int cell = 8;
    const int columns = (one.width() + cell - 1) / cell;
    const QRect grid(0, 0, columns, (one.height() + cell - 1) / cell);
    std::vector<ChangedPlace> cells(size_t(columns) * grid.height());
    const auto cellAt = [&](QPoint at) -> ChangedPlace & { return cells[size_t(at.y()) * columns + at.x()]; };
    for (int y = 0; y < one.height(); ++y) {
        const auto *first = reinterpret_cast<const QRgb *>(one.constScanLine(y));
        const auto *second = reinterpret_cast<const QRgb *>(other.constScanLine(y));
        for (int x = 0; x < one.width(); ++x) {
            if (first[x] == second[x] || !looksDifferent(first[x], second[x]) || ignored.contains(QPoint(x, y)))
                continue;
            ChangedPlace &place = cellAt({x / cell, y / cell});
            place = {place.bounds | QRect(x, y, 1, 1), place.pixels + 1};
        }
    }

    std::vector<ChangedPlace> places;
    for (int index = 0; index < std::ssize(cells); ++index) {
        ChangedPlace joined;
        for (QList<QPoint> open{{index % columns, index / columns}}; !open.isEmpty();) {
            const QPoint at = open.takeLast();
            if (!grid.contains(at) || cellAt(at).pixels == 0)
                continue;
            const ChangedPlace part = std::exchange(cellAt(at), {});
            joined = {joined.bounds | part.bounds, joined.pixels + part.pixels};
            for (int neighbour = 0; neighbour < 9; ++neighbour)
                open += at + QPoint(neighbour % 3 - 1, neighbour / 3 - 1);
        }
        if (joined.pixels > 0)
            places.push_back(joined);
    }
    return places;
}

/// An upright bar or block, filled: the letters of a font are not.
bool isCaret(const ChangedPlace &place)
{
    const QSize size = place.bounds.size();
    return size.height() >= 10 && size.height() <= 48 && size.width() * 3 <= size.height() * 2 &&
           place.pixels * qint64(100) >= place.area() * 85;
}

/// A time of day anywhere; a date only on a line that holds nothing but the date and the time.
bool showsClockAt(const QImage &picture, const QRect &place, TextReader &textReader)
{
    static const QRegularExpression time(R"(\A\W?([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d)?\s?([ap]m)?\W?\z)",
                                         QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression date(R"(\A([\d./,-]+|[ap]m|utc|(mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|)"
                                         R"(jun|jul|aug|sep|oct|nov|dec)[a-z]*\W?)\z)",
                                         QRegularExpression::CaseInsensitiveOption);
    const auto isTime = [](const Word &word) { return word.text.contains(time); };
    const auto isTimeOrDate = [&](const Word &word) { return isTime(word) || word.text.contains(date); };
    const auto isAtPlace = [&place](const Word &word) { return word.bounds.intersects(place); };
    bool isClock = false;
    for (const TextLine &line : textReader.words(picture, place.adjusted(-250, -16, 250, 16) & picture.rect())) {
        if (std::ranges::none_of(line.words, isAtPlace))
            continue;
        const bool isWholeClock =
            std::ranges::all_of(line.words, isTimeOrDate) && std::ranges::any_of(line.words, isTime);
        if (!isWholeClock &&
            std::ranges::any_of(line.words, [&](const Word &word) { return isAtPlace(word) && !isTime(word); }))
            return false;
        isClock = true;
    }
    return isClock;
}

} // namespace

QList<QRect> screenDifferences(const QImage &recorded, const QImage &present, const QList<QRect> &ignored,
                               TextReader &textReader)
{
    // The way that an agent's picture is made, so that equal screens give equal pixels.
    const QImage one = recorded.convertToFormat(QImage::Format_RGB32);
    const QImage other = present.convertToFormat(QImage::Format_RGB32)
                             .scaled(one.size(), Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    const QTransform toPresent =
        QTransform::fromScale(double(present.width()) / one.width(), double(present.height()) / one.height());
    QRegion unseen;
    for (const QRect &rectangle : ignored)
        unseen += toPresent.inverted().mapRect(QRectF(rectangle)).toAlignedRect();

    std::vector<ChangedPlace> places = changedPlaces(one, other, unseen);
    if (const auto caret = std::ranges::find_if(places, isCaret); caret != places.end())
        places.erase(caret);
    // Reading takes time, and with this many places the screens differ anyway.
    constexpr size_t maxPlacesRead = 24;
    constexpr int tallestClock = 64;
    if (places.size() <= maxPlacesRead) {
        std::erase_if(places, [&](const ChangedPlace &place) {
            return place.bounds.height() <= tallestClock && showsClockAt(one, place.bounds, textReader) &&
                   showsClockAt(other, place.bounds, textReader);
        });
    }
    std::ranges::sort(places, std::greater(), &ChangedPlace::area);
    QList<QRect> rectangles;
    for (const ChangedPlace &place : places)
        rectangles += toPresent.mapRect(QRectF(place.bounds)).toAlignedRect();
    return rectangles;
}

} // namespace glovebox
