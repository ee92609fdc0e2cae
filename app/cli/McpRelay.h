#pragma once

#include "rpc/RpcClient.h"

namespace glovebox {

/// Carries MCP between standard input and output and the engine, until either ends.
Task<Result<>> relayMcp(std::shared_ptr<RpcClient> engine, QString sandbox);

} // namespace glovebox
