#include "service/cdp/CdpRoutes.h"

#include "service/cdp/CdpConnection.h"

namespace glovebox {

namespace {

/// It is answered even where CDP is off: clients show why a WebSocket was refused, but not why this was.
AgentMessage describeBrowser(const AgentMessage &request)
{
    const QString address =
        formatted("ws://%1%2%3", request.head.value("Host"), sandboxesPath, request.route().first(3).join('/'));
    return AgentMessage::json(
        200, QJsonObject{{"Browser", "Chromium"}, {"Protocol-Version", "1.3"}, {"webSocketDebuggerUrl", address}});
}

} // namespace

Task<AgentMessage> CdpRoutes::answer(AgentExchange exchange)
{
    constexpr int maxConnections = 8;
    const AgentMessage &request = exchange.request;
    const QStringList below = request.route().mid(3);
    if (request.head.method != "GET")
        co_return AgentMessage::wrongMethod("GET");
    if (below == QStringList{"json", "version"})
        co_return describeBrowser(request);
    if (!below.isEmpty())
        co_return AgentMessage::unknownRoute();
    if (!exchange.socket || !exchange.socket->isOpen())
        co_return AgentMessage::error(426, "This address takes a WebSocket. Give it to a CDP client.");
    const auto acceptance = WebSocket::accept(request.head);
    if (!acceptance)
        co_return AgentMessage::error(400, acceptance.error().message);
    if (m_connections >= maxConnections)
        co_return AgentMessage::error(429, formatted("This sandbox has %1 CDP connections.", maxConnections));

    ++m_connections;
    CdpConnection connection(m_sandbox, exchange.socket->release());
    const Result<> served = co_await connection.serve(*acceptance);
    --m_connections;
    if (served)
        co_return AgentMessage{*acceptance};
    co_return AgentMessage::error(served.error().kind == ErrorKind::Refused ? 403 : 409, served.error().message);
}

} // namespace glovebox
