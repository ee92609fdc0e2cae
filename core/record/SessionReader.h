#pragma once

#include "record/Database.h"
#include "record/Event.h"
#include "record/Frames.h"

#include <array>
#include <limits>

namespace glovebox {

/// Which events to read. They come in order, one at a time.
struct EventQuery {
    qint64 first = 1;
    qint64 last = std::numeric_limits<qint64>::max();
    /// Only those that belong to the event with this `seq`.
    qint64 action = 0;
    /// Only of this kind.
    std::optional<EventKind> kind;
    qint64 limit = std::numeric_limits<qint64>::max();
    /// Longer texts are cut, and end in an ellipsis.
    qsizetype maxTextLength = std::numeric_limits<int>::max();
};

/// The extent of a session. Its events are numbered from 1 to `events`.
struct Span {
    Moment start = 0;
    Moment end = 0;
    qint64 events = 0;
    qint64 frames = 0;
};

/// What the screen showed from one change to the next.
struct Shot {
    /// Null before the first frame, during a takeover, and where a stretch of time was redacted.
    QImage image;
    Moment since = 0;
    /// When the next shot begins, which is after the moment that was asked for. Empty for the last.
    std::optional<Moment> until;
};

/// Reads a session file, which may be anyone's, and may still be growing. Every call blocks. Only summary() and the
/// reading of many events take longer for a longer session. Copies share a connection, for one thread at a time.
class SessionReader {
public:
    /// Refuses other databases and newer formats.
    static Result<SessionReader> open(const QString &path);

    const QString &path() const { return m_path; }
    int version() const { return m_version; }

    Result<Span> span();

    /// One line of `sessions --json`. Its "state" is "ended" or "unfinished".
    Result<QJsonObject> summary();

    /// Without pictures. Actions and commands gain an "outcome" among their facts. An error of `onEvent` ends it.
    Result<> readEvents(const EventQuery &query, const std::function<Result<>(const Event &)> &onEvent);
    Result<> forEachEvent(const std::function<void(const Event &)> &onEvent);
    Result<std::vector<Event>> events(const EventQuery &query);
    Result<Event> event(qint64 seq);
    /// The last event at or before `moment`, or 0.
    Result<qint64> seqAt(Moment moment) { return rowAt(Table::Events, moment); }

    /// The PNG of an Event::pictureHash, whose claimed size is within the limits. Where a frame stands in for it, the
    /// pixels are the same, but the bytes need not be.
    Result<QByteArray> picture(const QString &hash);
    Result<QImage> image(const QString &hash);
    /// Whether it is there and claims a size within the limits, without unpacking it.
    Result<> checkPicture(const QString &hash);

    /// Going forward unpacks only the frames between; to step, ask for the last shot's `until`, or for its `since`
    /// less one. A session without frames shows the pictures of its events.
    Result<Shot> screenAt(Moment moment) { return shotAt(moment, true); }
    /// The same, without the image and so without its cost.
    Result<Shot> timesOfScreenAt(Moment moment) { return shotAt(moment, false); }

private:
    enum class Table { Events, Frames };

    struct StoredPicture {
        QByteArray png;
        /// The frame that stands in for it, or 0.
        qint64 frame = 0;
    };

    struct Playhead {
        FrameUnpacker unpacker;
        /// The frame that it shows, or 0.
        qint64 frame = 0;
    };

    SessionReader(Database database, QString path, int version)
        : m_database(std::move(database)), m_path(std::move(path)), m_version(version)
    {
    }

    Result<Event> eventFrom(const QVariantList &row, qsizetype maxTextLength, qint64 &bytesLeft);
    Result<qint64> lastRow(Table table);
    Result<std::optional<Moment>> timeOfRow(Table table, qint64 row);
    Result<qint64> rowAt(Table table, Moment moment);
    Result<Shot> shotAt(Moment moment, bool withImage);
    Result<Shot> pictureShotAt(Moment moment, bool withImage);
    Result<StoredPicture> storedPicture(const QString &hash);
    Result<QImage> imageOfFrame(qint64 frame);
    Result<> unpackUpTo(Playhead &playhead, qint64 frame);
    Failure damaged(const Error &cause) const;

    template <typename T>
    Result<T> orDamaged(Result<T> read) const
    {
        return read ? std::move(read) : damaged(read.error());
    }

    Database m_database;
    QString m_path;
    int m_version;
    /// Two, so that a look back at an earlier picture does not lose the place of a reader that goes forward.
    std::array<Playhead, 2> m_playheads;
    /// The last picture that stood in for the screen, with its hash.
    std::pair<QString, QImage> m_shownPicture;
};

/// Opens the database of a session file without looking at its tables, and gives its format's version.
Result<std::pair<Database, int>> openSessionDatabase(const QString &path);

} // namespace glovebox
