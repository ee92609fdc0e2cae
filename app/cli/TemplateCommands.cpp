#include "Command.h"
#include "Output.h"
#include "base/Files.h"
#include "base/Units.h"
#include "base/Worker.h"
#include "rpc/OperatorProtocol.h"
#include "vm/Hardware.h"

#include <QDir>

namespace glovebox {

namespace {

QString describeTemplateAge(Milliseconds age)
{
    const auto days = std::chrono::floor<std::chrono::days>(age).count();
    return days < 1 ? "under a day" : days == 1 ? "1 day" : formatted("%1 days", days);
}

Task<Result<int>> listTemplatesCommand(Invocation invocation)
{
    GB_CO_LET(const auto engine, co_await invocation.connect(IfStopped::Start));
    GB_CO_LET(const Message answer, co_await engine->call("template.list"));
    const auto row = [](const QJsonObject &entry) -> QStringList {
        const QString problem = entry["problem"].toString();
        const bool built = entry["built"].toBool();
        const QString state = !problem.isEmpty()          ? "broken"
                              : !built                    ? "not built"
                              : entry["current"].toBool() ? "built"
                                                          : "out of date";
        return {entry["name"].toString(), state, built ? describeSize(entry["size"].toInteger()) : QString(),
                built ? describeTemplateAge(Milliseconds(entry["age_ms"].toInteger())) : QString(),
                problem.isEmpty() ? entry["description"].toString() : problem};
    };
    Table{{"NAME", "STATE", "SIZE", "AGE", "DESCRIPTION"}, row, "No templates."}.print(
        answer.json["templates"].toArray(), invocation.json);
    for (const auto &entry : answer.json.value("templates").toArray()) {
        if (entry[u"stale"].toBool() && !invocation.json)
            printNote(formatted("`glovebox template build %1 --force` gives %1 Debian's current packages.",
                                entry[u"name"].toString()));
    }
    co_return ExitDone;
}

Task<Result<int>> buildTemplateCommand(Invocation invocation)
{
    GB_CO_LET(const auto engine, co_await invocation.connect(IfStopped::Start));
    for (const QString &name : invocation.given.value("NAME")) {
        auto progress = std::make_unique<ProgressLine>();
        const auto onUpdate = [&progress](const Message &update) { progress->show(update); };
        GB_CO_LET(const Message image,
                  co_await engine->call("template.build", {{"name", name}, {"force", invocation.has("--force")}},
                                        {.onUpdate = onUpdate}));
        progress.reset();
        if (invocation.json)
            printJson(image.json);
        else
            printLine(formatted("The %1 image is ready.", name));
    }
    co_return ExitDone;
}

Task<Result<int>> saveTemplateCommand(Invocation invocation)
{
    const QString name = invocation.value("NAME");
    GB_CO_LET(const auto engine, co_await invocation.connect(IfStopped::Start));
    GB_CO_LET(const Message saved,
              co_await engine->call("template.save", {{"id", invocation.value("ID")}, {"name", name}}));
    if (invocation.json)
        printJson(saved.json);
    else
        printLine(
            formatted("Saved as the template %1. Every sandbox made from it has this one's logins and files.", name));
    co_return ExitDone;
}

Task<Result<Message>> sendDisk(RpcClient *engine, QFile *file, qint64 size)
{
    ProgressLine progress;
    for (qint64 offset = 0; offset < size; offset += largestFilePart) {
        progress.show({{{"step", "Reading the disk"}, {"fraction", double(offset) / double(size)}}});
        const qint64 length = std::min<qint64>(largestFilePart, size - offset);
        const QByteArray part = co_await runBlocking([&] { return file->read(length); });
        if (part.size() != length)
            co_return failure("Cannot read all of %1.", visibleText(file->fileName()));
        if (part != QByteArray(length, '\0'))
            GB_CO_TRY(co_await engine->call("template.import_part", {{"offset", offset}}, {part}));
    }
    progress.show({{{"step", "Converting the disk"}}});
    co_return co_await engine->call("template.import");
}

Task<Result<int>> importTemplateCommand(Invocation invocation)
{
    const QString name = invocation.value("NAME");
    QFile file(invocation.value("FILE"));
    if (!QFileInfo(file).isFile())
        co_return badInput("%1 is not a file.", inQuotes(file.fileName()));
    if (!file.open(QIODevice::ReadOnly))
        co_return badInput("Cannot read %1: %2.", visibleText(file.fileName()), file.errorString());
    const qint64 size = file.size();
    GB_CO_LET(const auto engine, co_await invocation.connect(IfStopped::Start));
    GB_CO_TRY(co_await engine->call("template.import_begin", {{"name", name},
                                                              {"size", size},
                                                              {"firmware", invocation.value("--firmware")},
                                                              {"tpm", invocation.has("--tpm")},
                                                              {"virtio", invocation.has("--virtio")}}));
    GB_CO_LET(const Message imported, co_await sendDisk(engine.get(), &file, size));
    co_return invocation.conclude(
        imported.json, formatted("Imported as the template %1 (%2). For HTTPS, commands and files, its guest needs "
                                 "what `glovebox template kit FOLDER` writes.",
                                 name, Hardware::fromJson(imported.json).value_or(Hardware()).describe()));
}

Task<Result<int>> writeKitCommand(Invocation invocation)
{
    const QString folder = invocation.value("FOLDER");
    GB_CO_LET(const Message kit, co_await invocation.call("template.kit"));
    if (!QDir().mkpath(folder))
        co_return systemFailure("Cannot make " + inQuotes(folder));
    GB_CO_TRY(writeFile(folder + "/glovebox.crt", kit.json["certificate"].toString().toUtf8()));
    GB_CO_TRY(writeFile(folder + "/glovebox-helper", kit.blob));
    GB_CO_TRY(writeFile(folder + "/install.sh", kit.json["installer"].toString().toUtf8()));
    co_return invocation.conclude({{"folder", folder}},
                                  formatted("Bring %1 into the guest, and run `sudo sh install.sh` there. Then "
                                            "`glovebox template save ID NAME` keeps the result.",
                                            folder));
}

Task<Result<int>> removeTemplateCommand(Invocation invocation)
{
    GB_CO_LET(const auto engine, co_await invocation.connect(IfStopped::Start));
    GB_CO_TRY(co_await engine->call("template.remove", {{"name", invocation.value("NAME")}}));
    if (invocation.json)
        printJson(QJsonObject{{"name", invocation.value("NAME")}, {"built", false}});
    co_return ExitDone;
}

} // namespace

Commands templateCommands()
{
    return {
        {.name = "template",
         .help = "List, build, import, save and remove guest images",
         .subcommands = {
             {"list", "List the templates", {}, listTemplatesCommand},
             {"build",
              "Build a template's image, unless it is up to date",
              {{Option::Kind::Arguments, "NAME", "The templates"},
               Option::flag("--force", "Build afresh, with Debian's current packages")},
              buildTemplateCommand},
             {"save",
              "Make a sandbox's disk, with its packages and logins, a template",
              {Option::argument("ID", "The sandbox, running or kept"), Option::argument("NAME", "The new template")},
              saveTemplateCommand},
             {"import",
              "Make a disk from elsewhere a template; the file is only read",
              {Option::argument("NAME", "The new template"),
               Option::argument("FILE", "A whole disk: qcow2, raw, VDI, VHDX or VHD"),
               Option::value("--firmware", "KIND", "bios or uefi; by default uefi if the disk has a GPT"),
               Option::flag("--tpm", "Give it a TPM 2.0"),
               Option::flag("--virtio", "Use virtio for the disk and the network, in place of SATA and e1000")},
              importTemplateCommand},
             {"kit",
              "Write the certificate and the helper for an imported Linux disk",
              {Option::argument("FOLDER", "Where to write them")},
              writeKitCommand},
             {"rm",
              "Delete a template's image, or a saved template for good",
              {Option::argument("NAME", "The template")},
              removeTemplateCommand},
         }}};
}

} // namespace glovebox
