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
    Sandbox *sandbox = nullptr;
    Principal by;
    std::shared_ptr<OperatorLink> link;
    /// Tells the engine of the sandbox's state, which a client may ask for as soon as it has an update.
    std::function<void()> publishState;

    /// Once its desktop takes input.
    Task<Result<>> running() const { return sandbox->waitUntilRunning(cancel); }
    /// Checks `isThere` after each change of the sandbox. False if the sandbox or the request ends first.
    Task<bool> waitFor(std::function<bool()> isThere) const
    {
        const Notifier changed;
        const QObject subscription;
        QObject::connect(sandbox, &Sandbox::changed, &subscription, [changed] { changed.notify(); });
        co_await changed.waitUntil([&] { return isThere() || sandbox->state() == Sandbox::State::Ended; }, noTimeout,
                                   cancel);
        co_return isThere();
    }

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
OperatorMethods pageMethods();
OperatorMethods sandboxMethods();
OperatorMethods transferMethods();
OperatorMethods watchMethods();

} // namespace glovebox
