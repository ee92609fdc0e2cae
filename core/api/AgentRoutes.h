#pragma once

#include "api/HttpServer.h"
#include "api/McpOverHttp.h"
#include "sandbox/SandboxManager.h"

namespace glovebox {

/// All that an agent can reach over HTTP: its own sandbox, and nothing of the operator's.
/// resources/api/openapi.json describes the routes.
class AgentRoutes : public QObject {
public:
    explicit AgentRoutes(SandboxManager *sandboxes);

    Result<> listen(const QHostAddress &address, quint16 port);

    /// {"url", "mcp_url", "token"}. Starts to listen on a free loopback port if need be.
    Result<QJsonObject> endpointOf(const Sandbox &sandbox);

private:
    std::optional<AgentResponse> screen(const AgentRequest &request) const;
    tl::expected<std::shared_ptr<Sandbox>, AgentResponse> authorise(const AgentRequest &request) const;
    Task<AgentResponse> answer(AgentExchange exchange);

    SandboxManager *m_sandboxes;
    bool m_loopbackOnly = true;
    McpOverHttp m_mcp;
    HttpServer m_server;
};

} // namespace glovebox
