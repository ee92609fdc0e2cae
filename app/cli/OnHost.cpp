#include "OnHost.h"

#include "Output.h"
#include "base/Process.h"
#include "client/RemoteSession.h"
#include "client/SshLink.h"

namespace glovebox {

namespace {

enum class Reach {
    /// It runs here, with this machine's files, and talks to the host's engine.
    Engine,
    /// It is about the host's own files, so it runs there.
    There,
    /// It runs here, on a copy of the host's session.
    SessionCopy,
    None,
};

/// By the whole name, or else by its first word. A command that is not listed is refused.
Reach reachOf(const QStringList &words)
{
    static const QList<std::pair<Reach, QString>> table{
        {Reach::Engine, "act,approvals,approve,checkpoint,checkpoints,clipboard,cp,deny,downloads,exec,fork,grants,"
                        "halt,keep,list,mcp,network,new,pause,policy reload,reset,resume,rewind,rm,run,screenshot,"
                        "secret,status,takeover,task,template build,template import,template kit,template list,"
                        "template rm,template save,usage,web devices,web group,web pair,web revoke,web ungroup"},
        {Reach::There, "disk,doctor,key,log,policy draft,search,sessions,stop,verify,writes"},
        {Reach::SessionCopy, "export,policy replay,redact,replay,rerun"}};
    for (const auto &[reach, list] : table) {
        if (const QStringList names = list.split(','); names.contains(words.join(' ')) || names.contains(words.first()))
            return reach;
    }
    return Reach::None;
}

/// The command as it was typed, without --host.
QStringList argumentsOf(const Chosen &chosen)
{
    QStringList arguments = chosen.words;
    QStringList positional;
    if (chosen.invocation.json)
        arguments += "--json";
    for (const Option &option : chosen.command->options) {
        const QString name = option.names.section(',', -1);
        for (const QString &value : chosen.invocation.given[name]) {
            if (!name.startsWith('-'))
                positional += value;
            else
                arguments += option.kind == Option::Kind::Flag ? QStringList{name} : QStringList{name, value};
        }
    }
    if (std::ranges::any_of(positional, [](const QString &word) { return word.startsWith('-'); }))
        arguments += "--";
    return arguments + positional;
}

Task<Result<int>> runThere(Chosen chosen)
{
    GB_CO_LET(const auto link,
              co_await SshLink::open(chosen.invocation.sshHost(), QStringList("--") + argumentsOf(chosen)));
    link->compareVersion(link->greeting()["version"].toString());
    GuestOutput output(stdout);
    while (true) {
        GB_CO_LET(const QByteArray untrusted, co_await link->readSome(noTimeout));
        if (untrusted.isEmpty())
            break;
        output.write(untrusted);
    }
    const Result<int> status = link->exitStatus();
    if (status && !link->complaints().isEmpty())
        printNote(link->complaints());
    co_return status;
}

Task<Result<int>> runOnSessionCopy(Chosen chosen)
{
    const QString name = chosen.words.first();
    std::vector<SessionCopy> copies;
    for (const char *key : {"SESSION", "--compare"}) {
        // A rerun acts on the host even if its session is a file here.
        const QString session = chosen.invocation.value(key);
        if (!chosen.invocation.has(key) || (name == "rerun" && (session.contains('/') || session.contains('.'))))
            continue;
        GB_CO_LET(const SessionCopy copy, co_await fetchSession(chosen.invocation.sshHost(), session));
        chosen.invocation.given[key] = QStringList{copy.path};
        copies.push_back(copy);
    }
    if (name != "replay")
        co_return co_await chosen.command->run(chosen.invocation);
    // It would replace this process, which has the copies to delete.
    GB_CO_TRY(co_await runProgram(installedProgram("glovebox"), argumentsOf(chosen), noTimeout));
    co_return ExitDone;
}

Failure refuseHost(const Chosen &chosen)
{
    const QString name = chosen.words.join(' ');
    if (name == "endpoint") {
        return badInput("That address would lead nowhere from this machine. `glovebox --host %1 mcp --http --sandbox "
                        "ID` prints one that works for as long as it runs.",
                        chosen.invocation.host);
    }
    return badInput("`glovebox %1` does not work with --host. Leave that out, or log in to %2 and run it there.", name,
                    chosen.invocation.host);
}

} // namespace

Task<Result<int>> runWithHost(Chosen chosen)
{
    for (const char *option : {"--forward", "--judge"}) {
        if (chosen.invocation.has(option))
            printNote(formatted("%1 refers to %2, and not to this machine.", option, chosen.invocation.host));
    }
    const Reach reach = reachOf(chosen.words);
    if (reach == Reach::There)
        co_return co_await runThere(chosen);
    if (reach == Reach::None || !chosen.command->run)
        co_return refuseHost(chosen);
    if (reach == Reach::SessionCopy)
        co_return co_await runOnSessionCopy(chosen);
    co_return co_await chosen.command->run(chosen.invocation);
}

} // namespace glovebox
