#pragma once

#include "base/Async.h"
#include "policy/Host.h"

namespace glovebox {

/// The program's standard output. It, and all that it started, has ended when this returns.
Task<Result<QByteArray>> runReviewer(QStringList command, QByteArray question, Milliseconds timeLimit,
                                     CancelToken cancel);

/// The body of the reply. No proxy is used, no name is resolved, and no redirect is followed.
Task<Result<QByteArray>> postToReviewer(Endpoint loopback, QByteArray target, QByteArray question,
                                        Milliseconds timeLimit, CancelToken cancel);

} // namespace glovebox
