#include "AgentEndpoint.h"
#include "ChildCommand.h"
#include "NewSandbox.h"
#include "Output.h"
#include "OwnSandbox.h"
#include "Tools.h"
#include "base/InertJson.h"
#include "base/Units.h"
#include "client/RemoteSession.h"
#include "confine/Keeper.h"
#include "confine/Trial.h"
#include "policy/PolicySource.h"
#include "record/SessionReader.h"

#include <QDir>
#include <QProcess>
#include <QStandardPaths>

namespace glovebox {

namespace {

constexpr int exitNotFound = 127;

/// If the program cannot be run, says why and gives the exit status.
std::optional<int> refuseProgram(const QString &program)
{
    const QFileInfo file(program.contains('/') ? program : QStandardPaths::findExecutable(program));
    if (!file.exists()) {
        printError(formatted("There is no program %1.", inQuotes(program)));
        return exitNotFound;
    }
    if (!file.isFile() || !file.isExecutable()) {
        printError(formatted("%1 is not an executable file.", inQuotes(program)));
        return exitCannotRun;
    }
    return std::nullopt;
}

/// `params` are those of the command's sandbox.
Result<View> viewOfCommand(const Invocation &invocation, const QJsonObject &params)
{
    const auto absolute = [](const QString &path) { return QDir::current().filePath(path); };
    GB_LET(View view, View::forAgent(invocation.home));
    for (const QString &path : invocation.given["--share"]) {
        if (!QFileInfo::exists(path))
            return badInput("--share: there is no %1.", inQuotes(path));
        view.writable += absolute(path);
    }
    for (const QString &path : invocation.given["--hide"]) {
        if (!QFileInfo::exists(path))
            return badInput("--hide: there is no %1.", inQuotes(path));
        view.hidden += absolute(path);
    }
    // Downloads are written there with the operator's rights, so it must not come to lead elsewhere.
    if (invocation.has("--output"))
        view.pinned += absolute(invocation.value("--output"));
    for (const auto &file : params["policy"][u"files"].toArray()) {
        if (const QString origin = file[u"origin"].toString(); builtInPolicyText(origin).isNull())
            view.readOnly += absolute(origin);
    }
    for (const QString &word : QProcess::splitCommand(invocation.value("--judge"))) {
        if (QFileInfo(word).isAbsolute() && QFileInfo(word).isFile())
            view.readOnly += word;
    }
    return view;
}

/// Only what exists can be hidden, and the command must not be the one to make these.
void makeStateFolders(const Home &home)
{
    for (const QString &folder : {home.config, home.data, home.cache, home.runtime}) {
        if (!folder.startsWith(home.data + '/'))
            QDir().mkpath(folder);
    }
}

Task<Result<QJsonObject>> summaryOfRun(Invocation invocation, QString id)
{
    if (!invocation.host.isEmpty())
        co_return co_await fetchSessionSummary(invocation.sshHost(), id);
    GB_CO_LET(SessionReader reader, SessionReader::open(sessionPath(invocation.home.sessions(), id)));
    co_return reader.summary();
}

/// To standard error: standard output is the command's.
void printRunSummary(const Invocation &invocation, Result<QJsonObject> summary, const QString &id, int status)
{
    if (!summary) {
        printNote("Warning: " + summary.error().message);
        return;
    }
    summary->insert("exit", status);
    if (invocation.json) {
        printBytes(toInertJson(*summary) + '\n', stderr);
        return;
    }
    const auto count = [&summary](const char *name) { return summary->value(name).toInteger(); };
    printNote(formatted(
        "Session %1 took %2. Actions: %3, refused: %4, held for a person: %5, blocked on the network: %6, alarms: %7.",
        id, describeDuration(std::chrono::round<std::chrono::seconds>(Milliseconds(count("duration_ms")))),
        count("actions"), count("refusals"), count("approvals"), count("blocked"), count("alarms")));
    if (const QString reason = summary->value("reason").toString(); reason != "removed")
        printNote(
            formatted("The sandbox ended before the command did (%1).", reason.isEmpty() ? "the engine died" : reason));
    printNote(formatted("The command's exit status is %1. `glovebox %2` shows what happened.", status,
                        shellLine(invocation.hostArguments() << "log" << id)));
}

Task<Result<int>> runCommand(Invocation invocation)
{
    if (invocation.trailing.isEmpty())
        co_return badInput("Name the command after --, as in `glovebox run -- python3 agent.py`.");
    if (invocation.has("--hide") && invocation.has("--unconfined"))
        co_return badInput("Nothing can be hidden from a command that is --unconfined.");
    GB_CO_LET(const QJsonObject params, ownSandboxParams(invocation));
    // Before a VM boots for nothing.
    if (const std::optional<int> status = refuseProgram(invocation.trailing.first()))
        co_return *status;
    std::optional<View> view;
    if (!invocation.has("--unconfined")) {
        GB_CO_LET(view, viewOfCommand(invocation, params));
        if (const Result<> tried = co_await tryConfinement(*view); !tried) {
            co_return failure("The command was not started, since it cannot be confined on this machine. %1 %2 With "
                              "--unconfined it runs with all of your powers, and can approve its own requests.",
                              tried.error().message, confinementRemedy());
        }
    }
    GB_CO_LET(const TakenSandbox taken, co_await takeSandbox(invocation, params));
    const auto &engine = taken.engine;
    const QString id = taken.json["id"].toString();
    GB_CO_LET(AgentEndpoint endpoint, co_await openAgentEndpoint(engine, invocation, id));
    endpoint.json["sandbox"] = id;

    makeStateFolders(invocation.home);
    const int status = co_await runChild({invocation, endpoint.json, view});
    if (params.isEmpty() && invocation.json)
        printBytes(toInertJson(QJsonObject{{"exit", status}}) + '\n', stderr);
    if (params.isEmpty())
        co_return status;
    co_await removeOwnSandbox(engine, invocation, id);
    printRunSummary(invocation, co_await summaryOfRun(invocation, id), id, status);
    co_return status;
}

} // namespace

Commands runCommands()
{
    std::vector<Option> options = newSandboxOptions();
    options.push_back({Option::Kind::Values, "--share",
                       "Let the command write to this file or folder, or connect to this socket; can be repeated",
                       "PATH"});
    options.push_back(
        {Option::Kind::Values, "--hide", "Keep this file or folder from the command; can be repeated", "PATH"});
    options.push_back(givenSandboxOption());
    options.push_back(
        Option::flag("--unconfined", "Run it with all of your powers, approving its own requests included"));
    return {{.name = "run",
             .help = "Run a program on this machine with a sandbox of its own: run -- COMMAND...",
             .options = options,
             .run = runCommand,
             .takesTrailing = true}};
}

} // namespace glovebox
