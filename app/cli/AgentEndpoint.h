#pragma once

#include "Command.h"

namespace glovebox {

/// Where an agent on this machine reaches its sandbox.
struct AgentEndpoint {
    /// `url`, `mcp_url`, `cdp_url` and `token`.
    QJsonObject json;
    /// With --host, the addresses are on this machine's loopback, and work for as long as this lives.
    std::shared_ptr<QObject> tunnel;
};

Task<Result<AgentEndpoint>> openAgentEndpoint(std::shared_ptr<RpcClient> engine, Invocation invocation, QString id);

} // namespace glovebox
