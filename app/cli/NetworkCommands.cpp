#include "Command.h"
#include "Output.h"
#include "base/Units.h"
#include "policy/HostPattern.h"

namespace glovebox {

namespace {

constexpr auto costOfTunnel = "Changes there are then neither held nor logged, and secrets do not work there.";

void printRefusedWrites(const Invocation &invocation, const QJsonArray &writes)
{
    const auto row = [](const QJsonObject &write) -> QStringList {
        return {write["id"].toVariant().toString(), write["host"].toString(),
                QString::number(write["count"].toInteger()), elided(write["headline"].toString(), 60),
                write["offer"] == "trust" ? "all changes on the site but risky ones" : write["shape"].toString()};
    };
    Table{{"WRITE", "HOST", "TIMES", "REFUSED IN THE BACKGROUND", "ALLOWING IT ALLOWS"},
          row,
          "No background write was refused."}
        .print(writes, invocation.json);
    if (!writes.isEmpty() && !invocation.json) {
        printNote(
            formatted("If a page needs one: glovebox %1 WRITE",
                      shellLine(invocation.hostArguments() << "network" << "allow-write" << invocation.value("ID"))));
    }
}

Task<Result<int>> listRefusedWritesCommand(Invocation invocation)
{
    GB_CO_LET(const Message state, co_await invocation.callAboutSandbox("network.list"));
    printRefusedWrites(invocation, state.json["refused_writes"].toArray());
    co_return ExitDone;
}

Task<Result<int>> allowWriteCommand(Invocation invocation)
{
    GB_CO_TRY(co_await invocation.callAboutSandbox("network.allow_write", {{"write", invocation.value("WRITE")}}));
    co_return ExitDone;
}

Task<Result<int>> listHostsCommand(Invocation invocation)
{
    GB_CO_LET(const Message state, co_await invocation.callAboutSandbox("network.list"));
    const auto row = [](const QJsonObject &host) -> QStringList {
        return {formatted("%1:%2", host["host"].toString(), host["port"].toInt()),
                QString::number(host["allowed"].toInteger()),
                QString::number(host["denied"].toInteger()),
                describeSize(host["bytes_sent"].toInteger()),
                describeSize(host["bytes_received"].toInteger()),
                (host["alarm"].toBool() ? "ALARM " : "") + host["error"].toString(host["reason"].toString())};
    };
    Table{{"HOST", "ALLOWED", "DENIED", "SENT", "RECEIVED", "LATEST"}, row, "The sandbox has tried no host."}.print(
        state.json["hosts"].toArray(), invocation.json);
    for (const auto &host : state.json["hosts"].toArray()) {
        const QString name = formatted("%1:%2", host[u"host"].toString(), host[u"port"].toInt());
        const QStringList command = invocation.hostArguments()
                                    << "network" << "tunnel" << invocation.value("ID") << name;
        if (host[u"can_tunnel"].toBool() && !invocation.json)
            printNote(formatted("To stop inspecting %1: glovebox %2. %3", name, shellLine(command), costOfTunnel));
    }
    // With --json, each line is a host.
    if (const QJsonArray writes = state.json["refused_writes"].toArray(); !writes.isEmpty() && !invocation.json) {
        printLine({});
        printRefusedWrites(invocation, writes);
    }
    co_return ExitDone;
}

Task<Result<int>> listGrantsCommand(Invocation invocation)
{
    GB_CO_LET(const Message state, co_await invocation.callAboutSandbox("network.list"));
    const auto row = [](const QJsonObject &grant) -> QStringList {
        static const QMap<QString, QString> names{
            {"read_only", "read only"}, {"ask", "ask before changes"}, {"trust", "trust"}};
        return {grant["name"].toString(), grant["site"].toBool() ? "the whole site" : "this host",
                names.value(grant["access"].toString())};
    };
    Table{{"GRANT", "COVERS", "ACCESS"}, row, "Nothing has been granted."}.print(state.json["grants"].toArray(),
                                                                                 invocation.json);
    co_return ExitDone;
}

Task<Result<int>> allowHostCommand(Invocation invocation)
{
    GB_CO_LET(const HostPattern host, HostPattern::parse(invocation.value("HOST")));
    if (host.isWildcard())
        co_return badInput("Name one host. --site opens all of its site.");
    GB_CO_TRY(co_await invocation.callAboutSandbox("network.allow",
                                                   {{"host", host.toString()}, {"site", invocation.has("--site")}}));
    co_return ExitDone;
}

Task<Result<int>> tunnelHostCommand(Invocation invocation)
{
    GB_CO_LET(const HostPattern host, HostPattern::parse(invocation.value("HOST")));
    if (host.isWildcard())
        co_return badInput("Name one host.");
    GB_CO_TRY(co_await invocation.callAboutSandbox("network.tunnel", {{"host", host.toString()}}));
    if (!invocation.json)
        printNote(formatted("%1 is no longer inspected. %2", host.toString(), costOfTunnel));
    co_return ExitDone;
}

Task<Result<int>> revokeGrantCommand(Invocation invocation)
{
    GB_CO_TRY(co_await invocation.callAboutSandbox("network.revoke", {{"grant", invocation.value("GRANT")}}));
    co_return ExitDone;
}

} // namespace

Commands networkCommands()
{
    const Option id = Option::argument("ID", "The sandbox's id");
    const Command network{
        .name = "network",
        .help = "See what a sandbox tried to reach, and open or close hosts",
        .subcommands = {
            {"list", "List the hosts that it tried, and why each was allowed or blocked", {id}, listHostsCommand},
            {"allow",
             "Open a host until the policy is reloaded",
             {id, Option::argument("HOST", "A host, HOST:PORT or a URL"),
              Option::flag("--site", "Open its whole site")},
             allowHostCommand},
            {"tunnel",
             "Stop inspecting a host until the policy is reloaded, which lets its writes through unseen",
             {id, Option::argument("HOST", "A host, HOST:PORT or a URL")},
             tunnelHostCommand},
            {"refused", "List the background writes that were refused", {id}, listRefusedWritesCommand},
            {"allow-write",
             "Allow background writes like one that was refused",
             {id, Option::argument("WRITE", "Its id in `network refused`")},
             allowWriteCommand},
            {"grants", "List the hosts and sites that were approved", {id}, listGrantsCommand},
            {"revoke",
             "Take an approval back",
             {id, Option::argument("GRANT", "Its name in `network grants`")},
             revokeGrantCommand},
        }};
    return {network, secretCommand()};
}

} // namespace glovebox
