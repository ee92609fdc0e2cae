#include "engine/HostLink.h"

#include "client/SshLink.h"

namespace glovebox {

namespace {

Task<Result<Message>> failedCall(QString message)
{
    co_return failure(message);
}

} // namespace

HostLink::HostLink(Connector connector) : m_connector(std::move(connector))
{
    m_retry.setSingleShot(true);
    connect(&m_retry, &QTimer::timeout, this, [this] { attempt(m_owesStart ? IfStopped::Start : IfStopped::Fail); });
}

HostLink::HostLink(const QString &destination, const ClientRole &role) : HostLink(Connector())
{
    m_host = destination;
    m_clientName = role.name;
    const auto onNote = [self = QPointer(this)](const QString &note) {
        if (self)
            (self->isConnected() ? self->m_problem : self->m_warning) = note;
    };
    m_connector = [host = SshHost{.destination = destination, .onNote = onNote}, role](IfStopped ifStopped) {
        return connectToHost(host, role.name, role.startsEngines ? ifStopped : IfStopped::Fail);
    };
}

void HostLink::start()
{
    if (m_state != State::Gone)
        return;
    m_retry.stop();
    m_problem.clear();
    m_failures = 0;
    m_keepsTrying = true;
    m_owesStart = !m_host.isEmpty();
    setState(State::Connecting);
    attempt(IfStopped::Start);
}

Task<Result<Message>> HostLink::call(const QString &method, const QJsonObject &params, RpcOptions options)
{
    if (isConnected())
        return m_client->call(method, params, std::move(options));
    return failedCall(m_host.isEmpty() ? tr("The engine is not running.") : tr("%1 is not connected.").arg(m_host));
}

Task<Result<std::shared_ptr<RpcClient>>> HostLink::connectAside() const
{
    return m_host.isEmpty() ? m_connector(IfStopped::Fail) : connectToHost({m_host}, m_clientName, IfStopped::Fail);
}

void HostLink::attempt(IfStopped ifStopped)
{
    m_warning.clear();
    whenDone(m_connector(ifStopped), this, [this, number = ++m_attempt](Result<std::shared_ptr<RpcClient>> client) {
        if (number != m_attempt)
            return;
        if (!client || !(*client)->isOpen()) {
            if (!client && client.error().kind != ErrorKind::NotFound)
                m_problem = client.error().message;
            else if (!client && !m_host.isEmpty())
                m_problem.clear();
            m_keepsTrying = client || !isLoginProblem(client.error());
            retryLater();
            return;
        }
        m_client = std::move(*client);
        m_problem.clear();
        m_failures = 0;
        m_owesStart = false;
        connect(m_client.get(), &RpcClient::closed, this, &HostLink::retryLater);
        m_pulse.follow(m_client.get());
        setState(State::Connected);
    });
}

void HostLink::retryLater()
{
    // Each attempt on another machine is a login there.
    constexpr int maxDoublings = 6;
    if (m_keepsTrying)
        m_retry.start(500ms * (m_host.isEmpty() ? 1 : 1 << std::min(m_failures++, maxDoublings)));
    setState(State::Gone);
}

void HostLink::setState(State state)
{
    if (state == m_state && m_problem == m_announcedProblem)
        return;
    m_state = state;
    m_announcedProblem = m_problem;
    Q_EMIT stateChanged();
}

} // namespace glovebox
