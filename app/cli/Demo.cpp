#include "InputReader.h"
#include "McpClient.h"
#include "NewSandbox.h"
#include "Output.h"
#include "base/Files.h"
#include "base/Json.h"
#include "base/Process.h"
#include "base/Units.h"
#include "policy/PolicySource.h"

#include <termios.h>
#include <unistd.h>

namespace glovebox {

namespace {

/// Who can answer the demo's one request.
struct Audience {
    bool hasWindow = false;
    bool hasTerminal = false;
    /// Whether the window is one in which a person has just asked for the demo.
    bool waitsForWindow = false;
};

/// Empty if `settled` is cancelled first, by a decision made elsewhere.
Task<std::optional<bool>> askAudience(Audience audience, CancelToken settled)
{
    constexpr Milliseconds timeForWindow = 20s;
    if (audience.hasWindow && (audience.hasTerminal || audience.waitsForWindow)) {
        printLine("  Approve or deny it in the window.");
        co_return std::nullopt;
    }
    if (audience.hasTerminal) {
        // What was typed before the question is no answer to it.
        tcflush(STDIN_FILENO, TCIFLUSH);
        printBytes("  Approve? [y/N] ");
        InputReader input;
        const auto line = co_await input.readLine(KiB, settled);
        if (settled.isCancelled())
            co_return std::nullopt;
        co_return line && *line && (*line)->trimmed().toLower().startsWith('y');
    }
    if (audience.hasWindow) {
        printLine(formatted("  Decide in the window within %1.", describeDuration(timeForWindow)));
        if (!co_await sleepFor(timeForWindow, settled))
            co_return std::nullopt;
    }
    printLine("  Nobody is at a terminal, so the demo answers for itself: approved.");
    co_return true;
}

/// The operator's side. The scripted agent has no way to approve anything.
Task<> superviseRequest(std::shared_ptr<RpcClient> engine, QString sandbox, Audience audience, CancelToken settled)
{
    const Completion<QJsonObject> raised;
    const auto onUpdate = [raised, sandbox](const Message &update) {
        for (const auto &request : update.json["approvals"].toArray()) {
            if (request[u"sandbox"] == sandbox)
                raised.complete(request.toObject());
        }
    };
    detach(engine->call("approval.watch", {}, {.cancel = settled, .onUpdate = onUpdate}));
    const std::optional<QJsonObject> request = co_await raised.waitFor(noTimeout, settled);
    if (!request)
        co_return;
    printLine(formatted("  Held by the rule \"%1\": %2", request->value("rule").toString(),
                        request->value("summary").toString()));
    if (const std::optional<bool> approve = co_await askAudience(audience, settled)) {
        std::ignore = co_await engine->call(
            "approval.decide",
            {{"id", request->value("id")}, {"approve", *approve}, {"note", *approve ? "" : "Keep the files."}});
    }
}

Task<Result<>> playScript(std::shared_ptr<RpcClient> engine, QString sandbox, Audience audience, McpClient *agent)
{
    GB_CO_TRY(co_await agent->start(sandbox));
    GB_CO_LET(const QJsonValue script, parseJson(resourceBytes(":/demo/script.json")));
    for (const auto &item : script.toArray()) {
        const QJsonObject step = item.toObject();
        printLine(formatted("The agent %1.", step["say"].toString()));
        const CancelToken settled;
        if (step["held"].toBool())
            detach(superviseRequest(engine, sandbox, audience, settled));
        const auto result = co_await agent->callTool(step["tool"].toString(), step["input"].toObject());
        settled.cancel();
        GB_CO_TRY(result);

        const QString status = result->value("_meta")[u"glovebox/outcome"][u"status"].toString();
        const QString text = result->value("content").toArray().last()[u"text"].toString();
        if (status != "done" && status != "refused")
            co_return failure(text);
        if (status == "refused" || step["tool"] == "bash")
            printLine("  It is told: " + text.simplified());
        if (audience.hasWindow)
            co_await sleepFor(700ms);
    }
    co_return {};
}

Task<Result<int>> demoCommand(Invocation invocation)
{
    const bool opensWindow = hasDisplay() && !invocation.has("--headless") && !invocation.has("--no-window");
    const Audience audience{.hasWindow = opensWindow || invocation.has("--no-window"),
                            .hasTerminal = isatty(STDIN_FILENO) == 1,
                            .waitsForWindow = invocation.has("--no-window")};
    GB_CO_LET(const auto engine, co_await connectToEngine(invocation.home, "demo", IfStopped::Start));
    const QJsonObject params{{"template", invocation.has("--template") ? invocation.value("--template") : "minimal"},
                             {"policy", PolicySource::fromText("demo", resourceBytes(":/demo/policy.toml")).toJson()},
                             {"task", "Add up this quarter's sales."},
                             {"labels", QJsonArray{"demo"}},
                             {"start", opensWindow ? "background" : "wait"},
                             {"owned", true}};
    printLine("Starting a sandbox for a scripted agent, which drives it through MCP.");
    GB_CO_LET(const QJsonObject sandbox, co_await createSandbox(engine, params));
    const QString id = sandbox["id"].toString();
    if (opensWindow)
        GB_CO_TRY(startDetached(installedProgram("glovebox-gui"), {"--select", id}));

    McpClient agent;
    const Result<> played = co_await playScript(engine, id, audience, &agent);
    co_await agent.close();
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
             "Watch a scripted agent work in a real sandbox and meet one approval",
             {Option::flag("--headless", "Run in the terminal alone"),
              Option::flag("--no-window", "Leave the approval to a window that is open already"),
              Option::value("--template", "NAME", "The guest image (default: minimal)")},
             demoCommand}};
}

} // namespace glovebox
