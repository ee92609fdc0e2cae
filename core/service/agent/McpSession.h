#pragma once

#include "action/McpProtocol.h"
#include "sandbox/Sandbox.h"

#include <map>

namespace glovebox {

/// How one message arrived, and the way back.
struct McpLink {
    /// Cancelled when the client can no longer get the response.
    CancelToken gone;
    /// Whether that interrupts a call that is being performed.
    bool goneMeansCancelled = true;
    std::function<void(const QJsonObject &)> notify;
};

/// One MCP client's conversation with a sandbox, in either era of the protocol and over any transport.
class McpSession : public std::enable_shared_from_this<McpSession> {
public:
    /// Clients give up on a call after 60 s.
    static constexpr Milliseconds timeout = 45s;

    explicit McpSession(Sandbox *sandbox) : m_sandbox(sandbox) {}

    /// The response to a message or a batch; null where none is due.
    Task<QJsonValue> handle(QJsonValue untrusted, McpLink link);

    /// Cancels what is running, and releases what the client held down.
    void close();

private:
    struct Running {
        CancelToken cancel;
        bool wasAskedToStop = false;
    };

    Task<QJsonValue> handleOne(QJsonObject message, McpLink link);
    Task<QJsonValue> callTool(QJsonValue id, QJsonObject params, McpLink link);
    void stop(const QByteArray &requestKey);

    Sandbox *m_sandbox;
    std::map<QByteArray, std::shared_ptr<Running>> m_running;
    bool m_hasCalledTool = false;
};

} // namespace glovebox
