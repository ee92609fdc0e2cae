#pragma once

#include "rpc/RpcServer.h"
#include "service/agent/McpSession.h"

namespace glovebox {

/// What one call of an operator's connection leaves for a later one.
struct OperatorLink {
    std::shared_ptr<McpSession> mcp;
    QByteArray stagedFiles;
    /// Why the client could not store the downloads; empty if it could.
    Completion<QString> collected;
};

/// An operator's call that the engine has passed on.
struct OperatorRequest : RpcCall {
    std::shared_ptr<Sandbox> sandbox;
    Principal by;
    std::shared_ptr<OperatorLink> link;
    /// Tells the engine of the sandbox's state, which a client may ask for as soon as it has an update.
    std::function<void()> publishState;

    /// Once its desktop takes input.
    Task<Result<>> running() const { return sandbox->waitUntilRunning(cancel); }

    /// Says that an approval holds this call up. Its id is only for a client that cannot be an agent.
    void sayHeld(const Approval &approval, QJsonObject more = {}) const
    {
        publishState();
        more["message"] = formatted("Held by rule \"%1\": it waits for a person.", approval.request.rule);
        update(more);
    }
};

using OperatorMethods = QMap<QString, Task<Result<Message>> (*)(OperatorRequest)>;

// docs/reference/operator-protocol.md describes them.
OperatorMethods approvalMethods();
OperatorMethods checkpointMethods();
OperatorMethods controlMethods();
OperatorMethods networkMethods();
OperatorMethods sandboxMethods();
OperatorMethods transferMethods();
OperatorMethods watchMethods();

} // namespace glovebox
