#include "api/McpOverHttp.h"

#include "base/Ids.h"
#include "base/Json.h"

namespace glovebox {

namespace {

QString decodedMcpHeader(const QByteArray &value)
{
    const QByteArray prefix = "=?base64?";
    if (value.startsWith(prefix) && value.endsWith("?=") && value.size() >= prefix.size() + 2)
        return QByteArray::fromBase64(value.sliced(prefix.size()).chopped(2));
    return value;
}

/// A modern request repeats parts of its body in headers, for proxies. They must agree.
std::optional<QJsonObject> headerMismatch(const AgentRequest &request, const QJsonValue &message)
{
    QMap<QByteArray, QJsonValue> expected{
        {"mcp-protocol-version", message[u"params"][u"_meta"][QLatin1String(mcp::versionKey)]},
        {"mcp-method", message[u"method"]}};
    if (message[u"method"] == "tools/call")
        expected["mcp-name"] = message[u"params"][u"name"];
    for (const auto &[name, value] : expected.asKeyValueRange()) {
        if (value != decodedMcpHeader(request.headers[name])) {
            return mcp::errorResponse(message[u"id"], mcp::HeaderMismatch,
                                      formatted("The %1 header is missing or differs from the body.", name));
        }
    }
    return std::nullopt;
}

int httpStatusOf(const QJsonValue &response, bool isModern)
{
    const int code = response[u"error"][u"code"].toInt();
    if (code == mcp::InvalidRequest || code == mcp::UnsupportedVersion)
        return 400;
    return isModern && code == mcp::MethodNotFound ? 404 : 200;
}

} // namespace

Task<AgentResponse> McpOverHttp::answer(std::shared_ptr<Sandbox> sandbox, AgentExchange exchange)
{
    const AgentRequest &request = exchange.request;
    QByteArray sessionId = request.headers["mcp-session-id"];
    auto session = find(sandbox, sessionId);
    if (!session && !sessionId.isEmpty())
        co_return AgentResponse::error(404, "This MCP session has ended. Initialize a new one.");
    if (request.method == "DELETE") {
        if (session)
            session->close();
        std::erase_if(m_sessions, [&session](const Entry &entry) { return entry.session == session; });
        co_return {204};
    }

    const auto message = parseJson(request.body);
    if (!message)
        co_return AgentResponse::json(400, mcp::errorResponse({}, mcp::ParseError, message.error().message));
    const QString version = request.headers["mcp-protocol-version"];
    if (!version.isEmpty() && !mcp::versions().contains(version))
        co_return AgentResponse::json(400, mcp::unsupportedVersion((*message)[u"id"], version));
    const bool isModern = version == mcp::modernVersion ||
                          (*message)[u"params"][u"_meta"][QLatin1String(mcp::versionKey)] == mcp::modernVersion;
    if (const auto mismatch = headerMismatch(request, *message);
        mismatch && isModern && message->toObject().contains("id"))
        co_return AgentResponse::json(400, *mismatch);

    const bool opensSession = !isModern && (*message)[u"method"] == "initialize";
    if (opensSession)
        sessionId = randomBytes(16).toHex();
    // Older clients that keep no session share the one without an id, so that they can still cancel.
    if (isModern)
        session = std::make_shared<McpSession>(sandbox);
    else if (opensSession || !session)
        session = open(sandbox, sessionId);

    McpLink link{.gone = exchange.gone, .goneMeansCancelled = isModern};
    if (request.headers["accept"].contains("text/event-stream"))
        link.notify = [&exchange](const QJsonObject &notification) { exchange.sendEvent(toJson(notification)); };
    const QJsonValue response = co_await session->handle(*message, link);
    if (response.isNull())
        co_return {202};
    AgentResponse reply = AgentResponse::json(httpStatusOf(response, isModern), response);
    if (opensSession)
        reply.headers["Mcp-Session-Id"] = sessionId;
    co_return reply;
}

void McpOverHttp::forgetEndedSandboxes()
{
    std::erase_if(m_sessions, [](const Entry &entry) { return entry.sandbox->state() == Sandbox::State::Ended; });
}

std::shared_ptr<McpSession> McpOverHttp::find(const std::shared_ptr<Sandbox> &sandbox, const QByteArray &id) const
{
    const auto found = std::ranges::find_if(
        m_sessions, [&](const Entry &entry) { return entry.sandbox == sandbox && entry.id == id; });
    return found == m_sessions.end() ? nullptr : found->session;
}

std::shared_ptr<McpSession> McpOverHttp::open(const std::shared_ptr<Sandbox> &sandbox, const QByteArray &id)
{
    constexpr qsizetype mostSessions = 64;
    if (std::ranges::count(m_sessions, sandbox, &Entry::sandbox) >= mostSessions)
        m_sessions.erase(std::ranges::find(m_sessions, sandbox, &Entry::sandbox));
    m_sessions.push_back({sandbox, id, std::make_shared<McpSession>(sandbox)});
    return m_sessions.back().session;
}

} // namespace glovebox
