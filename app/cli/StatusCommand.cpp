#include "Command.h"
#include "Output.h"
#include "base/ServiceLayout.h"

namespace glovebox {

namespace {

Task<Result<int>> statusCommand(Invocation invocation)
{
    const auto engine = co_await invocation.connect(IfStopped::Fail);
    if (!engine && engine.error().kind == ErrorKind::NotFound) {
        invocation.conclude({{"running", false}, {"pid", QJsonValue()}},
                            isOperatorsHome(invocation.home) && invocation.host.isEmpty()
                                ? "The engine is not running. It is a service, which root starts."
                                : "The engine is not running. It starts when it is needed.");
        co_return ExitFailed;
    }
    GB_CO_TRY(engine);
    GB_CO_LET(Message answer, co_await (*engine)->call("engine.status"));
    answer.json["running"] = true;
    const QJsonObject status = answer.json;
    if (invocation.json) {
        printJson(status);
        co_return ExitDone;
    }
    printLine(formatted("Engine     version %1, process %2, account %3", status["version"].toString(),
                        status["pid"].toInteger(), status["account"].toString()));
    printLine(
        formatted("VMs        %1. %2", status["acceleration"].toString(), status["acceleration_reason"].toString())
            .trimmed());
    printLine(
        formatted("Sandboxes  %1\nApprovals  %2 pending", status["sandboxes"].toInt(), status["approvals"].toInt()));
    co_return ExitDone;
}

} // namespace

Commands statusCommands()
{
    return {{"status", "Show the engine's state; exits 1 if it is not running", {}, statusCommand}};
}

} // namespace glovebox
