#include "StandInEngine.h"

#include "base/Files.h"
#include "rpc/OperatorProtocol.h"
#include "rpc/UnixSocket.h"
#include "support/Check.h"

namespace glovebox::test {

namespace {

QJsonObject overlaid(QJsonObject base, const QJsonObject &changes)
{
    for (const QString &key : changes.keys())
        base[key] = changes[key];
    return base;
}

} // namespace

StandInEngine::StandInEngine()
{
    VERIFY_OK(makePrivateFolder(home().runtime));
    publishSandboxes({});
    publishApprovals({});
    start();
}

void StandInEngine::start()
{
    m_server = listenOnSocket(home().operatorSocket()).value();
    connect(m_server.get(), &QLocalServer::newConnection, this, [this] {
        std::unique_ptr<QLocalSocket> socket(m_server->nextPendingConnection());
        MessageChannel *channel =
            m_channels.emplace_back(std::make_unique<MessageChannel>(std::move(socket), largestOperatorMessage)).get();
        connect(channel, &MessageChannel::received, this,
                [this, channel](const Message &request) { serve(channel, request); });
    });
}

void StandInEngine::stop()
{
    m_server.reset();
    m_channels.clear();
}

void StandInEngine::serve(MessageChannel *channel, const Message &request)
{
    const QString method = request.json["method"].toString();
    const QJsonValue id = request.json["id"];
    m_requests[method] += {channel, request};
    if (method.endsWith(".watch")) {
        if (m_states.contains(method))
            channel->send({{{"id", id}, {"update", m_states[method].json}}, m_states[method].blob});
    } else if (const Result<Message> reply = m_answers.value(method); !reply) {
        channel->send({{{"id", id}, {"error", errorToJson(reply.error())}}});
    } else if (!method.isEmpty()) {
        channel->send({{{"id", id}, {"result", reply->json}}, reply->blob});
    }
}

void StandInEngine::publish(const QString &method, const QJsonObject &update, const QByteArray &blob)
{
    m_states[method] = {update, blob};
    for (const Request &watcher : m_requests.value(method)) {
        if (watcher.channel)
            watcher.channel->send({{{"id", watcher.message.json["id"]}, {"update", update}}, blob});
    }
}

void StandInEngine::publishSandboxes(const QJsonArray &sandboxes, const QJsonArray &ended)
{
    publish("sandbox.watch", {{"sandboxes", sandboxes}, {"ended", ended}});
}

void StandInEngine::publishApprovals(const QJsonArray &approvals)
{
    publish("approval.watch", {{"approvals", approvals}});
}

QList<QJsonObject> StandInEngine::calls(const QString &method) const
{
    QList<QJsonObject> params;
    for (const Request &request : m_requests.value(method))
        params += request.message.json["params"].toObject();
    return params;
}

QList<QByteArray> StandInEngine::blobs(const QString &method) const
{
    QList<QByteArray> sent;
    for (const Request &request : m_requests.value(method))
        sent += request.message.blob;
    return sent;
}

QJsonObject someSandbox(const QString &id, const QJsonObject &changes)
{
    return overlaid(
        {{"id", id}, {"state", "running"}, {"template", "minimal"}, {"policy", "standard"}, {"screen", "1280x800"}},
        changes);
}

QJsonObject someApproval(const QString &id, const QJsonObject &changes)
{
    return overlaid({{"id", id},
                     {"sandbox", "one"},
                     {"rule", "payment"},
                     {"type", "click"},
                     {"summary", "Request " + id},
                     {"expires_in_ms", 600'000},
                     {"agent_waiting", true}},
                    changes);
}

} // namespace glovebox::test
