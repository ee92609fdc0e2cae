#pragma once

#include "rpc/MessageChannel.h"

#include <map>

namespace glovebox {

/// One call, while it is being answered.
struct RpcCall {
    QString method;
    QJsonObject params;
    QByteArray blob;
    CancelToken cancel;
    qint64 id = 0;
    QPointer<MessageChannel> channel;

    QString text(const QString &name) const { return params[name].toString(); }
    void update(const QJsonObject &json, const QByteArray &bytes = {}) const;
    /// Waits until the caller has taken all updates. False once the call is cancelled.
    Task<bool> drained() const;
};

/// Answers an RpcClient.
class RpcServer : public QObject {
    Q_OBJECT

public:
    using Handler = std::function<Task<Result<Message>>(RpcCall)>;

    RpcServer(std::unique_ptr<QLocalSocket> socket, qint64 largestMessage, Handler handler);

    MessageChannel &channel() { return m_channel; }

Q_SIGNALS:
    /// The calls that were running have been cancelled.
    void closed();

private:
    void receive(const Message &untrusted);
    Task<> answer(RpcCall call);

    MessageChannel m_channel;
    Handler m_handler;
    std::map<qint64, CancelToken> m_running;
};

} // namespace glovebox
