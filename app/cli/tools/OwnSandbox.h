#pragma once

#include "Command.h"

namespace glovebox {

struct TakenSandbox {
    std::shared_ptr<RpcClient> engine;
    /// At least `id` and `task`.
    QJsonObject json;
};

/// --sandbox, for a command that otherwise makes its own.
Option givenSandboxOption();
/// For sandbox.create, or empty with --sandbox.
Result<QJsonObject> ownSandboxParams(const Invocation &invocation);
/// The sandbox that those parameters stand for.
Task<Result<TakenSandbox>> takeSandbox(Invocation invocation, QJsonObject params);

/// Ends a sandbox that a command made for itself: asks about its downloads, and tells what it changed.
Task<> removeOwnSandbox(std::shared_ptr<RpcClient> engine, Invocation invocation, QString id);

} // namespace glovebox
