#pragma once

#include "base/Result.h"

namespace glovebox {

/// Gives this process new mount and IPC namespaces, and its next child a new process namespace, as the same account.
Result<> enterNamespaces();

/// Leaves this process the means to look into its descendants. They get no capability, except root's over files.
Result<> dropCapabilities();

/// For this thread and what it starts. Returns the descriptor on which each of their connect() calls waits.
Result<int> filterSystemCalls();

} // namespace glovebox
