#pragma once

#include "client/EngineConnection.h"

#include <QTimer>

namespace glovebox {

/// The window's connection to the engine. Once that is lost it keeps looking for an engine, but starts one only when
/// the person asks for something.
class EngineLink : public QObject {
    Q_OBJECT

public:
    using Connector = std::function<Task<Result<std::shared_ptr<RpcClient>>>(IfStopped)>;
    enum class State { Connecting, Connected, Gone };

    explicit EngineLink(Connector connector);

    State state() const { return m_state; }
    bool isConnected() const { return m_state == State::Connected; }
    /// Why the latest attempt failed; empty if the engine simply does not run.
    QString problem() const { return m_problem; }

    /// Connects, and starts the engine if need be.
    void start();

    /// Fails at once without a connection. `handler` is dropped if `context` is gone by then.
    void call(const QString &method, const QJsonObject &params, QObject *context,
              std::function<void(const Result<Message> &)> handler, RpcOptions options = {});

    /// A connection of its own, for a transfer whose bytes must neither mix with another's nor delay the screen.
    Task<Result<std::shared_ptr<RpcClient>>> connectAside() const { return m_connector(IfStopped::Fail); }

Q_SIGNALS:
    void stateChanged();

private:
    void attempt(IfStopped ifStopped);
    void setState(State state);

    Connector m_connector;
    std::shared_ptr<RpcClient> m_client;
    State m_state = State::Gone;
    QString m_problem;
    QTimer m_retry;
    int m_attempt = 0;
};

} // namespace glovebox
