#include "Command.h"
#include "Output.h"
#include "base/Json.h"
#include "base/Units.h"

namespace glovebox {

namespace {

/// Calls a method about the sandbox ID, and the checkpoint NAME if one is given.
Task<Result<QJsonObject>> askAboutCheckpoint(Invocation invocation, QString method, QJsonObject params = {})
{
    if (invocation.has("NAME"))
        params["name"] = invocation.value("NAME");
    ProgressLine progress;
    const auto onUpdate = [&progress](const Message &update) { progress.show(update); };
    GB_CO_LET(const Message answer, co_await invocation.callAboutSandbox(method, params, {.onUpdate = onUpdate}));
    co_return answer.json;
}

Task<Result<int>> checkpointCommand(Invocation invocation)
{
    GB_CO_LET(const QJsonObject checkpoint, co_await askAboutCheckpoint(invocation, "checkpoint.take"));
    co_return invocation.conclude(checkpoint, checkpoint["name"].toString());
}

Task<Result<int>> checkpointsCommand(Invocation invocation)
{
    for (const QString &name : invocation.given.value("--rm"))
        GB_CO_TRY(co_await askAboutCheckpoint(invocation, "checkpoint.remove", {{"name", name}}));
    GB_CO_LET(const QJsonObject sandbox, co_await askAboutCheckpoint(invocation, "sandbox.describe"));
    const auto row = [](const QJsonObject &checkpoint) -> QStringList {
        return {checkpoint["name"].toString(), localTime(checkpoint["created"], "yyyy-MM-dd HH:mm:ss"),
                QString::number(checkpoint["actions"].toInteger()), describeSize(checkpoint["size"].toInteger())};
    };
    Table{{"NAME", "TAKEN", "AFTER ACTIONS", "SIZE"}, row, "No checkpoints. `glovebox checkpoint ID` takes one."}.print(
        sandbox["checkpoints"].toArray(), invocation.json);
    co_return ExitDone;
}

Task<Result<int>> rewindCommand(Invocation invocation)
{
    GB_CO_LET(const QJsonObject checkpoint, co_await askAboutCheckpoint(invocation, "sandbox.rewind"));
    co_return invocation.conclude(checkpoint, formatted("Rewound to checkpoint %1.", checkpoint["name"].toString()));
}

Task<Result<int>> forkCommand(Invocation invocation)
{
    GB_CO_LET(const QJsonObject fork, co_await askAboutCheckpoint(invocation, "sandbox.fork"));
    co_return invocation.conclude(fork, fork["id"].toString());
}

Task<Result<int>> resetCommand(Invocation invocation)
{
    GB_CO_LET(const QJsonObject sandbox, co_await askAboutCheckpoint(invocation, "sandbox.reset"));
    co_return invocation.conclude(sandbox, "The desktop is fresh.");
}

Task<Result<int>> keepCommand(Invocation invocation)
{
    const bool keep = !invocation.has("--off");
    GB_CO_LET(const QJsonObject sandbox, co_await askAboutCheckpoint(invocation, "sandbox.keep", {{"keep", keep}}));
    co_return invocation.conclude(sandbox,
                                  keep ? "Its disk will be kept when it ends; `glovebox disk list` then shows it."
                                       : "Its disk will go with it.");
}

Task<Result<int>> listDisksCommand(Invocation invocation)
{
    GB_CO_LET(const Message answer, co_await invocation.call("disk.list"));
    QJsonArray disks;
    for (const auto &item : answer.json.value("disks").toArray()) {
        // The engine may know its home by another name.
        QJsonObject disk = item.toObject();
        disk["path"] = invocation.home.data + '/' + disk["path"].toString();
        disks += disk;
    }
    const auto row = [](const QJsonObject &disk) -> QStringList {
        return {disk["id"].toString(), disk["template"].toString(), localTime(disk["kept_at"]),
                describeSize(disk["size"].toInteger()), disk["path"].toString()};
    };
    Table{{"ID", "TEMPLATE", "KEPT", "SIZE", "FILE"}, row, "No disks are kept. `glovebox keep ID` marks a sandbox."}
        .print(disks, invocation.json);
    co_return ExitDone;
}

Task<Result<int>> removeDiskCommand(Invocation invocation)
{
    GB_CO_LET(const auto engine, co_await invocation.connect(IfStopped::Start));
    for (const QString &id : invocation.given.value("ID")) {
        GB_CO_TRY(co_await engine->call("disk.remove", {{"id", id}}));
        if (invocation.json)
            printJson(QJsonObject{{"id", id}, {"kept", false}});
    }
    co_return ExitDone;
}

Task<Result<int>> usageCommand(Invocation invocation)
{
    GB_CO_LET(const QJsonArray sandboxes, co_await invocation.listFromEngine("sandbox.list", "sandboxes"));
    QJsonArray figures;
    for (const auto &item : sandboxes) {
        const QJsonObject sandbox = item.toObject();
        if (QJsonObject usage = sandbox["usage"].toObject(); !usage.isEmpty()) {
            usage["id"] = sandbox["id"];
            figures += usage;
        }
    }
    const auto row = [](const QJsonObject &usage) {
        QStringList cells{usage["id"].toString(), formatted("%1%", qRound(usage["cpu"].toDouble() * 100))};
        for (const char *size : {"memory", "disk", "bytes_sent", "bytes_received"})
            cells += describeSize(usage[size].toInteger());
        return cells << toStringList(usage["unusual"]).join(", ");
    };
    Table{{"ID", "CPU", "MEMORY", "DISK", "SENT", "RECEIVED", "UNUSUAL"}, row, "No sandboxes run."}.print(
        figures, invocation.json);
    co_return ExitDone;
}

} // namespace

Commands checkpointCommands()
{
    const Option id = Option::sandbox();
    const auto name = [](const QString &help) { return Option{Option::Kind::OptionalArgument, "NAME", help}; };
    return {
        {"checkpoint",
         "Save a sandbox's memory and disk, and print the checkpoint's name",
         {id, name("Its name (default: the next number)")},
         checkpointCommand},
        {"checkpoints",
         "List or delete a sandbox's checkpoints",
         {id, {Option::Kind::Values, "--rm", "Delete this one; can be repeated", "NAME"}},
         checkpointsCommand},
        {"rewind",
         "Take a sandbox back to a checkpoint",
         {id, name("The checkpoint (default: the latest)")},
         rewindCommand},
        {"fork",
         "Start a copy of a sandbox, and print its id",
         {id, name("The checkpoint to copy (default: the present moment)")},
         forkCommand},
        {"reset", "Give a sandbox a fresh desktop; its log and policy go on", {id}, resetCommand},
        {"keep",
         "Keep a sandbox's disk when it ends",
         {id, Option::flag("--off", "Do not keep it after all")},
         keepCommand},
        {.name = "disk",
         .help = "List and delete kept disks",
         .subcommands =
             {{"list", "List the kept disks", {}, listDisksCommand},
              {"rm", "Delete kept disks", {{Option::Kind::Arguments, "ID", "Their sandboxes"}}, removeDiskCommand}}},
        {"usage", "Show what each sandbox takes of the host", {}, usageCommand},
    };
}

} // namespace glovebox
