// The part of SessionReader that finds its way in time.

#include "record/SessionReader.h"

#include <algorithm>

namespace glovebox {

Result<qint64> SessionReader::lastRow(Table table)
{
    constexpr qint64 maxRows = 1'000'000'000;
    if (table == Table::Frames && m_version == 1)
        return 0;
    const char *sql = table == Table::Events ? "SELECT max(seq) FROM events" : "SELECT max(number) FROM frames";
    GB_LET(const QVariant last, orDamaged(m_database.value(sql)));
    if (last.toLongLong() < 0 || last.toLongLong() > maxRows)
        return damaged({.message = "Its rows are not numbered from 1."});
    return last.toLongLong();
}

/// Of the first row at or after `row`.
Result<std::optional<Moment>> SessionReader::timeOfRow(Table table, qint64 row)
{
    const char *sql = table == Table::Events ? "SELECT time FROM events WHERE seq >= ? ORDER BY seq LIMIT 1"
                                             : "SELECT time FROM frames WHERE number >= ? ORDER BY number LIMIT 1";
    GB_LET(const QVariant time, orDamaged(m_database.value(sql, {row})));
    return time.isNull() ? std::nullopt : std::optional(momentOf(time.toString()));
}

/// Times never decrease, so halving finds the row without an index. Whatever they do, the next row is later.
Result<qint64> SessionReader::rowAt(Table table, Moment moment)
{
    qint64 low = 0;
    GB_LET(qint64 high, lastRow(table));
    while (low < high) {
        const qint64 middle = high - (high - low) / 2;
        GB_LET(const auto time, timeOfRow(table, middle));
        if (time && *time <= moment)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

Result<Shot> SessionReader::shotAt(Moment moment, bool withImage)
{
    GB_LET(const qint64 frames, lastRow(Table::Frames));
    Shot shot;
    if (frames == 0) {
        GB_LET(shot, pictureShotAt(moment, withImage));
    } else {
        GB_LET(const qint64 frame, rowAt(Table::Frames, moment));
        GB_LET(shot.until, timeOfRow(Table::Frames, frame + 1));
        if (frame > 0) {
            GB_LET(const auto since, timeOfRow(Table::Frames, frame));
            shot.since = since.value_or(0);
        }
        if (frame > 0 && withImage) {
            GB_LET(shot.image, imageOfFrame(frame));
        }
    }
    // Events that were written in the meantime, or a file with times out of order, must not lead a caller in circles.
    shot.since = std::min(shot.since, moment);
    if (shot.until && *shot.until <= moment)
        shot.until = moment + 1;
    return shot;
}

Result<Shot> SessionReader::pictureShotAt(Moment moment, bool withImage)
{
    // A zoom shows only a part of the screen.
    const QString sql = "SELECT time, picture FROM events WHERE seq %1 ? AND picture NOT NULL AND NOT EXISTS"
                        " (SELECT 1 FROM events AS cause WHERE cause.seq = events.action AND events.kind = 'result'"
                        "  AND cause.facts ->> 'type' = 'zoom') ORDER BY seq %2 LIMIT 1";
    GB_LET(const qint64 seq, seqAt(moment));
    GB_LET(const auto shown, orDamaged(m_database.row(formatted(sql, "<=", "DESC").toUtf8().constData(), {seq})));
    GB_LET(const auto next, orDamaged(m_database.row(formatted(sql, ">", "ASC").toUtf8().constData(), {seq})));
    Shot shot{.since = momentOf(shown.value(0).toString())};
    if (!next.isEmpty()) {
        shot.until = momentOf(next.first().toString());
        if (*shot.until <= moment) {
            GB_LET(shot.until, timeOfRow(Table::Events, seq + 1));
        }
    }
    if (withImage && !shown.isEmpty()) {
        if (const QString hash = shown.last().toString(); hash != m_shownPicture.first) {
            GB_LET(m_shownPicture.second, image(hash));
            m_shownPicture.first = hash;
        }
        shot.image = m_shownPicture.second;
    }
    return shot;
}

Result<QImage> SessionReader::imageOfFrame(qint64 frame)
{
    auto &[behind, ahead] = m_playheads;
    if (behind.frame > ahead.frame)
        std::swap(behind, ahead);
    Playhead &playhead = ahead.frame <= frame ? ahead : behind;
    GB_TRY(orDamaged(unpackUpTo(playhead, frame)));
    return playhead.unpacker.screen();
}

Result<> SessionReader::unpackUpTo(Playhead &playhead, qint64 frame)
{
    if (frame == playhead.frame)
        return {};
    const qint64 earliest = frame - FrameUnpacker::maxFramesSinceKey;
    const qint64 unpacked = std::exchange(playhead.frame, 0);
    const bool canGoOn = unpacked > std::max<qint64>(0, earliest) && unpacked < frame;
    GB_LET(
        const QVariant key,
        m_database.value("SELECT number FROM frames WHERE number BETWEEN ? AND ? AND key ORDER BY number DESC LIMIT 1",
                         {canGoOn ? unpacked + 1 : earliest, frame}));
    if (key.isNull() && !canGoOn)
        return badInput("Frame %1 has no key frame near enough before it.", frame);
    qint64 next = key.isNull() ? unpacked + 1 : key.toLongLong();
    GB_TRY(m_database.query(
        "SELECT number, key IS TRUE, width, height, tiles FROM frames WHERE number BETWEEN ? AND ? ORDER BY number",
        {next, frame}, [&](const QVariantList &row) -> Result<> {
            if (row[0].toLongLong() != next)
                return badInput("Frame %1 is missing.", next);
            const auto applied =
                playhead.unpacker.apply({row[1].toBool(), {row[2].toInt(), row[3].toInt()}, row[4].toByteArray()});
            if (!applied)
                return within(formatted("Frame %1", next), applied.error());
            ++next;
            return {};
        }));
    if (next <= frame)
        return badInput("Frame %1 is missing.", next);
    playhead.frame = frame;
    return {};
}

} // namespace glovebox
