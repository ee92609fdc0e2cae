#include "AgentSocket.h"

#include "base/Version.h"
#include "http/AgentExchange.h"
#include "rpc/OperatorProtocol.h"
#include "rpc/RpcServer.h"

#include <QLocalSocket>

#include <map>

namespace glovebox {

namespace {

/// One client, with a connection of its own to the engine, so that the engine sees it leave.
class AgentConnection : public QObject {
public:
    AgentConnection(std::unique_ptr<QLocalSocket> socket, const Invocation &invocation, const QString &sandbox,
                    QObject *parent)
        : QObject(parent),
          m_server(std::move(socket), 2 * largestAgentRequest, std::bind_front(passOn, m_engine, sandbox))
    {
        connect(&m_server, &RpcServer::closed, this, &QObject::deleteLater);
        whenDone(connectFor(invocation), this, [this](const Result<std::shared_ptr<RpcClient>> &engine) {
            m_engine.complete(engine);
            if (engine)
                connect(engine->get(), &RpcClient::closed, &m_server.channel(), &MessageChannel::close);
        });
    }

private:
    using Connected = Completion<Result<std::shared_ptr<RpcClient>>>;

    static Task<Result<std::shared_ptr<RpcClient>>> connectFor(Invocation invocation)
    {
        co_return co_await invocation.connect(IfStopped::Fail);
    }

    static Task<Result<Message>> passOn(Connected connected, QString sandbox, RpcCall untrusted)
    {
        GB_CO_LET(const auto engine,
                  (co_await connected.waitFor(noTimeout, untrusted.cancel)).value_or(failure("Cancelled.")));
        const QString &method = untrusted.method;
        if (method == "hello")
            co_return Message{{{"version", productVersion()}}};
        const bool isForOwn = (method == "sandbox.act" || method == "mcp.attach") && untrusted.text("id") == sandbox;
        if (!isForOwn && method != "mcp.message" && method != "engine.status")
            co_return failure(ErrorKind::Refused,
                              "A command that `glovebox run` started can only use its own sandbox, %1, by `glovebox "
                              "act`, MCP or REST.",
                              sandbox);
        const auto onUpdate = [&untrusted](const Message &update) { untrusted.update(update.json, update.blob); };
        const QJsonObject passed{{"id", sandbox}, {"dialect", untrusted.text("dialect")}, {"confined", true}};
        co_return co_await engine->call(method, passed, {untrusted.blob, noTimeout, untrusted.cancel, onUpdate});
    }

    Connected m_engine;
    RpcServer m_server;
};

} // namespace

AgentSocket::AgentSocket(Invocation invocation, QString sandbox)
    : m_invocation(std::move(invocation)), m_sandbox(std::move(sandbox))
{
    connect(&m_server, &QLocalServer::newConnection, this, [this] {
        constexpr qsizetype maxConnections = 64;
        while (std::unique_ptr<QLocalSocket> socket{m_server.nextPendingConnection()}) {
            if (children().size() < maxConnections)
                new AgentConnection(std::move(socket), m_invocation, m_sandbox, this);
        }
    });
}

void AgentSocket::serve(int listener)
{
    m_server.listen(listener);
}

} // namespace glovebox
