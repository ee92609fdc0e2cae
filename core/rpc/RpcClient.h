#pragma once

#include "rpc/MessageChannel.h"

#include <functional>
#include <map>

namespace glovebox {

struct RpcOptions {
    QByteArray blob;
    Milliseconds timeout = noTimeout;
    CancelToken cancel;
    /// Gets each {"id", "update"} message that comes before the answer.
    std::function<void(const Message &)> onUpdate;
};

/// Sends {"id", "method", "params"} and waits for {"id", "result"} or {"id", "error"}.
/// A call that is cancelled or runs out of time sends {"cancel": id}. Messages for unknown ids are dropped.
class RpcClient : public QObject {
    Q_OBJECT

public:
    RpcClient(std::unique_ptr<QLocalSocket> socket, qint64 largestMessage);
    ~RpcClient() override;

    /// The answer's `json` is the "result" object. Fails if the channel closes or this client is destroyed.
    Task<Result<Message>> call(QString method, QJsonObject params = {}, RpcOptions options = {});

    bool isOpen() const { return m_channel.isOpen(); }
    MessageChannel &channel() { return m_channel; }
    /// For a peer that sends no updates. The channel closes if it sends far more messages than it got calls.
    void expectOnlyAnswers() { m_expectsOnlyAnswers = true; }

Q_SIGNALS:
    void closed(const QString &reason);

private:
    struct Waiting {
        Completion<Result<Message>> answer;
        std::function<void(const Message &)> onUpdate;
    };

    void dispatch(const Message &untrusted);
    void failAll(const QString &reason);

    MessageChannel m_channel;
    std::map<qint64, Waiting> m_waiting;
    qint64 m_lastId = 0;
    qint64 m_received = 0;
    bool m_expectsOnlyAnswers = false;
    QString m_closeReason;
};

} // namespace glovebox
