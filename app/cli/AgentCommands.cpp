#include "AgentEndpoint.h"
#include "InputReader.h"
#include "McpConfig.h"
#include "McpRelay.h"
#include "NewSandbox.h"
#include "Output.h"
#include "base/Files.h"
#include "base/Json.h"
#include "http/AgentExchange.h"

namespace glovebox {

namespace {

Task<Result<QByteArray>> callToPerform(QString argument)
{
    if (argument != "-")
        co_return argument.toUtf8();
    InputReader input;
    GB_CO_LET(const QByteArray bytes, co_await input.readAll(largestAgentRequest));
    co_return decodeText(bytes).map([](const QString &text) { return text.toUtf8(); });
}

Task<Result<int>> actCommand(Invocation invocation)
{
    GB_CO_LET(const QByteArray call, co_await callToPerform(invocation.value("CALL")));
    GB_CO_TRY(parseJson(call));
    const auto onHeld = [](const Message &update) { printNote(update.json["message"].toString()); };
    GB_CO_LET(const Message answer,
              co_await invocation.callAboutSandbox("sandbox.act", {{"dialect", invocation.value("--dialect")}},
                                                   {.blob = call, .onUpdate = onHeld}));
    GB_CO_LET(const QJsonValue reply, parseJson(answer.blob));
    printJson(reply);
    const QString status = answer.json["status"].toString();
    if (status == "done")
        co_return ExitDone;
    co_return failure(errorKindFromName(status), elided(answer.json["message"].toString(), KiB));
}

void printEndpoint(QJsonObject endpoint, const QString &id, bool json)
{
    endpoint["id"] = id;
    if (json) {
        printJson(endpoint);
        return;
    }
    for (const QString key : {"url", "mcp_url", "cdp_url", "token"})
        printLine(formatted("export GLOVEBOX_%1=%2", key.toUpper(), shellLine({endpoint[key].toString()})));
}

Task<Result<int>> endpointCommand(Invocation invocation)
{
    GB_CO_LET(const auto engine, co_await invocation.connectAbout("sandbox", invocation.value("ID")));
    GB_CO_LET(const AgentEndpoint endpoint, co_await openAgentEndpoint(engine, invocation, invocation.value("ID")));
    printEndpoint(endpoint.json, invocation.value("ID"), invocation.json);
    co_return ExitDone;
}

Task<Result<>> serveMcpOverHttp(std::shared_ptr<RpcClient> engine, Invocation invocation, QString id)
{
    GB_CO_LET(const AgentEndpoint endpoint, co_await openAgentEndpoint(engine, invocation, id));
    printEndpoint(endpoint.json, id, invocation.json);
    printNote("Serving until the sandbox ends, or until you press Ctrl+C.");
    GB_CO_TRY(co_await engine->call("events.watch", {{"id", id}}));
    co_return {};
}

Task<Result<int>> mcpCommand(Invocation invocation)
{
    const bool isOwn = !invocation.has("--sandbox");
    for (const Option &option : newSandboxOptions()) {
        if (!isOwn && invocation.has(option.names))
            co_return badInput("%1 is for a new sandbox, and --sandbox names one that exists.", option.names);
    }
    GB_CO_LET(QJsonObject params, newSandboxParams(invocation));
    if (invocation.has("--print-config")) {
        printMcpConfig(invocation);
        co_return ExitDone;
    }

    QString id = invocation.value("--sandbox");
    GB_CO_LET(const auto engine,
              co_await (isOwn ? invocation.connect(IfStopped::Start) : invocation.connectAbout("sandbox", id)));
    if (isOwn) {
        params["start"] = "on_demand";
        params["owned"] = true;
        GB_CO_LET(const QJsonObject sandbox, co_await createSandbox(engine, params, invocation));
        id = sandbox["id"].toString();
    }
    GB_CO_TRY(co_await (invocation.has("--http") ? serveMcpOverHttp(engine, invocation, id) : relayMcp(engine, id)));
    // The engine would end it anyway. This way it is gone by the time that we exit.
    if (isOwn)
        std::ignore = co_await engine->call("sandbox.remove", {{"id", id}});
    co_return ExitDone;
}

} // namespace

Commands agentCommands()
{
    std::vector<Option> mcpOptions = newSandboxOptions();
    mcpOptions.push_back(
        Option::value("--sandbox", "ID", "Use this sandbox instead of a new one, and leave it running"));
    mcpOptions.push_back(
        Option::flag("--http", "Serve streamable HTTP instead of stdio, and print the address and token"));
    mcpOptions.push_back(Option::flag("--print-config", "Print what to paste into common MCP clients"));
    const Option id = Option::sandbox();
    return {
        {"mcp", "Be an MCP server; its sandbox starts at the first action and ends with the client", mcpOptions,
         mcpCommand},
        {"act",
         "Perform a model's tool call, and print the reply in its vendor's format",
         {id, Option::argument("CALL", "The call as JSON, or a list of calls; - reads standard input"),
          Option::value("--dialect", "NAME", "anthropic, openai or gemini (default: told from the call)")},
         actCommand},
        {"endpoint", "Print a sandbox's HTTP address and token", {id}, endpointCommand},
    };
}

} // namespace glovebox
