#include "SessionCommands.h"

#include "Output.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "record/SessionReader.h"

#include <QDir>

namespace glovebox {

namespace {

Task<Result<int>> sessionsCommand(Invocation invocation)
{
    GB_CO_LET(const QJsonArray sandboxes, co_await invocation.listFromEngine("sandbox.list", "sandboxes"));
    QMultiMap<QString, QJsonObject> byStart;
    for (const QFileInfo &file : QDir(invocation.home.sessions()).entryInfoList({"*.sqlite"}, QDir::Files)) {
        auto summary =
            SessionReader::open(file.filePath()).and_then([](SessionReader reader) { return reader.summary(); });
        if (!summary) {
            printNote("Warning: " + summary.error().message);
            continue;
        }
        const QString id = file.completeBaseName();
        if (std::any_of(sandboxes.begin(), sandboxes.end(),
                        [&id](const auto &sandbox) { return sandbox[u"id"] == id; }))
            (*summary)["state"] = "running";
        (*summary)["id"] = id;
        (*summary)["file"] = file.filePath();
        byStart.insert(summary->value("started").toString(), *summary);
    }
    QJsonArray sessions;
    for (const QJsonObject &session : std::as_const(byStart))
        sessions.prepend(session);
    const auto row = [](const QJsonObject &session) -> QStringList {
        return {session["id"].toString(),
                localTime(session["started"]),
                session["reason"].toString(session["state"].toString()),
                session["template"].toString(),
                QString::number(session["actions"].toInteger()),
                QString::number(session["refusals"].toInteger()),
                toStringList(session["labels"]).join(','),
                elided(session["task"].toString(), 50)};
    };
    Table{{"ID", "STARTED", "STATE", "TEMPLATE", "ACTIONS", "REFUSED", "LABELS", "TASK"}, row, "No sessions yet."}
        .print(sessions, invocation.json);
    co_return ExitDone;
}

/// The fields that tell most about an event, in reading order.
QString eventLine(const Event &event)
{
    const QJsonObject json = event.toJson();
    QStringList parts;
    for (const QString key : {"summary", "command", "status", "verdict", "state", "reason", "subject", "template",
                              "policy", "acceleration", "request", "rule", "by", "note", "message", "task"}) {
        static const QStringList named{"template", "policy", "rule", "by", "note", "task"};
        if (const QString value = json[key].toString(); !value.isEmpty())
            parts += named.contains(key) ? key + ": " + value : value;
    }
    if (!json.contains("summary") && json.contains("text"))
        parts += json["text"].toString();
    if (json["outcome"] == "unknown")
        parts += "outcome unknown";
    for (QString &part : parts)
        part = visibleText(elided(part, 200));
    return formatted(
        "%1  %2  %3%4", QString::number(event.seq).rightJustified(4), localTime(event.time, "HH:mm:ss.zzz"),
        ((event.action == 0 ? "" : "  ") + visibleText(elided(event.kind, 32))).leftJustified(17), parts.join("  "));
}

Task<Result<int>> logCommand(Invocation invocation)
{
    GB_CO_LET(SessionReader reader, openSessionNamedIn(invocation));
    GB_CO_TRY(reader.forEachEvent([&invocation](const Event &event) {
        if (invocation.json)
            printJson(event.toJson());
        else
            printLine(eventLine(event));
    }));
    co_return ExitDone;
}

} // namespace

Result<SessionReader> openSessionNamedIn(const Invocation &invocation)
{
    const QString session = invocation.value("SESSION");
    const QString stored = sessionPath(invocation.home.sessions(), session);
    const bool isStored = isPlainName(session) && QFile::exists(stored);
    if (!isStored && !QFile::exists(session))
        return failure(ErrorKind::NotFound, "There is no session or file %1. `glovebox sessions` lists them.",
                       inQuotes(session));
    return SessionReader::open(isStored ? stored : session);
}

Commands sessionCommands()
{
    return {
        {"sessions", "List the recorded sessions, newest first", {}, sessionsCommand},
        {"log",
         "Print a session's events",
         {Option::argument("SESSION", "A session's id, or a session file")},
         logCommand},
    };
}

} // namespace glovebox
