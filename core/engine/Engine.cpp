#include "engine/Engine.h"

#include "base/Account.h"
#include "base/ServiceLayout.h"
#include "engine/OperatorSession.h"
#include "rpc/UnixSocket.h"

#include <QFile>

#include <sys/stat.h>
#include <unistd.h>

namespace glovebox {

Engine::Engine(Home home) : m_home(std::move(home)), m_sandboxes(m_home), m_agentServer(&m_sandboxes)
{
    if (m_home.data == serviceAccountFolder && accountName(geteuid()) == serviceAccountName)
        m_operator = operatorOfService();
    m_idleTimer.setSingleShot(true);
    connect(&m_idleTimer, &QTimer::timeout, this, [this] { detach(stop()); });
    connect(&m_sandboxes, &SandboxManager::changed, this, &Engine::noteActivity);
}

Result<> Engine::listen()
{
    const QString operatorsOwn = Home{.runtime = operatorRuntimeFolder}.operatorSocket();
    for (const QString &path :
         isService() ? QStringList{operatorsOwn, m_home.operatorSocket()} : QStringList{m_home.operatorSocket()}) {
        GB_LET(m_listeners[path], listenOnSocket(path));
        QLocalServer *listener = m_listeners[path].get();
        connect(listener, &QLocalServer::newConnection, this, [this, listener] { acceptOperators(listener); });
    }
    // Its folder keeps other accounts out, and so does the check of each peer.
    if (isService() && chmod(QFile::encodeName(operatorsOwn).constData(), DEFFILEMODE) != 0)
        return systemFailure("Cannot open " + operatorsOwn + " to the operator");
    return {};
}

void Engine::stopWhenIdleFor(Milliseconds duration)
{
    if (!isService())
        m_idleTimer.start(duration);
}

Task<> Engine::stop()
{
    for (const auto &[path, listener] : std::exchange(m_listeners, {}))
        QFile::remove(path);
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

void Engine::acceptOperators(QLocalServer *listener)
{
    while (std::unique_ptr<QLocalSocket> socket{listener->nextPendingConnection()}) {
        const auto peer = peerOf(*socket);
        const bool isLimited = !peer || (peer->user != geteuid() && peer->user != 0);
        if (!peer || (isLimited && peer->user != m_operator))
            continue;
        const std::shared_ptr<OperatorSession> session(
            new OperatorSession(this, std::move(socket), accountName(peer->user), peer->process, isLimited),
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
