#pragma once

#include "Command.h"

namespace glovebox {

/// Waits until the sandbox ends, however it does, and writes its downloads into `folder`. Returns why it ended.
Task<Result<QString>> collectAtEnd(std::shared_ptr<RpcClient> engine, Home home, QString sandbox, QString folder);

/// Asks at the terminal about the downloads that sandboxes have left held, or else says how to get them.
Task<> offerHeldDownloads(Home home);

} // namespace glovebox
