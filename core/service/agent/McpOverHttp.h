#pragma once

#include "http/AgentExchange.h"
#include "service/agent/McpSession.h"

namespace glovebox {

/// MCP's streamable HTTP transport: sessions for the older protocol versions, and single requests for the modern one.
class McpOverHttp {
public:
    explicit McpOverHttp(Sandbox *sandbox) : m_sandbox(sandbox) {}

    Task<AgentMessage> answer(AgentExchange exchange);

private:
    using Entry = std::pair<QByteArray, std::shared_ptr<McpSession>>;

    std::shared_ptr<McpSession> open(const QByteArray &id);

    Sandbox *m_sandbox;
    /// By their ids, the oldest first.
    std::vector<Entry> m_sessions;
};

} // namespace glovebox
