#include "record/KeyFrames.h"

#include <cstring>

namespace glovebox {

namespace {

Result<bool> wasActedOn(SessionReader &reader, const Shot &shot)
{
    GB_LET(const qint64 before, reader.seqAt(shot.since - 1));
    GB_LET(const qint64 last, reader.seqAt(*shot.until - 1));
    bool wasSeen = false;
    GB_TRY(reader.readEvents({.first = before + 1, .last = last, .maxTextLength = 1}, [&wasSeen](const Event &event) {
        wasSeen = wasSeen || event.kind == EventKind::Action || !event.pictureHash.isEmpty();
        return Result<>();
    }));
    return wasSeen;
}

} // namespace

Result<std::optional<Shot>> nextStill(SessionReader &reader, Moment after)
{
    constexpr Moment restingTime = 500;
    constexpr Moment maxUnreadTime = 3000;
    GB_LET(Shot shot, reader.timesOfScreenAt(after));
    const std::optional<Moment> firstChange = shot.until;
    while (shot.until) {
        const Moment since = *shot.until;
        GB_LET(shot, reader.timesOfScreenAt(since));
        shot.since = since;
        if (!shot.until || *shot.until - since >= restingTime || since - *firstChange >= maxUnreadTime)
            return shot;
        GB_LET(const bool matters, wasActedOn(reader, shot));
        if (matters)
            return shot;
    }
    return std::nullopt;
}

QList<QRect> changedBands(const QImage &before, const QImage &after)
{
    QList<QRect> bands;
    const int width = after.width();
    for (int y = 0; y < after.height(); ++y) {
        const auto *old = reinterpret_cast<const QRgb *>(before.constScanLine(y));
        const auto *now = reinterpret_cast<const QRgb *>(after.constScanLine(y));
        if (std::memcmp(old, now, width * sizeof(QRgb)) == 0)
            continue;
        int left = 0;
        int right = width - 1;
        while (old[left] == now[left])
            ++left;
        while (old[right] == now[right])
            --right;
        const QRect row(QPoint(left, y), QPoint(right, y));
        if (!bands.isEmpty() && bands.last().bottom() == y - 1)
            bands.last() |= row;
        else
            bands += row;
    }
    return bands;
}

} // namespace glovebox
