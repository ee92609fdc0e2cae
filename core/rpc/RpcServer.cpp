#include "rpc/RpcServer.h"

#include "base/Units.h"

#include <QLocalSocket>

namespace glovebox {

void RpcCall::update(const QJsonObject &json, const QByteArray &bytes) const
{
    if (channel)
        channel->send({{{"id", id}, {"update", json}}, bytes});
}

Task<bool> RpcCall::drained() const
{
    if (!channel)
        co_return false;
    const CancelToken token = cancel;
    co_return co_await channel->drained(token) && !token.isCancelled();
}

RpcServer::RpcServer(std::unique_ptr<QLocalSocket> socket, qint64 largestMessage, Handler handler)
    : m_channel(std::move(socket), largestMessage), m_handler(std::move(handler))
{
    connect(&m_channel, &MessageChannel::received, this, &RpcServer::receive);
    connect(&m_channel, &MessageChannel::closed, this, [this] {
        for (const auto &[id, cancel] : m_running)
            cancel.cancel();
        Q_EMIT closed();
    });
}

void RpcServer::receive(const Message &untrusted)
{
    // Through `glovebox mcp`, a hostile agent decides how many calls there are, and whether answers are read.
    constexpr size_t maxRunning = 1024;
    const QJsonObject &json = untrusted.json;
    if (json.contains("cancel")) {
        if (const auto running = m_running.find(json["cancel"].toInteger()); running != m_running.end())
            running->second.cancel();
        return;
    }
    const RpcCall call{
        json["method"].toString(), json["params"].toObject(), untrusted.blob, {}, json["id"].toInteger(), &m_channel};
    if (m_running.size() >= maxRunning || m_channel.backlog() > 256 * MiB ||
        !m_running.emplace(call.id, call.cancel).second)
        m_channel.close("The client broke the protocol.");
    else
        detach(answer(call));
}

Task<> RpcServer::answer(RpcCall call)
{
    const Result<Message> result = co_await m_handler(call);
    if (!call.channel)
        co_return;
    m_running.erase(call.id);
    if (result)
        m_channel.send({{{"id", call.id}, {"result", result->json}}, result->blob});
    else
        m_channel.send({{{"id", call.id}, {"error", errorToJson(result.error())}}});
}

} // namespace glovebox
