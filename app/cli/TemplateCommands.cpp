#include "Command.h"
#include "Output.h"
#include "base/Units.h"

namespace glovebox {

namespace {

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
                problem.isEmpty() ? entry["description"].toString() : problem};
    };
    Table{{"NAME", "STATE", "SIZE", "DESCRIPTION"}, row, "No templates."}.print(answer.json["templates"].toArray(),
                                                                                invocation.json);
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
    return {{.name = "template",
             .help = "List, build and remove guest images",
             .subcommands = {
                 {"list", "List the templates", {}, listTemplatesCommand},
                 {"build",
                  "Build a template's image, unless it is up to date",
                  {{Option::Kind::Arguments, "NAME", "The templates"},
                   Option::flag("--force", "Build afresh, with Debian's current packages")},
                  buildTemplateCommand},
                 {"rm", "Delete a template's image", {Option::argument("NAME", "The template")}, removeTemplateCommand},
             }}};
}

} // namespace glovebox
