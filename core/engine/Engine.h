#pragma once

#include "base/Home.h"
#include "engine/AgentServer.h"
#include "engine/devices/Approvers.h"

#include <QLocalServer>

namespace glovebox {

class OperatorSession;

/// The coordinator: the sandboxes' handles, and the two ways to them: the operator's socket and the agents' HTTP
/// routes.
class Engine : public QObject {
    Q_OBJECT

public:
    explicit Engine(Home home);

    Result<> listen();

    /// Makes the engine stop once it has had no sandbox and no client for this long. A service never does.
    void stopWhenIdleFor(Milliseconds duration);

    /// Ends every sandbox. stopped() follows.
    Task<> stop();

    /// Whether one of these processes is the client of a running `glovebox mcp`.
    bool hasMcpClientAmong(const QStringList &processes) const;

    /// It serves an operator of another account, as `glovebox service install` set up.
    bool isService() const { return m_operator.has_value(); }
    const Home &home() const { return m_home; }
    SandboxManager &sandboxes() { return m_sandboxes; }
    AgentServer &agentServer() { return m_agentServer; }
    Approvers &approvers() { return m_approvers; }

Q_SIGNALS:
    void stopped();

private:
    void acceptOperators(QLocalServer *listener);
    void noteActivity();

    Home m_home;
    SandboxManager m_sandboxes;
    AgentServer m_agentServer;
    Approvers m_approvers{m_home};
    std::optional<uid_t> m_operator;
    /// By the socket's path.
    std::map<QString, std::unique_ptr<QLocalServer>> m_listeners;
    std::vector<std::shared_ptr<OperatorSession>> m_sessions;
    QTimer m_idleTimer;
};

} // namespace glovebox
