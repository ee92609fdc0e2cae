#include "api/AgentRoutes.h"

#include "action/Tools.h"
#include "api/ToolCatalogue.h"
#include "base/Files.h"
#include "base/Json.h"

#include <QUrlQuery>

namespace glovebox {

namespace {

constexpr auto openApiPath = "/v1/openapi.json";
constexpr auto sandboxesPath = "/v1/sandboxes/";

QString pathOf(const AgentRequest &request)
{
    return QString(request.target).section('?', 0, 0);
}

/// What follows /v1/sandboxes/: the id, then the route.
QStringList routeOf(const AgentRequest &request)
{
    const QString path = pathOf(request);
    return path.startsWith(sandboxesPath) ? path.section('/', 3).split('/', Qt::SkipEmptyParts) : QStringList();
}

/// Any other name could be one that a web page has pointed at this machine.
bool namesThisMachine(const QUrl &url, bool loopbackOnly)
{
    const QHostAddress address(url.host());
    const bool isLocal = url.host() == "localhost" || (loopbackOnly ? address.isLoopback() : !address.isNull());
    return url.isValid() && url.userInfo().isEmpty() && url.path().isEmpty() && isLocal;
}

Result<Caller> callerOf(const AgentExchange &exchange)
{
    constexpr double longestPatience = 86400;
    const QUrlQuery query(QString(exchange.request.target).section('?', 1));
    if (!query.hasQueryItem("wait"))
        return Caller{exchange.gone};
    bool isNumber = false;
    const double seconds = query.queryItemValue("wait").toDouble(&isNumber);
    const bool isInRange = seconds >= 0 && seconds <= longestPatience;
    if (!isNumber || !isInRange)
        return badInput("\"wait\" must be a number of seconds from 0 to %1.", longestPatience);
    return Caller{exchange.gone, Milliseconds(qint64(seconds * 1000))};
}

AgentResponse outcomeResponse(const Outcome &outcome)
{
    QJsonObject json = outcomeToJson(outcome);
    if (!outcome.png.isEmpty())
        json["image"] = QString(outcome.png.toBase64());
    return AgentResponse::json(outcome.isUnfinished() ? 202 : 200, json);
}

AgentResponse withOutcomeHeaders(AgentResponse response, const Outcome &outcome)
{
    response.headers["Glovebox-Status"] = outcome.statusName().toUtf8();
    if (!outcome.isDone())
        response.headers["Glovebox-Message"] = QUrl::toPercentEncoding(elided(outcome.text, 500), " ");
    if (!outcome.png.isEmpty())
        response.headers["Glovebox-Settled"] = outcome.settled ? "true" : "false";
    return response;
}

struct RouteCall {
    std::shared_ptr<Sandbox> sandbox;
    /// The path's last part, for routes that have one.
    QString argument;
    AgentRequest request;
    Caller caller;
};

Task<Result<AgentResponse>> describeRoute(RouteCall route)
{
    const QSize picture = route.sandbox->viewport().picture;
    QJsonArray tools = offeredTools(*route.sandbox);
    tools.removeLast(); // wait_for_approval is MCP's form of the "calls" route.
    co_return AgentResponse::json(200, QJsonObject{{"id", route.sandbox->id()},
                                                   {"state", route.sandbox->toJson().value("state")},
                                                   {"width", picture.width()},
                                                   {"height", picture.height()},
                                                   {"tools", tools}});
}

Task<Result<AgentResponse>> actRoute(RouteCall route)
{
    GB_CO_LET(const Dialect dialect, dialectNamed(route.argument));
    GB_CO_LET(const QJsonValue body, parseJson(route.request.body));
    GB_CO_LET(const TurnResult turn,
              co_await route.sandbox->act(dialect, body, route.caller, route.request.headers["idempotency-key"]));
    AgentResponse response =
        turn.outcome.isUnfinished() ? outcomeResponse(turn.outcome) : AgentResponse::json(200, turn.reply);
    if (turn.endsConversation)
        response.headers["Glovebox-Stop"] = "safety";
    co_return withOutcomeHeaders(response, turn.outcome);
}

Task<Result<AgentResponse>> toolRoute(RouteCall route)
{
    GB_CO_LET(const QJsonObject input, parseJsonObject(route.request.body));
    auto call = parseToolCall(route.argument, input, route.sandbox->viewport());
    if (!call)
        co_return failure(ErrorKind::NotFound, "Unknown tool %1.", inQuotes(route.argument));
    call->dialect = "rest";
    call->id = UntrustedText(route.request.headers["idempotency-key"]);
    co_return outcomeResponse(co_await route.sandbox->submit(std::move(*call), route.caller));
}

Task<Result<AgentResponse>> resumeRoute(RouteCall route)
{
    co_return outcomeResponse(co_await route.sandbox->resume(route.argument, route.caller));
}

Task<Result<AgentResponse>> screenshotRoute(RouteCall route)
{
    const Call call{
        .dialect = "rest", .actions = {actionOf(gesture::Screenshot{})}, .picture = Call::Picture::OnSuccess};
    const Outcome outcome = co_await route.sandbox->submit(call, route.caller);
    if (!outcome.isDone())
        co_return failure(outcome.text);
    co_return withOutcomeHeaders({200, {{"Content-Type", "image/png"}}, outcome.png}, outcome);
}

Task<Result<AgentResponse>> releaseRoute(RouteCall route)
{
    co_await route.sandbox->agentLeft();
    co_return AgentResponse{204};
}

AgentResponse wrongMethod(const QByteArray &allowed)
{
    AgentResponse response = AgentResponse::error(405, formatted("This route takes %1.", allowed));
    response.headers["Allow"] = allowed;
    return response;
}

AgentResponse unknownRoute()
{
    return AgentResponse::error(404, formatted("There is no such route. %1 lists them.", openApiPath));
}

Task<AgentResponse> answerRest(std::shared_ptr<Sandbox> sandbox, AgentExchange exchange)
{
    struct Route {
        QByteArray method;
        Task<Result<AgentResponse>> (*handler)(RouteCall);
    };
    static const QMap<QString, Route> routes{
        {"", {"GET", describeRoute}},
        {"act/*", {"POST", actRoute}},
        {"tools/*", {"POST", toolRoute}},
        {"calls/*", {"POST", resumeRoute}},
        {"screenshot", {"GET", screenshotRoute}},
        {"release", {"POST", releaseRoute}},
    };
    const QStringList path = routeOf(exchange.request);
    const auto route = routes.constFind(path.size() == 3 ? path[1] + "/*" : path.mid(1).join('/'));
    if (route == routes.cend())
        co_return unknownRoute();
    if (route->method != exchange.request.method)
        co_return wrongMethod(route->method);
    const auto caller = callerOf(exchange);
    if (!caller)
        co_return AgentResponse::error(400, caller.error().message);
    const auto response = co_await route->handler({sandbox, path.value(2), exchange.request, *caller});
    if (response)
        co_return *response;
    const ErrorKind kind = response.error().kind;
    co_return AgentResponse::error(kind == ErrorKind::BadInput   ? 400
                                   : kind == ErrorKind::NotFound ? 404
                                                                 : 409,
                                   response.error().message);
}

} // namespace

AgentRoutes::AgentRoutes(SandboxManager *sandboxes)
    : m_sandboxes(sandboxes),
      m_server({[this](const AgentRequest &request) { return screen(request); },
                [this](AgentExchange exchange) { return answer(std::move(exchange)); }})
{
    connect(sandboxes, &SandboxManager::changed, this, [this] { m_mcp.forgetEndedSandboxes(); });
}

Result<> AgentRoutes::listen(const QHostAddress &address, quint16 port)
{
    m_loopbackOnly = address.isLoopback();
    GB_TRY(m_server.listen(address, port));
    m_sandboxes->network().reservePort(m_server.port());
    return {};
}

Result<QJsonObject> AgentRoutes::endpointOf(const Sandbox &sandbox)
{
    if (!m_server.isListening())
        GB_TRY(listen(QHostAddress::LocalHost, 0));
    const QString url = m_server.origin() + sandboxesPath + sandbox.id();
    return QJsonObject{{"url", url}, {"mcp_url", url + "/mcp"}, {"token", QString(sandbox.token())}};
}

std::optional<AgentResponse> AgentRoutes::screen(const AgentRequest &request) const
{
    if (!namesThisMachine(QUrl("http://" + request.headers["host"], QUrl::StrictMode), m_loopbackOnly))
        return AgentResponse::error(403, "The Host header must be localhost or this server's address.");
    if (request.headers.contains("origin") &&
        !namesThisMachine(QUrl(request.headers["origin"], QUrl::StrictMode), true))
        return AgentResponse::error(403, "Requests from web pages of other origins are refused.");
    // Answered here, so that no body is ever read from a client without a token.
    if (pathOf(request) == openApiPath) {
        return request.method == "GET"
                   ? AgentResponse{200, {{"Content-Type", "application/json"}}, resourceBytes(":/api/openapi.json")}
                   : wrongMethod("GET");
    }
    const auto sandbox = authorise(request);
    return sandbox ? std::nullopt : std::optional(sandbox.error());
}

tl::expected<std::shared_ptr<Sandbox>, AgentResponse> AgentRoutes::authorise(const AgentRequest &request) const
{
    const QStringList route = routeOf(request);
    if (route.isEmpty())
        return tl::unexpected(unknownRoute());
    const QByteArrayList words = request.headers["authorization"].simplified().split(' ');
    auto sandbox = words.size() == 2 && words[0].toLower() == "bearer" ? m_sandboxes->findByToken(words[1]) : nullptr;
    if (!sandbox) {
        AgentResponse response = AgentResponse::error(
            401, "Send the token of a sandbox that has not ended, as \"Authorization: Bearer TOKEN\".");
        response.headers["WWW-Authenticate"] = "Bearer";
        return tl::unexpected(response);
    }
    if (sandbox->id() != route.first())
        return tl::unexpected(AgentResponse::error(403, "This token is for another sandbox."));
    return sandbox;
}

Task<AgentResponse> AgentRoutes::answer(AgentExchange exchange)
{
    const QByteArray method = exchange.request.method;
    const auto sandbox = authorise(exchange.request);
    if (!sandbox)
        co_return sandbox.error();
    if (routeOf(exchange.request).mid(1) != QStringList{"mcp"})
        co_return co_await answerRest(*sandbox, exchange);
    if (method != "POST" && method != "DELETE")
        co_return wrongMethod("POST, DELETE");
    co_return co_await m_mcp.answer(*sandbox, exchange);
}

} // namespace glovebox
