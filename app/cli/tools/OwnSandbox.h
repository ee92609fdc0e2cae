#pragma once

#include "Command.h"

namespace glovebox {

/// Ends a sandbox that a command made for itself: asks about its downloads, and tells what it changed.
Task<> removeOwnSandbox(std::shared_ptr<RpcClient> engine, Invocation invocation, QString id);

} // namespace glovebox
