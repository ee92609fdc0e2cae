#include "AgentEndpoint.h"

#include "StreamTunnel.h"
#include "client/SshLink.h"

#include <QLocalSocket>
#include <QTcpServer>
#include <QUrl>

namespace glovebox {

namespace {

/// Not ssh's own forwarding, which a server may forbid and a shared connection would keep open after us.
class TunnelEntrance : public QTcpServer {
public:
    explicit TunnelEntrance(std::shared_ptr<SshLink> link) : m_link(std::move(link)), m_tunnel(m_link->takeSocket())
    {
        connect(this, &QTcpServer::newConnection, this, [this] {
            while (QTcpSocket *socket = nextPendingConnection())
                m_tunnel.carry(socket);
        });
    }

private:
    std::shared_ptr<SshLink> m_link;
    StreamTunnel m_tunnel;
};

} // namespace

Task<Result<AgentEndpoint>> openAgentEndpoint(std::shared_ptr<RpcClient> engine, Invocation invocation, QString id)
{
    GB_CO_LET(Message endpoint, co_await engine->call("sandbox.endpoint", {{"id", id}}));
    if (invocation.host.isEmpty())
        co_return AgentEndpoint{endpoint.json};
    GB_CO_LET(const auto link, co_await SshLink::open(invocation.sshHost(), {"--agents", id}));
    const auto entrance = std::make_shared<TunnelEntrance>(link);
    if (!entrance->listen(QHostAddress::LocalHost))
        co_return failure("Cannot listen on this machine's loopback: %1.", entrance->errorString());
    for (const char *key : {"url", "mcp_url", "cdp_url"}) {
        QUrl url(formatted("http://127.0.0.1:%1", entrance->serverPort()));
        url.setPath(QUrl(endpoint.json.value(key).toString()).path());
        endpoint.json[key] = url.toString();
    }
    co_return AgentEndpoint{endpoint.json, entrance};
}

} // namespace glovebox
