#include "Command.h"
#include "Output.h"

namespace glovebox {

namespace {

Task<Result<int>> changeControl(Invocation invocation, QString method)
{
    const QString id = invocation.value("ID");
    GB_CO_LET(const Message sandbox,
              co_await invocation.callAboutSandbox(method, {{"note", invocation.value("--note")}}));
    if (invocation.json)
        printJson(sandbox.json);
    else if (sandbox.json["control"] == "person")
        printNote(formatted("Use the desktop in the window. `glovebox resume %1` hands it back.", id));
    co_return ExitDone;
}

Task<Result<int>> haltCommand(Invocation invocation)
{
    const bool releases = invocation.has("--release");
    GB_CO_LET(const QJsonArray sandboxes,
              co_await invocation.listFromEngine(releases ? "control.release" : "control.halt", "sandboxes"));
    if (invocation.json)
        printJson(QJsonObject{{"halted", !releases}, {"sandboxes", sandboxes.size()}});
    else if (releases)
        printNote("Input and network go on.");
    else
        printNote(formatted(
            "Input and network are stopped everywhere (sandboxes: %1). `glovebox halt --release` lets them go on.",
            sandboxes.size()));
    co_return ExitDone;
}

} // namespace

Commands controlCommands()
{
    const Option sandbox = Option::sandbox();
    return {
        {"pause",
         "Make a sandbox's agent wait",
         {sandbox},
         [](Invocation invocation) { return changeControl(std::move(invocation), "control.pause"); }},
        {"takeover",
         "Take a sandbox's desktop from its agent; nothing that you type or see is recorded",
         {sandbox},
         [](Invocation invocation) { return changeControl(std::move(invocation), "control.take"); }},
        {"resume",
         "Let the agent go on after a pause or a takeover",
         {sandbox, Option::value("--note", "TEXT", "What the agent should know")},
         [](Invocation invocation) { return changeControl(std::move(invocation), "control.resume"); }},
        {"halt", "Stop input and network in every sandbox", {Option::flag("--release", "Let them go on")}, haltCommand},
    };
}

} // namespace glovebox
