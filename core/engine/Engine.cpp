#include "engine/Engine.h"

#include "base/Account.h"
#include "engine/OperatorSession.h"
#include "rpc/UnixSocket.h"

#include <QFile>

#include <unistd.h>

namespace glovebox {

Engine::Engine(Home home) : m_home(std::move(home)), m_sandboxes(m_home), m_agentServer(&m_sandboxes)
{
    m_idleTimer.setSingleShot(true);
    connect(&m_idleTimer, &QTimer::timeout, this, [this] { detach(stop()); });
    connect(&m_sandboxes, &SandboxManager::changed, this, &Engine::noteActivity);
}

Result<> Engine::listen()
{
    GB_LET(m_listener, listenOnSocket(m_home.operatorSocket()));
    connect(m_listener.get(), &QLocalServer::newConnection, this, &Engine::acceptOperators);
    return {};
}

void Engine::stopWhenIdleFor(Milliseconds duration)
{
    m_idleTimer.start(duration);
}

Task<> Engine::stop()
{
    if (std::exchange(m_listener, nullptr))
        QFile::remove(m_home.operatorSocket());
    Task<> buildsEnded = m_sandboxes.resources().images.shutDown();
    co_await m_sandboxes.shutDown();
    co_await buildsEnded;
    // Time for the last answers to reach their clients.
    QTimer::singleShot(100ms, this, &Engine::stopped);
}

bool Engine::hasMcpClientAmong(const QStringList &processes) const
{
    return std::ranges::any_of(m_sessions, [&processes](const auto &session) {
        return !session->mcpClient().isEmpty() && processes.contains(session->mcpClient());
    });
}

void Engine::acceptOperators()
{
    while (std::unique_ptr<QLocalSocket> socket{m_listener->nextPendingConnection()}) {
        const auto peer = peerOf(*socket);
        if (!peer || (peer->user != geteuid() && peer->user != 0))
            continue;
        const std::shared_ptr<OperatorSession> session(
            new OperatorSession(this, std::move(socket), accountName(peer->user), peer->process),
            [](OperatorSession *ended) { ended->deleteLater(); });
        m_sessions.push_back(session);
        connect(session.get(), &OperatorSession::ended, this, [this, ended = session.get()] {
            std::erase_if(m_sessions, [ended](const auto &one) { return one.get() == ended; });
            noteActivity();
        });
    }
    noteActivity();
}

void Engine::noteActivity()
{
    if (m_idleTimer.interval() > 0 && m_sessions.empty() && m_sandboxes.count() == 0)
        m_idleTimer.start();
    else
        m_idleTimer.stop();
}

} // namespace glovebox
