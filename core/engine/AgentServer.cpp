#include "engine/AgentServer.h"

#include "base/Files.h"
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
    return QJsonObject{{"url", url}, {"mcp_url", url + "/mcp"}, {"token", QString(sandbox.identity.token)}};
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
    const auto sandbox = authorise(request);
    return sandbox ? std::nullopt : std::optional(sandbox.error());
}

tl::expected<SandboxManager::Handle, AgentMessage> AgentServer::authorise(const AgentMessage &request) const
{
    const QStringList route = request.route();
    if (route.isEmpty())
        return tl::unexpected(AgentMessage::unknownRoute());
    const QByteArrayList words = request.head.value("Authorization").simplified().split(' ');
    auto sandbox = words.size() == 2 && words[0].toLower() == "bearer" ? m_sandboxes->findByToken(words[1]) : nullptr;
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
    const Message request = exchange.request.pack();
    const auto onUpdate = [&exchange](const Message &event) { exchange.sendEvent(event.blob); };
    const auto response = co_await (*sandbox)->call(*link, "agent.request", request.json,
                                                    {request.blob, noTimeout, exchange.gone, onUpdate});
    co_return response ? AgentMessage::unpack(*response) : AgentMessage::error(409, response.error().message);
}

} // namespace glovebox
