#include "record/SessionReader.h"

#include "base/Json.h"

#include <QFileInfo>
#include <QJsonArray>

namespace glovebox {

Result<SessionReader> SessionReader::open(const QString &path)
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
    return SessionReader(std::move(*database), name);
}

Result<> SessionReader::forEachEvent(const std::function<void(const Event &)> &onEvent)
{
    return select("1", onEvent);
}

Result<QJsonObject> SessionReader::summary()
{
    QJsonObject summary{{"state", "unfinished"}};
    GB_TRY(select("seq IN (1, (SELECT max(seq) FROM events WHERE kind = 'session.ended'))", [&](const Event &event) {
        if (event.kind == "session.started") {
            for (const char *fact : {"id", "template", "policy"})
                summary[fact] = event.facts[fact];
            summary["started"] = event.time;
            summary["task"] = event.texts["task"];
            summary["labels"] = QJsonArray::fromStringList(event.texts["labels"].split('\n', Qt::SkipEmptyParts));
        } else if (event.kind == "session.ended") {
            summary["state"] = "ended";
            summary["ended"] = event.time;
            summary["reason"] = event.facts["reason"];
        }
    }));
    const auto counted = m_database.query(
        "SELECT count(*) FILTER (WHERE kind = 'action'),"
        "       count(*) FILTER (WHERE kind = 'result' AND facts ->> 'status' = 'refused') FROM events",
        {}, [&summary](const QVariantList &row) {
            summary["actions"] = row[0].toLongLong();
            summary["refusals"] = row[1].toLongLong();
            return Result<>();
        });
    if (!counted)
        return damaged(counted.error());
    return summary;
}

Result<> SessionReader::select(const QString &condition, const std::function<void(const Event &)> &onEvent)
{
    const QString sql = formatted("SELECT seq, time, kind, action, facts, texts, picture,"
                                  " (SELECT facts ->> 'status' FROM events AS later"
                                  "  WHERE later.action = events.seq AND later.kind = 'result')"
                                  " FROM events WHERE %1 ORDER BY seq",
                                  condition);
    const auto read = m_database.query(sql.toUtf8().constData(), {},
                                       [&](const QVariantList &row) { return eventFrom(row).map(onEvent); });
    return read ? read : damaged(read.error());
}

Result<Event> SessionReader::eventFrom(const QVariantList &row)
{
    enum Column { Seq, Time, Kind, ActionSeq, Facts, Texts, Picture, Status };
    constexpr qsizetype mostTexts = 32;
    Event event{.kind = row[Kind].toString(),
                .action = row[ActionSeq].toLongLong(),
                .seq = row[Seq].toLongLong(),
                .time = row[Time].toString(),
                .pictureHash = row[Picture].toString()};
    GB_LET(event.facts, parseJsonObject(row[Facts].toByteArray()));
    GB_LET(const QJsonObject hashes, parseJsonObject(row[Texts].toByteArray()));
    if (hashes.size() > mostTexts)
        return badInput("Event %1 has more than %2 texts.", event.seq, mostTexts);
    for (const QString &name : hashes.keys()) {
        GB_LET(const QVariant text,
               m_database.value("SELECT text FROM texts WHERE hash = ?", {hashes[name].toString()}));
        event.texts[name] = text.toString();
    }
    if (event.kind == "action" || event.kind == "exec" || event.kind == "transfer")
        event.facts["outcome"] = row[Status].isNull() ? "unknown" : row[Status].toString();
    return event;
}

Failure SessionReader::damaged(const Error &cause) const
{
    return badInput("%1 is damaged: %2", m_path, cause.message);
}

} // namespace glovebox
