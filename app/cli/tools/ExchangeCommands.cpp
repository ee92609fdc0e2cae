#include "Output.h"
#include "SessionCommands.h"
#include "Tools.h"
#include "action/Fields.h"
#include "exchange/Export.h"
#include "exchange/Import.h"
#include "record/RecordSettings.h"
#include "record/SessionStore.h"

#include <QDir>

namespace glovebox {

namespace {

Result<QString> formatNamedIn(const Invocation &invocation, const QStringList &formats)
{
    if (!invocation.has("--format"))
        return QString();
    return Fields({{"format", invocation.value("--format")}}).choice("format", formats);
}

/// A trajectory has pictures beside it, so it may be given a folder.
QString trajectoryPath(const QString &path, const QString &usualName)
{
    const bool isFile =
        !QFileInfo(path).isDir() && (path == "-" || QFileInfo(path).suffix().toLower().startsWith("json"));
    return isFile ? path : QDir(path).filePath(usualName);
}

Result<> exportReportOf(const Invocation &invocation, SessionTimeline &timeline, const QString &path)
{
    GB_LET(const Verification verification, verifySession(timeline.reader().path()));
    if (verification.state == Verification::State::Altered)
        printNote("Warning: the session was altered after it was signed, and the report says so.");
    GB_LET(const QString signer, nameOfSigner(invocation.home, verification.head.signer));
    return exportReport(timeline, verification, signer, path);
}

Task<Result<>> exportAs(QString format, Invocation invocation, QString session, QString path)
{
    if (format.isEmpty() || format == "sqlite")
        co_return exportSessionFile(session, path);
    if (QFileInfo(path) == QFileInfo(session))
        co_return badInput("%1 is the session itself.", visibleText(path));
    GB_CO_LET(SessionReader reader, SessionReader::open(session));
    if (format == "jsonl")
        co_return exportJsonLines(reader, path);
    GB_CO_LET(SessionTimeline timeline, SessionTimeline::read(reader));
    if (format == "video")
        co_return co_await exportVideo(&timeline, path);
    if (format == "html")
        co_return exportReportOf(invocation, timeline, path);
    co_return (format == "har" ? exportHar : format == "atif" ? exportAtif : exportOsWorld)(timeline, path);
}

Task<Result<int>> exportCommand(Invocation invocation)
{
    static const QMap<QString, QString> formatsByEnding{{"html", "html"}, {"har", "har"},   {"jsonl", "jsonl"},
                                                        {"json", "atif"}, {"mp4", "video"}, {"mkv", "video"},
                                                        {"webm", "video"}};
    GB_CO_LET(const QString format,
              formatNamedIn(invocation, {"sqlite", "jsonl", "har", "html", "video", "atif", "osworld"}));
    GB_CO_LET(const QString session, SessionStore(invocation.home).locate(invocation.value("SESSION")));
    QString path = invocation.value("FILE");
    if (format == "atif" || format == "osworld")
        path = trajectoryPath(path, format == "atif" ? "trajectory.json" : "traj.jsonl");
    GB_CO_TRY(co_await exportAs(format, invocation, session, path));
    if (const QString likely = formatsByEnding.value(QFileInfo(path).suffix().toLower());
        format.isEmpty() && !likely.isEmpty())
        printNote(
            formatted("%1 is a session file, whatever its name. Did you mean --format %2?", visibleText(path), likely));
    if (invocation.json && path != "-")
        printJson(QJsonObject{{"file", path}, {"format", format.isEmpty() ? "sqlite" : format}});
    co_return ExitDone;
}

bool looksLikeSessionFile(const QString &path)
{
    QFile file(path);
    return path.endsWith(".sqlite") ||
           (QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly) && file.read(6) == "SQLite");
}

Result<QString> importNamedIn(const Invocation &invocation)
{
    GB_LET(const QString format, formatNamedIn(invocation, {"sqlite", "atif", "osworld"}));
    const QString path = invocation.value("FILE");
    const SessionStore store(invocation.home);
    if (format == "sqlite" || (format.isEmpty() && looksLikeSessionFile(path))) {
        if (invocation.has("--label") || invocation.has("--no-pictures"))
            return badInput("A session file is signed, and is imported as it is: without --label or --no-pictures.");
        return store.importFile(path);
    }
    GB_LET(Trajectory trajectory, readTrajectory(path, format, !invocation.has("--no-pictures")));
    for (const QString &label : invocation.given["--label"])
        trajectory.labels += label.simplified();
    GB_LET(QString id, store.add([&trajectory](SessionWriter &writer, const QString &newId) {
        return trajectory.write(writer, newId);
    }));
    for (const QString &note : trajectory.notes())
        printNote("Warning: " + note);
    return id;
}

Task<Result<int>> importCommand(Invocation invocation)
{
    GB_CO_LET(const QString id, importNamedIn(invocation));
    announceImported(invocation, id);
    co_return ExitDone;
}

} // namespace

Commands exchangeCommands()
{
    return {
        {"export",
         "Write a session as a session file, a report, a video or another tool's format",
         {Option::session(), Option::argument("FILE", "Where to write it; for atif and osworld, a file or a folder"),
          Option::value("--format", "FORMAT", "sqlite (the default), html, video, jsonl, har, atif or osworld")},
         exportCommand},
        {"import",
         "Add a session file or a trajectory to the sessions, and print its id",
         {Option::argument("FILE", "A session file, an ATIF file, OSWorld's traj.jsonl, or a trajectory's folder"),
          Option::value("--format", "FORMAT", "sqlite, atif or osworld (default: told from the content)"),
          {Option::Kind::Values, "--label", "A label for an imported trajectory; can be repeated", "TEXT"},
          Option::flag("--no-pictures", "Leave out a trajectory's pictures, and open none of their paths")},
         importCommand},
    };
}

} // namespace glovebox
