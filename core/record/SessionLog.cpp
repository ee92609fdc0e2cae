#include "record/SessionLog.h"

#include "base/Clock.h"
#include "base/Files.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "base/Units.h"

#include <QFileInfo>

namespace glovebox {

namespace {

constexpr auto sessionSchema = R"sql(
CREATE TABLE texts (hash TEXT PRIMARY KEY, salt BLOB, text TEXT);
CREATE TABLE pictures (hash TEXT PRIMARY KEY, png BLOB);
CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    kind TEXT NOT NULL,
    action INTEGER REFERENCES events,
    facts TEXT NOT NULL,
    texts TEXT NOT NULL,
    picture TEXT REFERENCES pictures
);
CREATE INDEX events_by_action ON events (action);
)sql";

Result<Database> createSessionFile(const QString &path)
{
    GB_TRY(makePrivateFolder(QFileInfo(path).absolutePath()));
    GB_LET(Database database, Database::open(path, Database::Mode::Create));
    const QString setUp = formatted("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; BEGIN;"
                                    "PRAGMA application_id = %1; PRAGMA user_version = %2; %3 COMMIT;",
                                    sessionApplicationId, sessionFormatVersion, sessionSchema);
    GB_TRY(database.execute(setUp.toUtf8().constData()));
    return database;
}

Result<> insertEvent(Database &database, Event &event)
{
    constexpr qsizetype saltBytes = 16;
    QJsonObject textHashes;
    for (const auto &[name, text] : std::as_const(event.texts).asKeyValueRange()) {
        const QByteArray salt = randomBytes(saltBytes);
        const QString hash = sha256(salt + text.toUtf8()).toHex();
        GB_TRY(database.query("INSERT INTO texts VALUES (?, ?, ?)", {hash, salt, text}));
        textHashes[name] = hash;
    }
    if (!event.png.isEmpty()) {
        event.pictureHash = sha256(event.png).toHex();
        GB_TRY(database.query("INSERT OR IGNORE INTO pictures VALUES (?, ?)", {event.pictureHash, event.png}));
    }
    GB_LET(const QVariant seq,
           database.value("INSERT INTO events VALUES (NULL, ?, ?, nullif(?, 0), ?, ?, nullif(?, '')) RETURNING seq",
                          {event.time, event.kind, event.action, QString(toJson(event.facts)),
                           QString(toJson(textHashes)), event.pictureHash}));
    event.seq = seq.toLongLong();
    return {};
}

} // namespace

Task<Result<std::shared_ptr<SessionLog>>> SessionLog::create(QString path)
{
    const auto log = std::make_shared<SessionLog>();
    auto database = co_await log->m_worker.run([&path] { return createSessionFile(path); });
    if (!database)
        co_return within("Cannot start the session's log at " + path, database.error());
    log->m_database = std::move(*database);
    co_return log;
}

Task<Result<qint64>> SessionLog::append(Event event, std::vector<Event> followers)
{
    const auto self = shared_from_this();
    std::vector<Event> events = std::move(followers);
    events.insert(events.begin(), std::move(event));
    for (Event &one : events) {
        one.time = timestampNow();
        one.texts.removeIf([](const auto &entry) { return entry.value().isEmpty(); });
    }
    if (const auto written = co_await m_worker.run([&] { return write(events); }); !written)
        co_return within("The session's log cannot be written", written.error());
    const qint64 seq = events.front().seq;
    for (Event &one : events)
        remember(std::move(one));
    m_changed.notify();
    co_return seq;
}

Task<> SessionLog::close()
{
    const auto self = shared_from_this();
    co_await m_worker.run([this] {
        // If a reader is in the way, the file merely keeps its WAL.
        if (auto database = std::exchange(m_database, {}))
            std::ignore = database->execute("PRAGMA journal_mode = DELETE");
    });
    m_closed = true;
    m_changed.notify();
}

Result<> SessionLog::write(std::vector<Event> &events)
{
    if (!m_database)
        return failure("The session has ended.");
    const auto transaction = [&]() -> Result<> {
        GB_TRY(m_database->execute("BEGIN IMMEDIATE"));
        for (Event &event : events) {
            if (&event != &events.front())
                event.action = events.front().seq;
            GB_TRY(insertEvent(*m_database, event));
        }
        return m_database->execute("COMMIT");
    };
    auto result = transaction();
    if (!result)
        std::ignore = m_database->execute("ROLLBACK");
    return result;
}

void SessionLog::remember(Event event)
{
    constexpr size_t mostRecentEvents = 1000;
    event.png.clear();
    for (QString &text : event.texts)
        text = elided(text, 4 * KiB);
    m_recent.push_back(std::move(event));
    if (m_recent.size() > mostRecentEvents)
        m_recent.pop_front();
}

} // namespace glovebox
