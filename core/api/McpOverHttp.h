#pragma once

#include "api/Http.h"
#include "api/McpSession.h"

namespace glovebox {

/// MCP's streamable HTTP transport: sessions for the older protocol versions, and single requests for the modern one.
class McpOverHttp {
public:
    Task<AgentResponse> answer(std::shared_ptr<Sandbox> sandbox, AgentExchange exchange);

    void forgetEndedSandboxes();

private:
    struct Entry {
        std::shared_ptr<Sandbox> sandbox;
        QByteArray id;
        std::shared_ptr<McpSession> session;
    };

    std::shared_ptr<McpSession> find(const std::shared_ptr<Sandbox> &sandbox, const QByteArray &id) const;
    std::shared_ptr<McpSession> open(const std::shared_ptr<Sandbox> &sandbox, const QByteArray &id);

    std::vector<Entry> m_sessions;
};

} // namespace glovebox
