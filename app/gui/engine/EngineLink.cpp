#include "engine/EngineLink.h"

namespace glovebox {

EngineLink::EngineLink(Connector connector) : m_connector(std::move(connector))
{
    m_retry.setSingleShot(true);
    m_retry.setInterval(500ms);
    connect(&m_retry, &QTimer::timeout, this, [this] { attempt(IfStopped::Fail); });
}

void EngineLink::start()
{
    if (m_state != State::Gone)
        return;
    m_retry.stop();
    m_problem.clear();
    setState(State::Connecting);
    attempt(IfStopped::Start);
}

void EngineLink::call(const QString &method, const QJsonObject &params, QObject *context,
                      std::function<void(const Result<Message> &)> handler, RpcOptions options)
{
    if (isConnected())
        whenDone(m_client->call(method, params, std::move(options)), context, std::move(handler));
    else
        handler(failure(tr("The engine is not running.")));
}

void EngineLink::attempt(IfStopped ifStopped)
{
    whenDone(m_connector(ifStopped), this, [this, number = ++m_attempt](Result<std::shared_ptr<RpcClient>> client) {
        if (number != m_attempt)
            return;
        if (!client || !(*client)->isOpen()) {
            if (!client && client.error().kind != ErrorKind::NotFound)
                m_problem = client.error().message;
            m_retry.start();
            setState(State::Gone);
            return;
        }
        m_client = std::move(*client);
        m_problem.clear();
        connect(m_client.get(), &RpcClient::closed, this, [this] {
            m_retry.start();
            setState(State::Gone);
        });
        setState(State::Connected);
    });
}

void EngineLink::setState(State state)
{
    m_state = state;
    Q_EMIT stateChanged();
}

} // namespace glovebox
