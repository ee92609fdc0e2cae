#include "BackgroundProcesses.h"
#include "Collector.h"
#include "Output.h"
#include "Serve.h"
#include "base/Clock.h"

namespace glovebox {

namespace {

bool isNotRunning(const Result<std::shared_ptr<RpcClient>> &engine)
{
    return !engine && engine.error().kind == ErrorKind::NotFound;
}

Task<Result<int>> stopCommand(Invocation invocation)
{
    const auto engine = co_await invocation.connect(IfStopped::Fail);
    if (!isNotRunning(engine))
        GB_CO_TRY(engine);
    co_await endScreenReaders();
    if (engine) {
        // The lock tells whether it worked; the engine may exit before its answer is out.
        const auto stopped = co_await (*engine)->call("engine.stop");
        if (!stopped && stopped.error().kind == ErrorKind::Refused)
            co_return Failure(stopped.error());
    }
    for (const Milliseconds deadline = uptime() + 60s; isHomeLocked(invocation.home); co_await sleepFor(20ms)) {
        if (uptime() > deadline)
            co_return failure("The engine has not stopped. See %1.", invocation.home.engineLog());
    }
    co_await waitForCollectors();
    co_await offerHeldDownloads(invocation.home);
    if (invocation.json)
        printJson(QJsonObject{{"running", false}});
    else if (!engine)
        printNote("The engine was not running.");
    co_return ExitDone;
}

Task<Result<int>> statusCommand(Invocation invocation)
{
    const auto engine = co_await invocation.connect(IfStopped::Fail);
    if (isNotRunning(engine)) {
        invocation.conclude({{"running", false}, {"pid", QJsonValue()}},
                            "The engine is not running. It starts when it is needed.");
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

Commands engineCommands()
{
    return {
        {.name = "serve",
         .help = "Run the engine in the foreground; other commands start it when they need it",
         .options = {Option::value("--listen", "[ADDRESS:]PORT",
                                   "Where agents reach REST and MCP (default: a free port on 127.0.0.1)"),
                     Option::flag("--on-demand", "Run in the background, and stop after 10 idle minutes")},
         .runAlone = serve},
        {"stop", "Destroy every sandbox and stop the engine", {}, stopCommand},
        {"status", "Show the engine's state; exits 1 if it is not running", {}, statusCommand},
    };
}

} // namespace glovebox
