#include "record/SearchIndex.h"

#include "base/Json.h"
#include "record/Chain.h"
#include "record/DerivedDatabase.h"
#include "record/SearchText.h"
#include "record/SessionFolder.h"
#include "record/SessionReader.h"
#include "record/StateFiles.h"

#include <QFile>

namespace glovebox {

namespace {

constexpr int indexVersion = 1;

// Trigrams find a part of a host or of a command, and text in scripts that have no spaces.
constexpr auto indexSchema = R"sql(
CREATE TABLE sessions (id TEXT PRIMARY KEY, stamp TEXT DEFAULT '', started INTEGER DEFAULT 0, seq INTEGER DEFAULT 0,
                       last_event TEXT DEFAULT '', ended INTEGER DEFAULT 0, read_moment INTEGER DEFAULT 0,
                       read_notes BLOB, read_stamp TEXT DEFAULT '');
CREATE TABLE places (id INTEGER PRIMARY KEY, session TEXT, moment INTEGER, seq INTEGER, kind TEXT, field TEXT,
                     boxes BLOB, text TEXT);
CREATE INDEX places_by_session ON places (session);
CREATE VIRTUAL TABLE words USING fts5 (text, content = places, content_rowid = id, tokenize = trigram, columnsize = 0);
)sql";

QString indexFile(const Home &home)
{
    return SearchIndex::folderIn(home) + "/index.sqlite";
}

/// A GLOB pattern for `text` anywhere and in any case.
QString globInAnyCase(const QString &text)
{
    constexpr char32_t lastWithCase = 0x1ffff;
    QString pattern = "*";
    for (const char32_t sought : text.toCaseFolded().toStdU32String()) {
        QString forms = QString::fromUcs4(&sought, 1);
        for (char32_t code = 1; code <= lastWithCase; ++code) {
            if (code != sought && QChar::toCaseFolded(code) == sought)
                forms += QChar::fromUcs4(code);
        }
        // Alone in brackets, only this character does not stand for itself.
        pattern += forms == "^" ? forms : '[' + forms + ']';
    }
    return pattern + '*';
}

/// The last of `count` events from `first` on, and something that changes with it and, by its chain, with any before.
std::pair<qint64, QString> markOf(const QString &path, qint64 first, qint64 count)
{
    const auto row = openSessionDatabase(path).and_then([=](auto opened) {
        return opened.first.row("SELECT * FROM events WHERE seq >= ? ORDER BY seq LIMIT ?", {first, count});
    });
    QByteArrayList columns;
    for (const QVariant &column : row.value_or(QVariantList()))
        columns += column.toByteArray();
    return {columns.value(0).toLongLong(), hexDigest(columns)};
}

/// An index that cannot be rid of something is deleted.
void changeOrDiscard(const Home &home, const std::function<Result<>(SearchIndex)> &change)
{
    if (QFile::exists(indexFile(home)) && !SearchIndex::open(home).and_then(change))
        SearchIndex::discard(home);
}

} // namespace

Result<SearchIndex> SearchIndex::open(const Home &home)
{
    auto database = openDerivedDatabase(home, indexFile(home), indexSchema, indexVersion);
    if (!database)
        return within("Cannot open the search index " + indexFile(home), database.error());
    return SearchIndex(std::move(*database), home.sessions());
}

void SearchIndex::discard(const Home &home)
{
    removeDatabase(indexFile(home));
}

void SearchIndex::purge(const Home &home)
{
    changeOrDiscard(home, [](SearchIndex index) -> Result<> {
        GB_LET(const QVariant ids, index.m_database.value("SELECT json_group_array(id) FROM sessions"));
        GB_LET(const QJsonValue list, parseJson(ids.toByteArray()));
        QStringList gone = toStringList(list);
        gone.removeIf([&index](const QString &id) { return QFile::exists(sessionPath(index.m_sessions, id)); });
        return index.m_database.transaction([&]() -> Result<> {
            for (const QString &id : gone)
                GB_TRY(index.forget(id));
            // Until its segments are merged, FTS5 only notes what was deleted.
            return index.m_database.execute("INSERT INTO words (words) VALUES ('optimize')");
        });
    });
}

void SearchIndex::forgetRevised(const Home &home, const QString &id)
{
    changeOrDiscard(home, [&id](SearchIndex index) -> Result<> {
        QVariant known;
        GB_TRY(index.m_database.transaction([&]() -> Result<> {
            GB_LET(known, index.m_database.value("SELECT 1 FROM sessions WHERE id = ?", {id}));
            return index.forget(id);
        }));
        return known.isNull() ? Result<>() : index.wipeForgotten();
    });
}

Result<> SearchIndex::wipeForgotten()
{
    return m_database.execute("INSERT INTO words (words) VALUES ('optimize'); VACUUM");
}

Result<> SearchIndex::refresh()
{
    QHash<QString, SessionStamp> stamps = sessionStamps(m_sessions);
    stamps.removeIf([](decltype(stamps)::iterator stamp) { return stamp->isEmpty; });
    QStringList gone;
    GB_TRY(m_database.query("SELECT id, stamp FROM sessions", {}, [&](const QVariantList &row) {
        const QString id = row[0].toString();
        if (const auto stamp = stamps.constFind(id); stamp == stamps.cend())
            gone += id;
        else if (stamp->text == row[1].toString())
            stamps.erase(stamp);
        return Result<>();
    }));
    for (const QString &id : gone)
        GB_TRY(m_database.transaction([&] { return forget(id); }));
    // The oldest first, so that a search that is cut short keeps the newest.
    QMultiMap<qint64, QString> byAge;
    for (const auto &[id, stamp] : stamps.asKeyValueRange())
        byAge.insert(stamp.text.section('@', -1).toLongLong(), id);
    for (const QString &id : std::as_const(byAge))
        GB_TRY(takeIn(id, stamps[id].text));
    return {};
}

Result<> SearchIndex::takeIn(const QString &id, const QString &stamp)
{
    constexpr qint64 eventsAtOnce = 200;
    const QString path = sessionPath(m_sessions, id);
    auto reader = SessionReader::open(path);
    bool wasRevised = false;
    for (bool isDone = false; !isDone;) {
        GB_TRY(m_database.transaction([&]() -> Result<> {
            GB_LET(QVariantList known,
                   m_database.row("SELECT seq, last_event, ended, stamp FROM sessions WHERE id = ?", {id}));
            if (isDone = known.value(3) == stamp; isDone)
                return {};
            // A session that does more than grow has had a password sealed, is another file, or was edited.
            if (const qint64 last = known.value(0).toLongLong();
                last > 0 && (known[2].toBool() || !reader || markOf(path, last, 1).second != known[1])) {
                GB_TRY(forget(id));
                wasRevised = !known[2].toBool();
                known.clear();
            }
            GB_TRY(m_database.query("INSERT OR IGNORE INTO sessions (id) VALUES (?)", {id}));
            // Taken before the events are read, so that a revision in between shows the next time.
            const qint64 first = known.value(0).toLongLong() + 1;
            const auto mark = reader ? markOf(path, first, eventsAtOnce) : std::pair<qint64, QString>();
            qint64 count = 0;
            Result<> stored;
            const auto store = [&](const Event &event) -> Result<> {
                ++count;
                for (const auto &[name, text] : searchedTexts(event))
                    GB_TRY(insert({id, event.moment(), event.seq, event.kind.name(), name}, text));
                return m_database.query("UPDATE sessions SET seq = ?1, last_event = ?2,"
                                        " started = iif(?1 = 1, ?3, started) WHERE id = ?4",
                                        {event.seq, mark.second, event.moment(), id});
            };
            const EventQuery query{.first = first, .last = mark.first, .maxTextLength = maxSearchedTextLength};
            // A damaged file is searched as far as it can be read.
            const bool isReadable =
                reader && reader->readEvents(query, [&](const Event &event) { return stored = store(event); });
            GB_TRY(std::move(stored));
            if (isDone = !isReadable || count < eventsAtOnce; !isDone)
                return {};
            const bool isSingleFile = !QFile::exists(path + "-wal") && !stamp.contains(' ');
            return m_database.query("UPDATE sessions SET stamp = ?, ended = ? WHERE id = ?",
                                    {stamp, isSingleFile ? 1 : 0, id});
        }));
    }
    return wasRevised ? wipeForgotten() : Result<>();
}

Result<> SearchIndex::forget(const QString &id)
{
    GB_TRY(m_database.query(
        "INSERT INTO words (words, rowid, text) SELECT 'delete', id, text FROM places WHERE session = ?", {id}));
    GB_TRY(m_database.query("DELETE FROM places WHERE session = ?", {id}));
    return m_database.query("DELETE FROM sessions WHERE id = ?", {id});
}

Result<> SearchIndex::insert(const SearchHit &place, const QString &text, const QByteArray &boxes)
{
    GB_TRY(m_database.query("INSERT INTO places VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                            {place.session, place.moment, place.seq, place.kind, place.field, boxes, text}));
    return m_database.query("INSERT INTO words (rowid, text) VALUES (last_insert_rowid(), ?)", {text});
}

Result<SearchResult> SearchIndex::search(const SearchQuery &query)
{
    constexpr qsizetype trigram = 3;
    GB_LET(const QString sought, soughtText(query));
    if (const auto refreshed = refresh(); !refreshed)
        return within("Cannot bring the search index up to date. `glovebox sessions index --rebuild` makes a new one",
                      refreshed.error());
    const QString columns = "session, moment, seq, kind, field, boxes, places.text,"
                            " (SELECT started FROM sessions WHERE sessions.id = session)";
    const bool isShort = sought.toUcs4().size() < trigram;
    const QString sql =
        isShort
            ? formatted("SELECT %1 FROM places WHERE ?2 IN ('', session) AND text GLOB ?1 ORDER BY id DESC", columns)
            : formatted("SELECT %1 FROM words CROSS JOIN places ON places.id = words.rowid"
                        " WHERE words MATCH ?1 AND ?2 IN ('', session) ORDER BY words.rowid DESC",
                        columns);
    SearchResult result;
    QHash<QString, Moment> starts;
    const QString phrase = isShort ? globInAnyCase(sought) : '"' + QString(sought).replace('"', "\"\"") + '"';
    const auto read =
        m_database.query(sql.toUtf8().constData(), {phrase, query.session}, [&](const QVariantList &row) -> Result<> {
            SearchHit hit{row[0].toString(), row[1].toLongLong(), row[2].toLongLong(), row[3].toString(),
                          row[4].toString()};
            if (!locate(sought, row[6].toString(), row[5].toByteArray(), hit))
                return {};
            // One hit for an event. Its texts come here in reverse, the most telling last.
            if (!result.hits.isEmpty() && !hit.field.isEmpty() && !result.hits.last().field.isEmpty() &&
                result.hits.last().seq == hit.seq && result.hits.last().session == hit.session)
                result.hits.removeLast();
            if (result.hasMore = result.hits.size() >= query.limit; result.hasMore)
                return failure(ErrorKind::Cancelled, "Enough.");
            starts[hit.session] = row[7].toLongLong();
            result.hits += hit;
            return {};
        });
    if (!read && !result.hasMore)
        return within("Cannot search. `glovebox sessions index --rebuild` makes a new index", read.error());
    std::ranges::sort(result.hits, {}, [&starts](const SearchHit &hit) {
        return std::tuple(-starts.value(hit.session), hit.session, hit.moment, hit.seq);
    });
    GB_LET(
        const QVariant unread,
        m_database.value("SELECT count(*) FROM sessions WHERE read_stamp != stamp AND ? IN ('', id)", {query.session}));
    result.unread = unread.toLongLong();
    return result;
}

Result<QList<ReadingProgress>> SearchIndex::unread()
{
    QList<ReadingProgress> sessions;
    GB_TRY(m_database.query(
        "SELECT id, read_moment, read_notes, stamp FROM sessions WHERE read_stamp != stamp ORDER BY started DESC", {},
        [&sessions](const QVariantList &row) {
            sessions += {row[0].toString(), row[1].toLongLong(), row[2].toByteArray(), row[3].toString()};
            return Result<>();
        }));
    return sessions;
}

Result<> SearchIndex::addReading(const ReadingProgress &before, const ReadingProgress &after, qint64 seq,
                                 const QList<ScreenLine> &lines)
{
    // One space between words and none inside them, so that counting spaces finds a word's box.
    QStringList words;
    QJsonArray boxes;
    for (const ScreenLine &line : lines) {
        for (const ScreenWord &word : line) {
            for (const QString &part : word.text.simplified().split(' ', Qt::SkipEmptyParts)) {
                words += part;
                boxes.append(QJsonArray{word.rect.x(), word.rect.y(), word.rect.width(), word.rect.height()});
            }
        }
    }
    return m_database.transaction([&]() -> Result<> {
        GB_LET(const QVariant moved, m_database.value("UPDATE sessions SET read_moment = ?, read_notes = ?"
                                                      " WHERE id = ? AND read_moment = ? RETURNING 1",
                                                      {after.moment, after.notes, before.session, before.moment}));
        if (moved.isNull() || words.isEmpty())
            return {};
        return insert({after.session, after.moment, seq, "screen"}, words.join(' '), toJson(boxes));
    });
}

Result<> SearchIndex::markRead(const ReadingProgress &progress)
{
    return m_database.query("UPDATE sessions SET read_stamp = ? WHERE id = ? AND read_moment = ?",
                            {progress.stamp, progress.session, progress.moment});
}

} // namespace glovebox
