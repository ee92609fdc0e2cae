#pragma once

#include "sandbox/Sandbox.h"

#include <map>

namespace glovebox {

namespace mcp {

inline constexpr auto modernVersion = "2026-07-28";
inline constexpr auto versionKey = "io.modelcontextprotocol/protocolVersion";

enum ErrorCode {
    ParseError = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    HeaderMismatch = -32020,
    UnsupportedVersion = -32022,
};

/// Newest first.
QStringList versions();
QJsonObject errorResponse(const QJsonValue &id, ErrorCode code, const QString &message, const QJsonObject &data = {});
QJsonObject unsupportedVersion(const QJsonValue &id, const QString &requested);

} // namespace mcp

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
    static constexpr Milliseconds patience = 45s;

    explicit McpSession(std::shared_ptr<Sandbox> sandbox) : m_sandbox(std::move(sandbox)) {}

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

    std::shared_ptr<Sandbox> m_sandbox;
    std::map<QByteArray, std::shared_ptr<Running>> m_running;
    bool m_hasCalledTool = false;
};

} // namespace glovebox
