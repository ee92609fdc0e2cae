#pragma once

#include "Command.h"

namespace glovebox {

/// The options of `new`, which other commands share.
std::vector<Option> newSandboxOptions();

/// Those options as the parameters of sandbox.create. Reads the policy's files and checks them.
Result<QJsonObject> newSandboxParams(const Invocation &invocation);

/// Shows progress and the policy's warnings on standard error.
Task<Result<QJsonObject>> createSandbox(std::shared_ptr<RpcClient> engine, QJsonObject params);

/// Carries out --output, if it was given.
Task<Result<>> arrangeOutput(std::shared_ptr<RpcClient> engine, Invocation invocation, QString sandbox);

} // namespace glovebox
