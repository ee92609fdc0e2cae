#include "service/agent/McpOverHttp.h"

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
std::optional<QJsonObject> headerMismatch(const AgentMessage &request, const QJsonValue &message)
{
    QMap<QByteArray, QJsonValue> expected{
        {"mcp-protocol-version", message[u"params"][u"_meta"][QLatin1String(mcp::versionKey)]},
        {"mcp-method", message[u"method"]}};
    if (message[u"method"] == "tools/call")
        expected["mcp-name"] = message[u"params"][u"name"];
    for (const auto &[name, value] : expected.asKeyValueRange()) {
        if (value != decodedMcpHeader(request.head.value(name))) {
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

Task<AgentMessage> McpOverHttp::answer(AgentExchange exchange)
{
    const AgentMessage &request = exchange.request;
    QByteArray sessionId = request.head.value("mcp-session-id");
    const auto known = std::ranges::find(m_sessions, sessionId, &Entry::first);
    auto session = known == m_sessions.end() ? nullptr : known->second;
    if (!session && !sessionId.isEmpty())
        co_return AgentMessage::error(404, "This MCP session has ended. Initialize a new one.");
    if (request.head.method == "DELETE") {
        if (session)
            session->close();
        std::erase_if(m_sessions, [&session](const Entry &entry) { return entry.second == session; });
        co_return AgentMessage::response(204);
    }

    const auto message = parseJson(request.body);
    if (!message)
        co_return AgentMessage::json(400, mcp::errorResponse({}, mcp::ParseError, message.error().message));
    const QString version = request.head.value("mcp-protocol-version");
    if (!version.isEmpty() && !mcp::versions().contains(version))
        co_return AgentMessage::json(400, mcp::unsupportedVersion((*message)[u"id"], version));
    const bool isModern = version == mcp::modernVersion ||
                          (*message)[u"params"][u"_meta"][QLatin1String(mcp::versionKey)] == mcp::modernVersion;
    if (const auto mismatch = headerMismatch(request, *message);
        mismatch && isModern && message->toObject().contains("id"))
        co_return AgentMessage::json(400, *mismatch);

    const bool opensSession = !isModern && (*message)[u"method"] == "initialize";
    if (opensSession)
        sessionId = randomBytes(16).toHex();
    // Older clients that keep no session share the one without an id, so that they can still cancel.
    if (isModern)
        session = std::make_shared<McpSession>(m_sandbox);
    else if (opensSession || !session)
        session = open(sessionId);

    McpLink link{.gone = exchange.gone, .goneMeansCancelled = isModern};
    if (request.head.value("accept").contains("text/event-stream"))
        link.notify = [&exchange](const QJsonObject &notification) { exchange.sendEvent(toJson(notification)); };
    const QJsonValue response = co_await session->handle(*message, link);
    if (response.isNull())
        co_return AgentMessage::response(202);
    AgentMessage reply = AgentMessage::json(httpStatusOf(response, isModern), response);
    if (opensSession)
        reply.head.set("Mcp-Session-Id", sessionId);
    co_return reply;
}

std::shared_ptr<McpSession> McpOverHttp::open(const QByteArray &id)
{
    constexpr size_t maxSessions = 64;
    if (m_sessions.size() >= maxSessions)
        m_sessions.erase(m_sessions.begin());
    return m_sessions.emplace_back(id, std::make_shared<McpSession>(m_sandbox)).second;
}

} // namespace glovebox
