#pragma once

#include "http/AgentExchange.h"

namespace glovebox {

class Sandbox;

/// What lies at and below GLOVEBOX_CDP_URL. It outlives its tasks.
class CdpRoutes {
public:
    explicit CdpRoutes(Sandbox *sandbox) : m_sandbox(sandbox) {}

    Task<AgentMessage> answer(AgentExchange exchange);

private:
    Sandbox *m_sandbox;
    int m_connections = 0;
};

} // namespace glovebox
