#include "rpc/RpcClient.h"

#include "base/Units.h"

#include <QLocalSocket>
#include <QPointer>

namespace glovebox {

RpcClient::RpcClient(std::unique_ptr<QLocalSocket> socket, qint64 largestMessage)
    : m_channel(std::move(socket), largestMessage)
{
    connect(&m_channel, &MessageChannel::received, this, &RpcClient::dispatch);
    connect(&m_channel, &MessageChannel::closed, this, [this](const QString &reason) {
        failAll(reason);
        Q_EMIT closed(reason);
    });
}

RpcClient::~RpcClient()
{
    failAll("The connection was closed.");
}

Task<Result<Message>> RpcClient::call(QString method, QJsonObject params, RpcOptions options)
{
    constexpr qint64 largestBacklog = 512 * MiB;
    if (m_channel.backlog() > largestBacklog)
        m_channel.close("The other side has stopped reading.");
    if (!isOpen())
        co_return failure(m_closeReason);
    if (options.cancel.isCancelled())
        co_return failure(ErrorKind::Cancelled, "Cancelled.");

    const QPointer self(this);
    const qint64 id = ++m_lastId;
    const Completion<Result<Message>> answer;
    m_waiting[id] = {answer, std::move(options.onUpdate)};
    m_channel.send({{{"id", id}, {"method", method}, {"params", params}}, options.blob});

    if (auto result = co_await answer.waitFor(options.timeout, options.cancel))
        co_return std::move(*result);
    if (self) {
        m_waiting.erase(id);
        m_channel.send({{{"cancel", id}}});
    }
    if (options.cancel.isCancelled())
        co_return failure(ErrorKind::Cancelled, "Cancelled.");
    co_return failure(ErrorKind::TimedOut, "No answer to %1 within %2.", method, describeDuration(options.timeout));
}

void RpcClient::dispatch(const Message &untrusted)
{
    // A VM that starts from a saved state may still owe answers from its earlier life.
    constexpr qint64 maxUnasked = 64;
    if (m_expectsOnlyAnswers && ++m_received > m_lastId + maxUnasked) {
        m_channel.close("It sent messages that were not asked for.");
        return;
    }
    const auto waiting = m_waiting.find(untrusted.json["id"].toInteger());
    if (waiting == m_waiting.end())
        return;
    if (untrusted.json.contains("update")) {
        // A copy, since the handler may destroy this client.
        if (const auto onUpdate = waiting->second.onUpdate)
            onUpdate({untrusted.json["update"].toObject(), untrusted.blob});
        return;
    }
    if (untrusted.json.contains("error"))
        waiting->second.answer.complete(Failure(errorFromJson(untrusted.json["error"].toObject())));
    else
        waiting->second.answer.complete(Message{untrusted.json["result"].toObject(), untrusted.blob});
    m_waiting.erase(waiting);
}

void RpcClient::failAll(const QString &reason)
{
    m_closeReason = reason;
    for (const auto &[id, waiting] : std::exchange(m_waiting, {}))
        waiting.answer.complete(failure(reason));
}

} // namespace glovebox
