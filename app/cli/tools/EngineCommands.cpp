#include "BackgroundProcesses.h"
#include "Collector.h"
#include "Output.h"
#include "Serve.h"
#include "Tools.h"
#include "base/Clock.h"

namespace glovebox {

namespace {

Task<Result<int>> stopCommand(Invocation invocation)
{
    const auto engine = co_await invocation.connect(IfStopped::Fail);
    if (!engine && engine.error().kind != ErrorKind::NotFound)
        co_return Failure(engine.error());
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
    };
}

} // namespace glovebox
