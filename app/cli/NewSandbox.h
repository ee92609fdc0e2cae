#pragma once

#include "Command.h"

namespace glovebox {

/// The options of `new`, which other commands share.
std::vector<Option> newSandboxOptions();

/// Those options as the parameters of sandbox.create. Reads the policy's files and checks them.
Result<QJsonObject> newSandboxParams(const Invocation &invocation);

/// Shows progress and the policy's warnings on standard error.
Task<Result<QJsonObject>> createSandbox(std::shared_ptr<RpcClient> engine, QJsonObject params);

/// The same, and carries out --output if that was given.
Task<Result<QJsonObject>> createSandbox(std::shared_ptr<RpcClient> engine, QJsonObject params, Invocation invocation);

} // namespace glovebox
