#pragma once

#include "service/agent/McpOverHttp.h"
#include "service/cdp/CdpRoutes.h"

namespace glovebox {

/// All that an agent can reach over HTTP once the engine has checked its token. resources/api/openapi.json describes
/// the routes.
class AgentRoutes {
public:
    explicit AgentRoutes(Sandbox *sandbox) : m_sandbox(sandbox), m_mcp(sandbox), m_cdp(sandbox) {}

    Task<AgentMessage> answer(AgentExchange exchange);

private:
    Sandbox *m_sandbox;
    McpOverHttp m_mcp;
    CdpRoutes m_cdp;
};

} // namespace glovebox
