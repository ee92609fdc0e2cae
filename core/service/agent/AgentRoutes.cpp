#include "service/agent/AgentRoutes.h"

#include "action/Tools.h"
#include "base/Json.h"
#include "service/agent/ToolCatalogue.h"

#include <QUrlQuery>

namespace glovebox {

namespace {

Result<Caller> callerOf(const AgentExchange &exchange)
{
    constexpr double maxWaitSeconds = 86400;
    const QUrlQuery query(QString(exchange.request.head.target).section('?', 1));
    if (!query.hasQueryItem("wait"))
        return Caller{exchange.gone};
    bool isNumber = false;
    const double seconds = query.queryItemValue("wait").toDouble(&isNumber);
    const bool isInRange = seconds >= 0 && seconds <= maxWaitSeconds;
    if (!isNumber || !isInRange)
        return badInput("\"wait\" must be a number of seconds from 0 to %1.", maxWaitSeconds);
    return Caller{exchange.gone, Milliseconds(qint64(seconds * 1000))};
}

AgentMessage outcomeResponse(const Outcome &outcome)
{
    QJsonObject json = outcomeToJson(outcome);
    if (!outcome.png.isEmpty())
        json["image"] = outcome.pictureInBase64();
    return AgentMessage::json(outcome.isUnfinished() ? 202 : 200, json);
}

AgentMessage withOutcomeHeaders(AgentMessage response, const Outcome &outcome)
{
    response.head.set("Glovebox-Status", outcome.statusName().toUtf8());
    if (!outcome.isDone())
        response.head.set("Glovebox-Message", QUrl::toPercentEncoding(elided(outcome.text, 500), " "));
    if (!outcome.png.isEmpty())
        response.head.set("Glovebox-Settled", outcome.settled ? "true" : "false");
    return response;
}

struct RouteCall {
    Sandbox *sandbox = nullptr;
    /// The path's last part, for routes that have one.
    QString argument;
    AgentMessage request;
    Caller caller;
};

Task<Result<AgentMessage>> describeRoute(RouteCall route)
{
    const QSize picture = route.sandbox->viewport().picture;
    QJsonArray tools = offeredTools(*route.sandbox);
    tools.removeLast(); // wait_for_approval is MCP's form of the "calls" route.
    co_return AgentMessage::json(200, QJsonObject{{"id", route.sandbox->id()},
                                                  {"state", route.sandbox->toJson().value("state")},
                                                  {"width", picture.width()},
                                                  {"height", picture.height()},
                                                  {"tools", tools}});
}

Task<Result<AgentMessage>> actRoute(RouteCall route)
{
    GB_CO_LET(const Dialect dialect, dialectNamed(route.argument));
    GB_CO_LET(const QJsonValue body, parseJson(route.request.body));
    GB_CO_LET(const TurnResult turn,
              co_await route.sandbox->act(dialect, body, route.caller, route.request.head.value("idempotency-key")));
    AgentMessage response =
        turn.outcome.isUnfinished() ? outcomeResponse(turn.outcome) : AgentMessage::json(200, turn.reply);
    if (turn.endsConversation)
        response.head.set("Glovebox-Stop", "safety");
    co_return withOutcomeHeaders(response, turn.outcome);
}

Task<Result<AgentMessage>> toolRoute(RouteCall route)
{
    GB_CO_LET(const QJsonObject input, parseJsonObject(route.request.body));
    auto call = parseToolCall(route.argument, input, route.sandbox->viewport());
    if (!call)
        co_return failure(ErrorKind::NotFound, "Unknown tool %1.", inQuotes(route.argument));
    call->dialect = "rest";
    call->format = ScreenshotFormat::Png;
    call->id = UntrustedText(route.request.head.value("idempotency-key"));
    co_return outcomeResponse(co_await route.sandbox->submit(std::move(*call), route.caller));
}

Task<Result<AgentMessage>> resumeRoute(RouteCall route)
{
    co_return outcomeResponse(co_await route.sandbox->resume(route.argument, route.caller));
}

Task<Result<AgentMessage>> screenshotRoute(RouteCall route)
{
    const Call call{
        .dialect = "rest", .actions = {actionOf(gesture::Screenshot{})}, .picture = Call::Picture::OnSuccess};
    const Outcome outcome = co_await route.sandbox->submit(call, route.caller);
    if (!outcome.isDone())
        co_return failure(outcome.text);
    co_return withOutcomeHeaders(AgentMessage::response(200, "image/png", outcome.png), outcome);
}

Task<Result<AgentMessage>> releaseRoute(RouteCall route)
{
    co_await route.sandbox->agentLeft();
    co_return AgentMessage::response(204);
}

Task<AgentMessage> answerRest(Sandbox *sandbox, AgentExchange exchange)
{
    struct Route {
        QByteArray method;
        Task<Result<AgentMessage>> (*handler)(RouteCall);
    };
    static const QMap<QString, Route> routes{
        {"", {"GET", describeRoute}},
        {"act/*", {"POST", actRoute}},
        {"tools/*", {"POST", toolRoute}},
        {"calls/*", {"POST", resumeRoute}},
        {"screenshot", {"GET", screenshotRoute}},
        {"release", {"POST", releaseRoute}},
    };
    const QStringList path = exchange.request.route();
    const auto route = routes.constFind(path.size() == 3 ? path[1] + "/*" : path.mid(1).join('/'));
    if (route == routes.cend())
        co_return AgentMessage::unknownRoute();
    if (route->method != exchange.request.head.method)
        co_return AgentMessage::wrongMethod(route->method);
    const auto caller = callerOf(exchange);
    if (!caller)
        co_return AgentMessage::error(400, caller.error().message);
    const auto response = co_await route->handler({sandbox, path.value(2), exchange.request, *caller});
    if (response)
        co_return *response;
    const ErrorKind kind = response.error().kind;
    co_return AgentMessage::error(kind == ErrorKind::BadInput   ? 400
                                  : kind == ErrorKind::NotFound ? 404
                                                                : 409,
                                  response.error().message);
}

} // namespace

Task<AgentMessage> AgentRoutes::answer(AgentExchange exchange)
{
    const QByteArray method = exchange.request.head.method;
    if (exchange.request.isForCdp())
        co_return co_await m_cdp.answer(exchange);
    if (exchange.request.route().mid(1) != QStringList{"mcp"})
        co_return co_await answerRest(m_sandbox, exchange);
    if (method != "POST" && method != "DELETE")
        co_return AgentMessage::wrongMethod("POST, DELETE");
    co_return co_await m_mcp.answer(exchange);
}

} // namespace glovebox
