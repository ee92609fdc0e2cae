#include "record/SessionWriter.h"

#include "base/Ids.h"
#include "base/Json.h"
#include "record/Schema.h"
#include "record/StateFiles.h"

#include <QDateTime>

namespace glovebox {

using namespace std::chrono_literals;

namespace {

QString linkOfEvent(const QString &previous, const Event &event, const QByteArray &facts, const QByteArray &texts)
{
    return chainLink(previous, {QByteArray::number(event.seq), event.time.toUtf8(), event.kind.name().toUtf8(),
                                event.action == 0 ? QByteArray() : QByteArray::number(event.action), facts, texts,
                                event.pictureHash.toUtf8()});
}

Failure changedByAnother()
{
    return badInput("Another program has changed it.");
}

} // namespace

Result<SessionWriter> SessionWriter::create(const QString &path, SigningKey key)
{
    GB_TRY(makeStateFile(path));
    GB_LET(Database database, Database::open(path, Database::Mode::Create));
    // A commit reaches the kernel before it returns, which is all that outliving this process takes.
    GB_TRY(
        database.execute("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                         "PRAGMA secure_delete = ON; PRAGMA cache_size = -512; PRAGMA journal_size_limit = 4194304"));
    SessionWriter writer(database, std::move(key));
    GB_TRY(writer.extend([&database](Head &) { return createSessionTables(database); }));
    return writer;
}

Result<qint64> SessionWriter::append(Event event)
{
    std::vector<Event> events{std::move(event)};
    GB_TRY(append(events));
    return events.front().seq;
}

Result<> SessionWriter::append(std::vector<Event> &events)
{
    return extend([&](Head &head) -> Result<> {
        for (Event &event : events) {
            if (&event != &events.front())
                event.action = events.front().seq;
            GB_TRY(insertEvent(event, head));
        }
        return {};
    });
}

Result<> SessionWriter::revise(const std::function<Result<bool>(Event &)> &change)
{
    enum Column { Time, Kind, ActionSeq, Facts, Texts, Picture };
    return extend([&](Head &head) -> Result<> {
        QString oldLink;
        QString link;
        for (qint64 seq = 1; seq <= head.count; ++seq) {
            GB_LET(const QVariantList row,
                   m_database.row("SELECT time, kind, action, CAST(facts AS BLOB), CAST(texts AS BLOB), picture"
                                  " FROM events WHERE seq = ?",
                                  {seq}));
            QByteArray facts = row.value(Facts).toByteArray();
            QByteArray texts = row.value(Texts).toByteArray();
            const QJsonObject hashes = parseJsonObject(texts).value_or(QJsonObject());
            Event event{.kind = EventKind::named(row.value(Kind).toString()),
                        .facts = parseJsonObject(facts).value_or(QJsonObject()),
                        .action = row.value(ActionSeq).toLongLong(),
                        .seq = seq,
                        .time = row.value(Time).toString(),
                        .pictureHash = row.value(Picture).toString()};
            GB_LET(event.texts, readTexts(hashes));
            oldLink = linkOfEvent(oldLink, event, facts, texts);
            GB_LET(const bool isChanged, change(event));
            if (isChanged) {
                for (const QJsonValue hash : hashes)
                    GB_TRY(m_database.query("DELETE FROM texts WHERE hash = ?", {hash.toString()}));
                GB_LET(texts, insertTexts(event));
                facts = toJson(event.facts);
            }
            link = linkOfEvent(link, event, facts, texts);
            if (link != oldLink) {
                GB_TRY(m_database.query(
                    "UPDATE events SET facts = CAST(? AS TEXT), texts = CAST(? AS TEXT), chain = ? WHERE seq = ?",
                    {facts, texts, link, seq}));
            }
        }
        // Signing it would make an edit look sound.
        if (oldLink != std::exchange(head.hash, link))
            return changedByAnother();
        // Where SQLite has moved a row within a page, secure_delete leaves the old copy. Freed pages are zeroed whole.
        return m_database.execute(
            "CREATE TEMP TABLE kept AS SELECT * FROM texts; DELETE FROM texts; INSERT INTO texts SELECT * FROM kept;"
            "DROP TABLE kept; CREATE TEMP TABLE kept AS SELECT * FROM events; DELETE FROM events;"
            "INSERT INTO events SELECT * FROM kept; DROP TABLE kept");
    });
}

Result<> SessionWriter::wipeLog()
{
    m_database.setTimeout(300ms);
    const auto isBusy = m_database.value("PRAGMA wal_checkpoint(TRUNCATE)");
    m_database.setTimeout(5s);
    if (isBusy && isBusy->toBool())
        return failure(ErrorKind::TimedOut, "Another program is reading it.");
    return isBusy.map([](const QVariant &) {});
}

Result<> SessionWriter::appendScreen(Moment moment, const QImage &screen)
{
    const auto frame = m_packer.pack(screen);
    auto result = frame ? appendFrame(moment, *frame) : Result<>();
    if (!result)
        m_packer.forget();
    return result;
}

Result<> SessionWriter::appendFrame(Moment moment, const PackedFrame &frame)
{
    m_lastFrame = std::max(m_lastFrame, moment);
    return extend([&](Head &head) {
        const QString time = timestampOf(m_lastFrame);
        const int key = frame.isKey ? 1 : 0;
        head.frameHash = chainLink(head.frameHash, {QByteArray::number(++head.frameCount), time.toUtf8(),
                                                    QByteArray::number(key), QByteArray::number(frame.size.width()),
                                                    QByteArray::number(frame.size.height()), frame.tiles});
        return m_database.query(
            "INSERT INTO frames VALUES (?, ?, ?, ?, ?, ?, ?)",
            {head.frameCount, time, key, frame.size.width(), frame.size.height(), head.frameHash, frame.tiles});
    });
}

Result<> SessionWriter::replaceWithLastFrame(const QByteArray &png)
{
    const QString hash = hexDigest({png});
    GB_LET(const QVariant isKept, m_database.value("SELECT frame IS NULL FROM pictures WHERE hash = ?", {hash}));
    if (!isKept.toBool() || m_head.frameCount == 0)
        return {};
    GB_LET(const QString signature, m_key.sign(samePixelsMessage(hash, m_head.frameHash)));
    return m_database.query("UPDATE pictures SET png = NULL, frame = ?, signature = ? WHERE hash = ?",
                            {m_head.frameCount, signature, hash});
}

Result<> SessionWriter::close()
{
    GB_TRY(extend([](Head &head) {
        head.state = "closed";
        return Result<>();
    }));
    // Gives back the pages of replaced pictures.
    std::ignore = m_database.execute("PRAGMA incremental_vacuum");
    std::ignore = m_database.leaveWriteAheadLog(1500ms);
    return {};
}

Result<qint64> SessionWriter::size()
{
    GB_LET(const QVariant pages, m_database.value("PRAGMA page_count"));
    GB_LET(const QVariant pageSize, m_database.value("PRAGMA page_size"));
    return pages.toLongLong() * pageSize.toLongLong();
}

Result<> SessionWriter::extend(const std::function<Result<>(Head &)> &insert)
{
    if (m_head.state == "closed")
        return failure("The session has ended.");
    Head head = m_head;
    GB_TRY(m_database.transaction([&]() -> Result<> {
        GB_TRY(insert(head));
        GB_LET(const QString signature, m_key.sign(head.signedMessage()));
        return m_database.query(
            "REPLACE INTO head (rowid, count, hash, frame_count, frame_hash, state, signer, signature)"
            " VALUES (1, ?, ?, ?, ?, ?, ?, ?)",
            {head.count, head.hash, head.frameCount, head.frameHash, head.state, m_key.publicKey(), signature});
    }));
    m_head = head;
    return {};
}

Result<> SessionWriter::insertEvent(Event &event, Head &head)
{
    m_lastEvent = std::max(m_lastEvent, event.time.isEmpty() ? QDateTime::currentMSecsSinceEpoch() : event.moment());
    event.time = timestampOf(m_lastEvent);
    event.seq = ++head.count;
    GB_LET(const QByteArray texts, insertTexts(event));
    event.pictureHash = event.png.isEmpty() ? QString() : hexDigest({event.png});
    if (!event.png.isEmpty()) {
        GB_TRY(m_database.query("INSERT OR IGNORE INTO pictures (hash, png) VALUES (?, ?)",
                                {event.pictureHash, event.png}));
    }

    const QByteArray facts = toJson(event.facts);
    head.hash = linkOfEvent(head.hash, event, facts, texts);
    return m_database.query(
        "INSERT INTO events VALUES (?, ?, ?, nullif(?, 0), CAST(? AS TEXT), CAST(? AS TEXT), nullif(?, ''), ?)",
        {event.seq, event.time, event.kind.name(), event.action, facts, texts, event.pictureHash, head.hash});
}

Result<QByteArray> SessionWriter::insertTexts(Event &event)
{
    constexpr qsizetype saltBytes = 16;
    event.texts.removeIf([](const auto &entry) { return entry.value().isEmpty(); });
    QJsonObject textHashes;
    for (const auto &[name, text] : std::as_const(event.texts).asKeyValueRange()) {
        const QByteArray salt = randomBytes(saltBytes);
        const QString hash = hexDigest({salt, text.toUtf8()});
        GB_TRY(m_database.query("INSERT INTO texts VALUES (?, ?, ?)", {hash, salt, text}));
        textHashes[name] = hash;
    }
    return toJson(textHashes);
}

Result<QMap<QString, QString>> SessionWriter::readTexts(const QJsonObject &hashes)
{
    QMap<QString, QString> texts;
    for (const QString &name : hashes.keys()) {
        const QString hash = hashes[name].toString();
        GB_LET(const QVariantList row, m_database.row("SELECT salt, text FROM texts WHERE hash = ?", {hash}));
        texts[name] = row.value(1).toString();
        if (hexDigest({row.value(0).toByteArray(), texts[name].toUtf8()}) != hash)
            return changedByAnother();
    }
    return texts;
}

} // namespace glovebox
