#include "DemoAgent.h"
#include "DemoAudience.h"
#include "InputReader.h"
#include "NewSandbox.h"
#include "Output.h"
#include "Tools.h"
#include "base/Files.h"
#include "base/Process.h"
#include "base/Units.h"
#include "policy/PolicySource.h"

#include <unistd.h>

namespace glovebox {

namespace {

Task<Result<int>> demoCommand(Invocation invocation)
{
    const bool opensWindow = hasDisplay() && !invocation.has("--headless") && !invocation.has("--no-window");
    const Audience audience{.hasWindow = opensWindow || invocation.has("--no-window"),
                            .hasTerminal = isatty(STDIN_FILENO) == 1,
                            .waitsForWindow = invocation.has("--no-window")};
    GB_CO_LET(const auto engine, co_await connectToEngine(invocation.home, "demo", IfStopped::Start));
    DemoShop shop;
    GB_CO_LET(const quint16 port, shop.open());
    const QByteArray policy = resourceBytes(":/demo/policy.toml").replace("PORT", QByteArray::number(port));
    const QString image = invocation.has("--template") ? invocation.value("--template") : "desktop";
    const QJsonObject params{{"template", image},
                             {"policy", PolicySource::fromText("demo", policy).toJson()},
                             {"task", image == "minimal" ? "Add up this quarter's sales."
                                                         : "Buy the desk lamp at shop.example, for at most 60 EUR."},
                             {"labels", QJsonArray{"demo"}},
                             {"start", opensWindow ? "background" : "wait"},
                             {"owned", true}};
    printLine("Starting a sandbox for a scripted agent, which drives it through MCP.");
    GB_CO_LET(const QJsonObject sandbox, co_await createSandbox(engine, params));
    const QString id = sandbox["id"].toString();
    if (opensWindow)
        GB_CO_TRY(startDetached(installedProgram("glovebox-gui"), {"--select", id}));

    const CancelToken over;
    detach(superviseDemo(engine, id, audience, over));
    DemoAgent agent(engine, id, audience.hasWindow);
    const Result<> played = co_await agent.play(&shop);
    over.cancel();
    co_await agent.finish();
    GB_CO_TRY(played);
    if (audience.hasWindow && audience.hasTerminal && !audience.waitsForWindow) {
        printBytes("The agent is done. Press Enter to destroy its sandbox. ");
        InputReader input;
        std::ignore = co_await input.readLine(KiB);
    } else if (audience.hasWindow) {
        co_await sleepFor(8s);
    }
    std::ignore = co_await engine->call("sandbox.remove", {{"id", id}});
    printLine(formatted("The VM is gone, and its log stays: glovebox log %1", id));
    co_return ExitDone;
}

} // namespace

Commands demoCommands()
{
    return {{"demo",
             "Watch a scripted agent get misled in a real sandbox, and decide on its payment",
             {Option::flag("--headless", "Run in the terminal alone"),
              Option::flag("--no-window", "Leave the approvals to a window that is open already"),
              Option::value("--template", "NAME",
                            "The guest image (default: desktop; minimal is quicker, without a browser)")},
             demoCommand}};
}

} // namespace glovebox
