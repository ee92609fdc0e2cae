#pragma once

#include "Surroundings.h"
#include "base/Async.h"
#include "base/Result.h"
#include "client/RemoteSession.h"

namespace glovebox {

// A sandbox's session is a file on the machine that runs it. For another machine's, these fetch a copy.

/// Its path is `localName` if the sandbox is on this machine.
Task<Result<SessionCopy>> sessionOfSandbox(QString id, QString localName);
/// Opens a replay window. A copy holds what had happened when it was fetched. `origin` is as for showOrigin().
Task<Result<>> replaySandbox(Installation installation, QString id, qint64 origin = 0);

/// The output of `glovebox log --json`.
Task<Result<QByteArray>> logOfSandbox(QString program, QString id);

} // namespace glovebox
