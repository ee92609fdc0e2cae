#include "SessionCommands.h"

#include "Output.h"
#include "Tools.h"
#include "WritesCommand.h"
#include "base/Json.h"
#include "base/Process.h"
#include "base/Units.h"
#include "models/Model.h"
#include "record/ScreenIndexer.h"
#include "record/Sealing.h"
#include "record/SessionStore.h"

#include <QDateTime>
#include <QFileInfo>
#include <QRegularExpression>

namespace glovebox {

namespace {

Task<Result<QStringList>> runningSessions(Invocation invocation)
{
    GB_CO_LET(const QJsonArray sandboxes, co_await invocation.listFromEngine("sandbox.list", "sandboxes"));
    QStringList ids;
    for (const auto &sandbox : sandboxes)
        ids += sandbox[u"id"].toString();
    co_return ids;
}

Task<Result<QList<QJsonObject>>> chosenSessions(Invocation invocation)
{
    const SessionFilter filter{.labels = invocation.given["--label"],
                               .outcome = invocation.value("--outcome"),
                               .reason = invocation.value("--reason"),
                               .refusals = invocation.has("--refusals"),
                               .alarms = invocation.has("--alarms"),
                               .order = invocation.has("--sort") ? invocation.value("--sort") : "started"};
    if (!SessionFilter::orders().contains(filter.order))
        co_return badInput("Cannot sort by %1. Use one of: %2.", inQuotes(filter.order),
                           SessionFilter::orders().join(", "));
    GB_CO_LET(const QStringList running, co_await runningSessions(invocation));
    const SessionListing listing = SessionStore(invocation.home).list(running);
    for (const QString &warning : listing.warnings)
        printNote("Warning: " + warning);
    co_return filter.apply(listing.sessions);
}

void printSessions(const QList<QJsonObject> &sessions, bool json, const QString &whenEmpty)
{
    QJsonArray items;
    for (const QJsonObject &session : sessions)
        items.append(session);
    const auto row = [](const QJsonObject &session) -> QStringList {
        const auto count = [&session](const char *name) { return QString::number(session[name].toInteger()); };
        return {session["id"].toString(),
                localTime(session["started"]),
                elided(session["reason"].toString(session["state"].toString()), 20),
                elided(session["template"].toString(), 30),
                count("actions"),
                count("writes"),
                count("refusals"),
                count("blocked"),
                count("alarms"),
                elided(toStringList(session["labels"]).join(','), 40),
                elided(session["task"].toString(), 50),
                elided(session["outcome"].toString(), 40)};
    };
    Table{{"ID", "STARTED", "STATE", "TEMPLATE", "ACTIONS", "WRITES", "REFUSED", "BLOCKED", "ALARMS", "LABELS", "TASK",
           "OUTCOME"},
          row,
          whenEmpty}
        .print(items, json);
}

Task<Result<int>> sessionsCommand(Invocation invocation)
{
    GB_CO_LET(const QList<QJsonObject> sessions, co_await chosenSessions(invocation));
    printSessions(sessions, invocation.json, invocation.given.isEmpty() ? "No sessions yet." : "No session fits.");
    co_return ExitDone;
}

Task<Result<int>> removeSessionsCommand(Invocation invocation)
{
    QStringList ids = invocation.given["ID"];
    ids.removeDuplicates();
    GB_CO_LET(const QStringList running, co_await runningSessions(invocation));
    for (const QString &id : std::as_const(ids)) {
        if (running.contains(id))
            co_return failure("Session %1 is running. End it first, with `glovebox rm %1`.", id);
    }
    GB_CO_TRY(SessionStore(invocation.home).remove(ids));
    co_return ExitDone;
}

Task<Result<int>> pruneCommand(Invocation invocation)
{
    if (!invocation.has("--older-than"))
        co_return badInput("Say which to remove, as in --older-than 30d.");
    GB_CO_LET(const Milliseconds age, parseDuration(invocation.value("--older-than")));
    GB_CO_LET(QList<QJsonObject> sessions, co_await chosenSessions(invocation));
    const Moment limit = QDateTime::currentMSecsSinceEpoch() - age.count();
    sessions.removeIf([limit](const QJsonObject &session) {
        return session["state"] == "running" ||
               momentOf(session["started"].toString()) + session["duration_ms"].toInteger() > limit;
    });
    QStringList ids;
    for (const QJsonObject &session : std::as_const(sessions))
        ids += session["id"].toString();
    if (!invocation.has("--dry-run"))
        GB_CO_TRY(SessionStore(invocation.home).remove(ids));
    printSessions(sessions, invocation.json, "No session is that old.");
    if (!ids.isEmpty())
        printNote(invocation.has("--dry-run") ? "These would be removed." : "These were removed.");
    co_return ExitDone;
}

/// The fields that tell most about an event, in reading order.
QString eventLine(const Event &event)
{
    const QJsonObject json = event.toJson();
    QStringList parts;
    if (json["write"].toBool())
        parts += "write: " + json["headline"].toString();
    else if (json.contains("harmless"))
        parts += "harmless: " + json["harmless"].toString();
    for (const QString key :
         {"summary", "command", "status", "verdict", "state", "reason", "subject", "template", "policy", "acceleration",
          "request", "rule", "by", "note", "message", "task", "direction", "content_type"}) {
        static const QStringList named{"template", "policy", "rule", "by", "note", "task"};
        if (const QString value = json[key].toString(); !value.isEmpty())
            parts += named.contains(key) ? key + ": " + value : value;
    }
    if (!json.contains("summary") && json.contains("text"))
        parts += json["text"].toString();
    if (const QString usage = describeUsage(json); !usage.isEmpty())
        parts += '(' + usage + ')';
    if (json["outcome"] == "unknown")
        parts += "outcome unknown";
    for (QString &part : parts)
        part = visibleText(elided(part, 200));
    return formatted("%1  %2  %3%4", QString::number(event.seq).rightJustified(4),
                     localTime(event.time, "HH:mm:ss.zzz"),
                     ((event.action == 0 ? "" : "  ") + visibleText(elided(event.kind.name(), 32))).leftJustified(17),
                     parts.join("  "));
}

Task<Result<int>> logCommand(Invocation invocation)
{
    GB_CO_LET(SessionReader reader, openSessionNamedIn(invocation));
    const bool reveals = invocation.has("--reveal");
    std::optional<KeyPair> keys;
    if (reveals) {
        GB_CO_LET(keys, keysForSession(reader.path(), Vault::of(invocation.home), Prompt::IfLocked));
    }
    qint64 sealed = 0;
    GB_CO_TRY(reader.readEvents({}, [&](Event event) -> Result<> {
        if (reveals)
            GB_TRY(unsealEvent(event, keys.value_or(KeyPair())));
        sealed += isSealed(event) ? 1 : 0;
        if (invocation.json)
            printJson(event.toJson());
        else if (event.kind != EventKind::CdpCommand)
            printLine(eventLine(event));
        return {};
    }));
    if (sealed > 0 && !invocation.json)
        printNote(formatted("Events with a password: %1. --reveal shows them whole.", sealed));
    co_return ExitDone;
}

Task<Result<int>> replayCommand(Invocation invocation)
{
    QStringList files;
    for (const QString &session : invocation.given["SESSION"] + invocation.given["--compare"]) {
        GB_CO_LET(const QString path, SessionStore(invocation.home).locate(session));
        GB_CO_TRY(SessionReader::open(path));
        files += QFileInfo(path).absoluteFilePath();
    }
    if (!hasDisplay())
        co_return failure(
            "There is no display for the replay. Try `glovebox log`, or `glovebox export --format html`.");
    co_return becomeWindow(files);
}

} // namespace

Result<SessionReader> openSessionNamedIn(const Invocation &invocation)
{
    return SessionStore(invocation.home).locate(invocation.value("SESSION")).and_then(SessionReader::open);
}

Result<QRect> parseRectangle(const QString &option, const QString &text)
{
    static const QRegularExpression form(R"(\A\s*(\d{1,5})[, ]+(\d{1,5})[, ]+(\d{1,5})[,x ]+(\d{1,5})\s*\z)");
    const QRegularExpressionMatch parts = form.match(text);
    const auto part = [&parts](int index) { return parts.captured(index).toInt(); };
    if (part(3) == 0 || part(4) == 0) {
        return badInput("%1 %2 is not a rectangle as X,Y,WIDTH,HEIGHT in the screen's pixels, such as 1180,760,100,40.",
                        option, inQuotes(text));
    }
    return QRect(part(1), part(2), part(3), part(4));
}

void announceImported(const Invocation &invocation, const QString &id)
{
    invocation.conclude({{"id", id}, {"file", sessionPath(invocation.home.sessions(), id)}}, id);
    startReadingScreens(installedProgram("glovebox"));
}

Commands sessionCommands()
{
    const Option label{Option::Kind::Values, "--label", "Only with this label", "LABEL"};
    return {
        {.name = "sessions",
         .help = "List the recorded sessions, newest first",
         .options = {label, Option::value("--outcome", "TEXT", "Only with this in the outcome that the agent claimed"),
                     Option::value("--reason", "REASON", "Only ended for this reason; or running, ended or unfinished"),
                     Option::flag("--refusals", "Only with an action or a connection that was refused"),
                     Option::flag("--alarms", "Only with an alarm"),
                     Option::value("--sort", "BY", SessionFilter::orders().join(", "))},
         .run = sessionsCommand,
         .subcommands =
             {{"rm", "Delete sessions", {{Option::Kind::Arguments, "ID", "A session's id"}}, removeSessionsCommand},
              {"prune",
               "Delete the sessions that ended long ago",
               {Option::value("--older-than", "AGE", "Such as 30d"), label,
                Option::flag("--dry-run", "Only list them")},
               pruneCommand},
              searchIndexCommand()}},
        {"log",
         "Print a session's events",
         {Option::session(), Option::flag("--reveal", "Decrypt the passwords that were typed")},
         logCommand},
        writesCommand(),
        {"replay",
         "Watch a recorded session in a window; nothing is run again",
         {Option::session(),
          Option::value("--compare", "SESSION", "Show this one beside it, from their first difference")},
         replayCommand},
    };
}

} // namespace glovebox
