#include "Collector.h"
#include "HeldDownloads.h"
#include "InputReader.h"
#include "Output.h"
#include "TerminalQuestion.h"
#include "base/Files.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "client/FileTransfers.h"

#include <QFileInfo>

namespace glovebox {

namespace {

struct GuestPlace {
    QString sandbox;
    QString path;
};

/// "ID:PATH". A host path with a colon can be written as "./a:b".
std::optional<GuestPlace> guestPlaceIn(const QString &argument)
{
    const QString id = argument.section(':', 0, 0);
    return argument.contains(':') && isPlainName(id) ? std::optional(GuestPlace{id, argument.section(':', 1)})
                                                     : std::nullopt;
}

Task<Result<FileTransfers>> transfersWith(Invocation invocation, QString sandbox)
{
    GB_CO_LET(const auto engine, co_await invocation.connectAbout("sandbox", sandbox));
    const auto question = std::make_shared<TerminalQuestion>(engine);
    co_return FileTransfers{engine, sandbox, {}, std::bind_front(&TerminalQuestion::askAboutTransfer, question)};
}

int reportCopy(const Invocation &invocation, QJsonObject result, const QStringList &leftOut)
{
    for (const QString &sentence : leftOut)
        printNote("Left out: " + sentence);
    result["left_out"] = QJsonArray::fromStringList(leftOut);
    if (invocation.json)
        printJson(result);
    return ExitDone;
}

Result<int> storeInFolder(const Invocation &invocation, const FileTree &tree, const QString &folder)
{
    GB_LET(const QStringList paths, writeHostFiles(tree, folder));
    for (const QString &path : invocation.json ? QStringList() : paths)
        printLine(path);
    return reportCopy(invocation, {{"paths", QJsonArray::fromStringList(paths)}}, tree.leftOut);
}

Task<Result<int>> copyOut(Invocation invocation, GuestPlace source, QString destination)
{
    GB_CO_LET(const FileTransfers transfers, co_await transfersWith(invocation, source.sandbox));
    GB_CO_LET(FileTree tree, co_await fetchFromSandbox(transfers, source.path));
    if (tree.entries.empty())
        co_return failure("Nothing was copied. %1", tree.leftOut.join(' '));
    const QFileInfo target(destination);
    if (target.isDir() || destination.endsWith('/'))
        co_return storeInFolder(invocation, tree, destination);
    if (tree.entries.front().isFolder) {
        tree.renameTop(target.fileName());
        co_return storeInFolder(invocation, tree, target.path());
    }
    // The user chose this very name, so it may be replaced.
    GB_CO_TRY(writeFile(destination, tree.entries.front().content));
    co_return reportCopy(invocation, {{"paths", QJsonArray{destination}}}, {});
}

Task<Result<int>> copyCommand(Invocation invocation)
{
    const QString source = invocation.value("SOURCE");
    const QString destination = invocation.value("DESTINATION");
    const auto from = guestPlaceIn(source);
    const auto to = guestPlaceIn(destination);
    if (from.has_value() == to.has_value())
        co_return badInput("Write exactly one of the two as ID:PATH, as in `glovebox cp report.pdf ID:`.");
    if (from && invocation.has("--read-only"))
        co_return badInput("--read-only is for copies into a sandbox.");
    if (from)
        co_return co_await copyOut(invocation, *from, destination);
    GB_CO_LET(const FileTransfers transfers, co_await transfersWith(invocation, to->sandbox));
    GB_CO_LET(const QJsonObject result,
              co_await copyIntoSandbox(transfers, invocation.home, {source}, to->path, invocation.has("--read-only")));
    co_return reportCopy(invocation, result, toStringList(result["left_out"]));
}

template <bool Writes>
Task<Result<int>> clipboardCommand(Invocation invocation)
{
    RpcOptions options;
    if (Writes) {
        InputReader input;
        GB_CO_LET(options.blob, co_await input.readAll(largestClipboardTransfer));
    }
    GB_CO_LET(const auto engine, co_await invocation.connectAbout("sandbox", invocation.value("ID")));
    TerminalQuestion question(engine);
    options.onUpdate = [&question](const Message &update) { question.askAboutTransfer(update.json); };
    GB_CO_LET(const Message text, co_await engine->call(Writes ? "clipboard.write" : "clipboard.read",
                                                        {{"id", invocation.value("ID")}}, options));
    if (invocation.json && !Writes)
        printJson(QJsonObject{{"text", QString::fromUtf8(text.blob)}});
    else
        GuestOutput(stdout).write(text.blob);
    co_return ExitDone;
}

void printDownloads(const QJsonArray &files, bool json)
{
    const auto row = [](const QJsonObject &file) -> QStringList {
        return {describeSize(file["size"].toInteger()), file["name"].toString()};
    };
    Table{{"SIZE", "NAME"}, row, "No downloads."}.print(files, json);
}

Task<bool> isRunning(Invocation invocation, QString sandbox)
{
    const auto engine = co_await invocation.connect(IfStopped::Fail);
    co_return engine && (co_await (*engine)->call("sandbox.describe", {{"id", sandbox}})).has_value();
}

/// No engine knows the sandbox any more, so this command is itself the person's yes.
Result<int> actOnHeldDownloads(const Invocation &invocation, const HeldDownloads &held)
{
    if (invocation.has("--discard")) {
        held.remove();
        return ExitDone;
    }
    GB_LET(const HeldDownloads::Copy copy, held.read());
    if (invocation.has("--output")) {
        GB_LET(const int status, storeInFolder(invocation, copy.tree, invocation.value("--output")));
        held.remove();
        return status;
    }
    QJsonArray files;
    for (const FileEntry &entry : copy.tree.entries) {
        if (!entry.isFolder)
            files.append(QJsonObject{{"name", entry.path}, {"size", entry.content.size()}, {"held", true}});
    }
    printDownloads(files, invocation.json);
    return ExitDone;
}

Task<Result<int>> downloadsCommand(Invocation invocation)
{
    if (invocation.has("--at-end") && !invocation.has("--output"))
        co_return badInput("--at-end needs --output.");
    if (invocation.has("--discard") && invocation.has("--output"))
        co_return badInput("Give either --output or --discard.");
    const QString id = invocation.value("ID");
    if (const HeldDownloads held(invocation.home, id); held.exists() && !invocation.has("--at-end")) {
        if (!co_await isRunning(invocation, id))
            co_return actOnHeldDownloads(invocation, held);
    }
    if (invocation.has("--discard"))
        co_return failure(ErrorKind::NotFound, "No sandbox %1 has ended and left downloads held.", inQuotes(id));
    GB_CO_LET(const FileTransfers transfers, co_await transfersWith(invocation, id));
    if (invocation.has("--at-end")) {
        GB_CO_LET(const QString ending,
                  co_await collectAtEnd(transfers.engine, invocation.home, id, invocation.value("--output")));
        printNote(ending);
        co_return ExitDone;
    }
    if (invocation.has("--output")) {
        GB_CO_LET(const FileTree tree, co_await fetchFromSandbox(transfers, std::nullopt));
        co_return storeInFolder(invocation, tree, invocation.value("--output"));
    }
    GB_CO_LET(const Message list, co_await transfers.engine->call("downloads.list", {{"id", transfers.sandbox}}));
    printDownloads(list.json["downloads"].toArray(), invocation.json);
    co_return ExitDone;
}

} // namespace

Commands transferCommands()
{
    const Option id = Option::sandbox();
    return {
        {"cp",
         "Copy a file or folder into or out of a sandbox, under its policy",
         {Option::argument("SOURCE", "A path here, or ID:PATH"),
          Option::argument("DESTINATION", "A path here, or ID:PATH; ID: alone is the guest's Downloads folder"),
          Option::flag("--read-only", "The desktop user cannot change the copy")},
         copyCommand},
        {.name = "clipboard",
         .help = "Read or set a sandbox's clipboard, under its policy",
         .subcommands = {{"get", "Print its text", {id}, clipboardCommand<false>},
                         {"set", "Set it from standard input", {id}, clipboardCommand<true>}}},
        {"downloads",
         "List or collect what is in the guest's Downloads folder",
         {id, Option::value("--output", "DIR", "Collect them into this folder, under the policy"),
          Option::flag("--at-end", "Wait, and collect them just before the sandbox is destroyed"),
          Option::flag("--discard", "Delete those that a sandbox left held when it ended")},
         downloadsCommand},
    };
}

} // namespace glovebox
