#include "record/SessionReader.h"

#include "base/Json.h"
#include "base/Units.h"
#include "record/Pictures.h"
#include "record/Schema.h"

#include <QFileInfo>
#include <QJsonArray>

namespace glovebox {

Result<std::pair<Database, int>> openSessionDatabase(const QString &path)
{
    const QString name = visibleText(path);
    if (!QFileInfo(path).isFile())
        return failure(ErrorKind::NotFound, "There is no file %1.", name);
    auto database = Database::open(path, Database::Mode::ReadOnly);
    const auto application = database ? database->value("PRAGMA application_id") : Failure(database.error());
    if (!application)
        return badInput("%1 cannot be read as a session: %2", name, application.error().message);
    if (application->toInt() != sessionApplicationId)
        return badInput("%1 is not a Glovebox session.", name);
    GB_LET(const QVariant version, database->value("PRAGMA user_version"));
    if (version.toInt() > sessionFormatVersion) {
        return badInput("%1 has format version %2, and this Glovebox reads up to %3. Upgrade to open it.", name,
                        version.toInt(), sessionFormatVersion);
    }
    if (version.toInt() < 1)
        return badInput("%1 is damaged: there is no format version %2.", name, version.toInt());
    return std::pair(std::move(*database), version.toInt());
}

Result<SessionReader> SessionReader::open(const QString &path)
{
    GB_LET(auto opened, openSessionDatabase(path));
    SessionReader reader(std::move(opened.first), path, opened.second);
    GB_LET(const SchemaDifference difference, reader.orDamaged(compareSchema(reader.m_database, reader.m_version)));
    if (!difference.unreadable.isEmpty()) {
        return badInput("%1 is damaged: %2 is not as format %3 defines it.", visibleText(path),
                        difference.unreadable.first(), reader.m_version);
    }
    return reader;
}

Result<Span> SessionReader::span()
{
    Span span;
    GB_LET(span.events, lastRow(Table::Events));
    GB_LET(span.frames, lastRow(Table::Frames));
    GB_LET(const auto start, timeOfRow(Table::Events, 1));
    GB_LET(const auto lastEvent, timeOfRow(Table::Events, span.events));
    GB_LET(const auto lastFrame, span.frames > 0 ? timeOfRow(Table::Frames, span.frames) : std::optional<Moment>());
    span.start = start.value_or(0);
    span.end = std::max({span.start, lastEvent.value_or(0), lastFrame.value_or(0)});
    return span;
}

Result<QJsonObject> SessionReader::summary()
{
    constexpr auto sql = R"sql(
        SELECT count(*) FILTER (WHERE kind = 'action'),
               count(*) FILTER (WHERE kind = 'result' AND facts ->> 'status' = 'refused'),
               count(*) FILTER (WHERE kind = 'network' AND facts ->> 'verdict' = 'deny'),
               count(*) FILTER (WHERE kind IN ('network', 'verdict') AND facts ->> 'alarm'),
               count(*) FILTER (WHERE kind = 'approval'),
               count(*) FILTER (WHERE kind = 'control' AND facts ->> 'state' = 'person'),
               count(*) FILTER (WHERE kind = 'redacted'),
               count(*) FILTER (WHERE kind = 'network' AND facts ->> 'verdict' = 'allow' AND (facts ->> 'write'
                   OR facts ->> 'classified' IS NOT 1 AND (SELECT text NOT IN ('', 'GET', 'HEAD', 'OPTIONS')
                       FROM texts AS kept WHERE kept.hash = events.texts ->> 'method'))),
               max(seq) FILTER (WHERE kind = 'claim' AND facts ->> 'subject' = 'outcome'),
               max(seq) FILTER (WHERE kind = 'session.ended'),
               total(facts ->> 'input_tokens') FILTER (WHERE kind = 'claim'),
               total(facts ->> 'output_tokens') FILTER (WHERE kind = 'claim'),
               total(facts ->> 'cost_usd') FILTER (WHERE kind = 'claim')
        FROM events)sql";
    GB_LET(const QVariantList counts, orDamaged(m_database.row(sql)));
    GB_LET(const Span extent, span());
    QJsonObject summary{{"state", "unfinished"},
                        {"format", m_version},
                        {"events", extent.events},
                        {"duration_ms", extent.end - extent.start},
                        {"bytes", Database::sizeOnDisk(m_path)}};
    qsizetype column = 0;
    for (const char *name :
         {"actions", "refusals", "blocked", "alarms", "approvals", "takeovers", "redactions", "writes"})
        summary[name] = counts.at(column++).toLongLong();

    qsizetype usageColumn = column + 2;
    for (const char *name : {"input_tokens", "output_tokens", "cost_usd"}) {
        if (const double total = counts.at(usageColumn++).toDouble(); total > 0)
            summary[name] = total;
    }

    const auto describe = [&summary](const Event &event) {
        if (event.kind == EventKind::SessionStarted) {
            for (const char *fact : {"id", "template", "policy"})
                summary[fact] = event.facts[fact];
            if (event.facts.contains("imported_from"))
                summary["imported_from"] = event.facts["imported_from"];
            summary["started"] = event.time;
            summary["task"] = event.texts["task"];
            summary["labels"] = QJsonArray::fromStringList(event.texts["labels"].split('\n', Qt::SkipEmptyParts));
        } else if (event.kind == EventKind::Claim) {
            summary["outcome"] = event.texts["text"];
        } else if (event.kind == EventKind::SessionEnded) {
            summary["state"] = "ended";
            summary["ended"] = event.time;
            summary["reason"] = event.facts["reason"];
        }
        return Result<>();
    };
    for (const qint64 seq : {qint64(1), counts.at(column).toLongLong(), counts.at(column + 1).toLongLong()})
        GB_TRY(readEvents({.first = seq, .last = seq, .maxTextLength = 64 * KiB}, describe));
    return summary;
}

Result<> SessionReader::readEvents(const EventQuery &query, const std::function<Result<>(const Event &)> &onEvent)
{
    const QString sql =
        formatted("SELECT seq, time, kind, action, facts, texts, picture,"
                  " CASE WHEN kind IN ('action', 'exec', 'transfer') THEN"
                  "  coalesce((SELECT facts ->> 'status' FROM events AS later"
                  "            WHERE later.action = events.seq AND later.kind = 'result'), 'unknown') END"
                  " FROM events WHERE seq BETWEEN ?1 AND ?2 AND %1 AND ?4 IN ('', kind)"
                  " ORDER BY seq LIMIT ?5",
                  query.action == 0 ? "?3 = 0" : "action = ?3");
    // Each text belongs to one event. Were they shared, a small file could take for ever to read.
    qint64 bytesLeft = 2 * Database::sizeOnDisk(m_path) + 32 * MiB;
    Result<> handled;
    const auto read = m_database.query(
        sql.toUtf8().constData(),
        {query.first, query.last, query.action, query.kind ? query.kind->name() : QString(), query.limit},
        [&](const QVariantList &row) -> Result<> {
            GB_LET(const Event event, eventFrom(row, query.maxTextLength, bytesLeft));
            return handled = onEvent(event);
        });
    return read || !handled ? handled : damaged(read.error());
}

Result<> SessionReader::forEachEvent(const std::function<void(const Event &)> &onEvent)
{
    return readEvents({}, [&onEvent](const Event &event) {
        onEvent(event);
        return Result<>();
    });
}

Result<std::vector<Event>> SessionReader::events(const EventQuery &query)
{
    std::vector<Event> found;
    GB_TRY(readEvents(query, [&found](const Event &event) {
        found.push_back(event);
        return Result<>();
    }));
    return found;
}

Result<Event> SessionReader::event(qint64 seq)
{
    GB_LET(std::vector<Event> found, events({.first = seq, .last = seq}));
    if (found.empty())
        return failure(ErrorKind::NotFound, "%1 has no event %2.", visibleText(m_path), seq);
    return std::move(found.front());
}

Result<QByteArray> SessionReader::picture(const QString &hash)
{
    GB_LET(const StoredPicture stored, storedPicture(hash));
    return stored.frame == 0 ? stored.png : imageOfFrame(stored.frame).map(pngOfScreen);
}

Result<QImage> SessionReader::image(const QString &hash)
{
    GB_LET(const StoredPicture stored, storedPicture(hash));
    return stored.frame == 0 ? orDamaged(decodePicture(stored.png)) : imageOfFrame(stored.frame);
}

Result<> SessionReader::checkPicture(const QString &hash)
{
    GB_TRY(storedPicture(hash));
    return {};
}

Result<SessionReader::StoredPicture> SessionReader::storedPicture(const QString &hash)
{
    enum Column { Png, Frame, Width, Height };
    const char *sql = m_version < 3 ? "SELECT png FROM pictures WHERE hash = ?"
                                    : "SELECT png, number, width, height FROM pictures"
                                      " LEFT JOIN frames ON number = frame AND number > 0 WHERE hash = ?";
    GB_LET(const QVariantList row, orDamaged(m_database.row(sql, {hash})));
    if (!row.value(Png).isNull()) {
        GB_TRY(orDamaged(pictureSize(row[Png].toByteArray())));
        return StoredPicture{.png = row[Png].toByteArray()};
    }
    if (row.value(Frame).isNull())
        return damaged({.message = "A picture is missing."});
    GB_TRY(orDamaged(checkPictureSize(row[Width].toLongLong(), row[Height].toLongLong())));
    return StoredPicture{.frame = row[Frame].toLongLong()};
}

Result<Event> SessionReader::eventFrom(const QVariantList &row, qsizetype maxTextLength, qint64 &bytesLeft)
{
    enum Column { Seq, Time, Kind, ActionSeq, Facts, Texts, Picture, Outcome };
    constexpr qsizetype maxTexts = 32;
    constexpr qint64 largestFacts = MiB;
    constexpr qint64 largestEvent = 64 * MiB;
    constexpr qsizetype maxNameLength = 64;
    Event event{.kind = EventKind::named(row[Kind].toString().left(maxNameLength)),
                .action = row[ActionSeq].toLongLong(),
                .seq = row[Seq].toLongLong(),
                .time = row[Time].toString().left(maxNameLength),
                .pictureHash = row[Picture].toString().left(maxNameLength)};
    if (row[Facts].toByteArray().size() + row[Texts].toByteArray().size() > largestFacts)
        return badInput("The facts of event %1 are larger than %2.", event.seq, describeSize(largestFacts));
    GB_LET(event.facts, parseJsonObject(row[Facts].toByteArray()));
    GB_LET(const QJsonObject hashes, parseJsonObject(row[Texts].toByteArray()));
    if (hashes.size() > maxTexts)
        return badInput("Event %1 has more than %2 texts.", event.seq, maxTexts);
    qint64 size = 0;
    for (const QString &name : hashes.keys()) {
        GB_LET(const QVariant value,
               m_database.value("SELECT text FROM texts WHERE hash = ?", {hashes[name].toString()}));
        const QString text = value.toString();
        size += text.size();
        if (size > std::min(largestEvent, bytesLeft))
            return badInput("Event %1 claims more text than the file or an event can hold.", event.seq);
        event.texts[name] = elided(text, maxTextLength);
    }
    bytesLeft -= size;
    if (!row[Outcome].isNull())
        event.facts["outcome"] = row[Outcome].toString();
    return event;
}

Failure SessionReader::damaged(const Error &cause) const
{
    if (cause.kind == ErrorKind::TimedOut)
        return within("Cannot read " + visibleText(m_path), cause);
    return badInput("%1 is damaged: %2", visibleText(m_path), cause.message);
}

} // namespace glovebox
