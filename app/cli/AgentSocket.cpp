#include "AgentSocket.h"

#include "api/Http.h"
#include "base/Version.h"
#include "rpc/OperatorProtocol.h"

#include <QLocalSocket>

#include <map>

namespace glovebox {

namespace {

/// One client, with a connection of its own to the engine, so that the engine sees it leave.
class AgentConnection : public QObject {
public:
    AgentConnection(std::unique_ptr<QLocalSocket> socket, Invocation invocation, QString sandbox, QObject *parent)
        : QObject(parent), m_channel(std::move(socket), 2 * largestAgentRequest), m_sandbox(std::move(sandbox))
    {
        connect(&m_channel, &MessageChannel::received, this, &AgentConnection::receive);
        connect(&m_channel, &MessageChannel::closed, this, &QObject::deleteLater);
        whenDone(connectFor(std::move(invocation)), this, [this](const Result<std::shared_ptr<RpcClient>> &engine) {
            m_engine = engine;
            if (engine)
                connect(engine->get(), &RpcClient::closed, &m_channel, &MessageChannel::close);
            for (const Message &early : std::exchange(m_early, {}))
                receive(early);
        });
    }

    ~AgentConnection() override
    {
        for (const auto &[id, cancel] : m_running)
            cancel.cancel();
    }

private:
    static Task<Result<std::shared_ptr<RpcClient>>> connectFor(Invocation invocation)
    {
        co_return co_await invocation.connect(IfStopped::Fail);
    }

    void receive(const Message &untrusted)
    {
        constexpr size_t mostRunning = 512;
        const qint64 id = untrusted.json["id"].toInteger();
        if (m_running.size() >= mostRunning || m_running.contains(id) || !m_early.empty() ||
            m_channel.backlog() > 4 * largestOperatorMessage) {
            m_channel.close("The client broke the protocol.");
        } else if (!m_engine) {
            m_early.push_back(untrusted);
        } else if (!untrusted.json.contains("cancel")) {
            passOn(id, untrusted.json["method"].toString(), untrusted);
        } else if (const auto running = m_running.find(untrusted.json["cancel"].toInteger());
                   running != m_running.end()) {
            running->second.cancel();
        }
    }

    void passOn(qint64 id, const QString &method, const Message &untrusted)
    {
        const QJsonObject params = untrusted.json["params"].toObject();
        const bool isForOwn = (method == "sandbox.act" || method == "mcp.attach") && params["id"] == m_sandbox;
        if (!*m_engine) {
            answer(id, Failure(m_engine->error()));
        } else if (method == "hello") {
            answer(id, Message{{{"version", productVersion()}}});
        } else if (!isForOwn && method != "mcp.message" && method != "engine.status") {
            answer(id, failure(ErrorKind::Refused,
                               "A command that `glovebox run` started can only use its own sandbox, %1, by `glovebox "
                               "act`, MCP or REST.",
                               m_sandbox));
        } else {
            const auto onUpdate = [self = QPointer(this), id](const Message &update) {
                if (self)
                    self->m_channel.send({{{"id", id}, {"update", update.json}}, update.blob});
            };
            const QJsonObject passed{{"id", m_sandbox}, {"dialect", params["dialect"].toString()}, {"confined", true}};
            whenDone((**m_engine)->call(method, passed, {untrusted.blob, noTimeout, m_running[id], onUpdate}), this,
                     [this, id](const Result<Message> &result) { answer(id, result); });
        }
    }

    void answer(qint64 id, const Result<Message> &result)
    {
        m_running.erase(id);
        if (result)
            m_channel.send({{{"id", id}, {"result", result->json}}, result->blob});
        else
            m_channel.send({{{"id", id}, {"error", errorToJson(result.error())}}});
    }

    MessageChannel m_channel;
    QString m_sandbox;
    std::optional<Result<std::shared_ptr<RpcClient>>> m_engine;
    /// The greeting, if it comes before the engine has answered ours.
    std::vector<Message> m_early;
    std::map<qint64, CancelToken> m_running;
};

} // namespace

AgentSocket::AgentSocket(Invocation invocation, QString sandbox)
    : m_invocation(std::move(invocation)), m_sandbox(std::move(sandbox))
{
    connect(&m_server, &QLocalServer::newConnection, this, [this] {
        constexpr qsizetype mostConnections = 64;
        while (std::unique_ptr<QLocalSocket> socket{m_server.nextPendingConnection()}) {
            if (children().size() < mostConnections)
                new AgentConnection(std::move(socket), m_invocation, m_sandbox, this);
        }
    });
}

void AgentSocket::serve(int listener)
{
    m_server.listen(listener);
}

} // namespace glovebox
