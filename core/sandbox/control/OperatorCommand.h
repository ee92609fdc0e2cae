#pragma once

#include "sandbox/SandboxContext.h"

namespace glovebox {

/// A command that the operator runs in the guest. It is logged, and passes no intent gate and waits for no agent.
struct OperatorCommand {
    QStringList argv;
    bool asRoot = false;
    bool withInput = false;
    CancelToken cancel;
    /// Gets the helper's number for the process, to which input can then be written.
    std::function<void(qint64 process)> onStarted;
    /// The next output is fetched once this task ends.
    std::function<Task<>(QString stream, QByteArray untrusted)> onOutput;
};

/// Returns the exit status.
Task<Result<int>> runOperatorCommand(std::shared_ptr<SandboxContext> context, OperatorCommand command);

} // namespace glovebox
