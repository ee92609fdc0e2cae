#include "engine/AgentServer.h"

#include "base/Files.h"
#include "base/Ids.h"
#include "base/Url.h"

#include <QUrl>

namespace glovebox {

namespace {

/// Any other name could be one that a web page has pointed at this machine.
bool namesThisMachine(const QUrl &url, bool loopbackOnly)
{
    const QHostAddress address(url.host());
    const bool isLocal = url.host() == "localhost" || (loopbackOnly ? address.isLoopback() : !address.isNull());
    return url.isValid() && url.userInfo().isEmpty() && url.path().isEmpty() && isLocal;
}

} // namespace

AgentServer::AgentServer(SandboxManager *sandboxes)
    : m_sandboxes(sandboxes),
      m_links(sandboxes),
      m_server({std::bind_front(&AgentServer::screen, this), std::bind_front(&AgentServer::answer, this)})
{
}

Result<> AgentServer::listen(const QHostAddress &address, quint16 port)
{
    if (!m_server.listen(address, port))
        return failure("Cannot listen on %1, port %2: %3.", address.toString(), port, m_server.errorString());
    m_sandboxes->reservePort(m_server.serverPort());
    return {};
}

Result<QJsonObject> AgentServer::endpointOf(const SandboxHandle &sandbox)
{
    if (!m_server.isListening())
        GB_TRY(listen(QHostAddress::LocalHost, 0));
    const QString url = m_server.origin() + sandboxesPath + sandbox.id();
    const QString token(sandbox.identity.token);
    return QJsonObject{{"url", url}, {"mcp_url", url + "/mcp"}, {"cdp_url", url + "/cdp/" + token}, {"token", token}};
}

std::optional<AgentMessage> AgentServer::screen(const AgentMessage &request) const
{
    const HttpHead &head = request.head;
    if (!namesThisMachine(QUrl("http://" + head.value("Host"), QUrl::StrictMode),
                          m_server.serverAddress().isLoopback()))
        return AgentMessage::error(403, "The Host header must be localhost or this server's address.");
    if (head.has("Origin") && !namesThisMachine(QUrl(head.value("Origin"), QUrl::StrictMode), true))
        return AgentMessage::error(403, "Requests from web pages of other origins are refused.");
    // Answered here, so that no body is ever read from a client without a token.
    if (Url::ofTarget(head.target).path == openApiPath) {
        return head.method == "GET"
                   ? AgentMessage::response(200, "application/json", resourceBytes(":/api/openapi.json"))
                   : AgentMessage::wrongMethod("GET");
    }
    // Puppeteer's browserURL drops the path, and the token with it. Of the answer, it shows only the reason phrase.
    if (head.target == "/json/version") {
        const QByteArray advice = "Give Puppeteer GLOVEBOX_CDP_URL as browserWSEndpoint";
        AgentMessage refusal = AgentMessage::error(404, advice + '.');
        refusal.head.reason = advice;
        return refusal;
    }
    const auto sandbox = authorise(request);
    return sandbox ? std::nullopt : std::optional(sandbox.error());
}

tl::expected<SandboxManager::Handle, AgentMessage> AgentServer::authorise(const AgentMessage &request) const
{
    const QStringList route = request.route();
    if (route.isEmpty())
        return tl::unexpected(AgentMessage::unknownRoute());
    const QByteArray token = request.token();
    auto sandbox = token.isEmpty() ? nullptr : m_sandboxes->findByToken(token);
    if (!sandbox && request.isForCdp())
        return tl::unexpected(
            AgentMessage::error(401, "Use the whole GLOVEBOX_CDP_URL of a sandbox that has not ended."));
    if (!sandbox) {
        AgentMessage response = AgentMessage::error(
            401, "Send the token of a sandbox that has not ended, as \"Authorization: Bearer TOKEN\".");
        response.head.set("WWW-Authenticate", "Bearer");
        return tl::unexpected(response);
    }
    if (sandbox->id() != route.first())
        return tl::unexpected(AgentMessage::error(403, "This token is for another sandbox."));
    return sandbox;
}

Task<AgentMessage> AgentServer::answer(AgentExchange exchange)
{
    const auto sandbox = authorise(exchange.request);
    if (!sandbox)
        co_return sandbox.error();
    const auto link = m_links.to(*sandbox);
    if (!link)
        co_return AgentMessage::error(409, link.error().message);
    Message request = exchange.request.pack();
    if (exchange.socket) {
        const QString name = "client-" + randomId();
        if (const auto sent = (*sandbox)->sendDescriptor(name.toUtf8(), exchange.socket->number()); !sent)
            co_return AgentMessage::error(409, sent.error().message);
        request.json["socket"] = name;
    }
    const auto onUpdate = [&exchange](const Message &event) {
        if (exchange.sendEvent)
            exchange.sendEvent(event.blob);
    };
    const auto response = co_await (*sandbox)->call(*link, "agent.request", request.json,
                                                    {request.blob, noTimeout, exchange.gone, onUpdate});
    co_return response ? AgentMessage::unpack(*response) : AgentMessage::error(409, response.error().message);
}

} // namespace glovebox
