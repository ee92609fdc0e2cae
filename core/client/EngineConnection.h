#pragma once

#include "base/Home.h"
#include "client/SshHost.h"
#include "rpc/RpcClient.h"

namespace glovebox {

enum class IfStopped { Start, Fail };

/// A greeted connection to the engine's operator socket. `client` names the program in the log.
/// With IfStopped::Fail, NotFound means that no engine runs.
Task<Result<std::shared_ptr<RpcClient>>> connectToEngine(Home home, QString client, IfStopped ifStopped);

/// The same, to the engine of another machine. A link that fails is never NotFound.
Task<Result<std::shared_ptr<RpcClient>>> connectToHost(SshHost host, QString client, IfStopped ifStopped);

/// The operator socket, with nothing said on it yet.
Task<Result<std::unique_ptr<QLocalSocket>>> openOperatorSocket(Home home, IfStopped ifStopped);

} // namespace glovebox
