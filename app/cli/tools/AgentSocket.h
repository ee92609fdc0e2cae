#pragma once

#include "Command.h"

#include <QLocalServer>

namespace glovebox {

/// What a confined command gets in place of the operator socket. It passes on an agent's requests for one sandbox,
/// which is all that `glovebox act` and `glovebox mcp --sandbox` need, and refuses the rest.
class AgentSocket : public QObject {
public:
    AgentSocket(Invocation invocation, QString sandbox);

    /// Takes over a socket that listens.
    void serve(int listener);

private:
    Invocation m_invocation;
    QString m_sandbox;
    QLocalServer m_server;
};

} // namespace glovebox
