#include "McpRelay.h"

#include "InputReader.h"
#include "Output.h"
#include "action/McpProtocol.h"
#include "base/Json.h"
#include "http/AgentExchange.h"

#include <csignal>

namespace glovebox {

namespace {

struct RelayState {
    std::shared_ptr<RpcClient> engine;
    CancelToken clientLeft;
    int unanswered = 0;
    Notifier answered;
};

void writeMcpMessage(const Message &message)
{
    if (!message.blob.isEmpty())
        printBytes(message.blob + '\n');
}

Task<> relayMessage(std::shared_ptr<RelayState> state, QByteArray line)
{
    ++state->unanswered;
    const auto response = co_await state->engine->call(
        "mcp.message", {}, {.blob = line, .cancel = state->clientLeft, .onUpdate = writeMcpMessage});
    if (response)
        writeMcpMessage(*response);
    else if (const QJsonValue id = parseJson(line).value_or(QJsonValue())[u"id"];
             !id.isUndefined() && !state->clientLeft.isCancelled())
        writeMcpMessage({{}, toJson(mcp::errorResponse(id, mcp::InvalidRequest, response.error().message))});
    --state->unanswered;
    state->answered.notify();
}

} // namespace

Task<Result<>> relayMcp(std::shared_ptr<RpcClient> engine, QString sandbox)
{
    constexpr int maxUnanswered = 256;
    signal(SIGPIPE, SIG_IGN);
    GB_CO_TRY(co_await engine->call("mcp.attach", {{"id", sandbox}}));
    const auto state = std::make_shared<RelayState>(RelayState{engine});
    const CancelToken engineLeft;
    QObject::connect(engine.get(), &RpcClient::closed, engine.get(), [engineLeft] { engineLeft.cancel(); });

    InputReader input;
    while (co_await state->answered.waitUntil([&state] { return state->unanswered < maxUnanswered; })) {
        const auto line = co_await input.readLine(largestAgentRequest, engineLeft);
        if (!line)
            writeMcpMessage({{}, toJson(mcp::errorResponse({}, mcp::InvalidRequest, line.error().message))});
        else if (!*line)
            break;
        else if (!(*line)->trimmed().isEmpty())
            detach(relayMessage(state, **line));
    }
    // Whatever the sandbox answers at once arrives before this does. The rest must not run for a client that has left.
    std::ignore = co_await engine->call("mcp.message", {}, {.timeout = 10s});
    const auto alive = co_await engine->call("engine.status");
    state->clientLeft.cancel();
    co_await state->answered.waitUntil([&state] { return state->unanswered == 0; });
    co_return alive ? Result<>() : failure("The engine has stopped, or the link to it was lost.");
}

} // namespace glovebox
