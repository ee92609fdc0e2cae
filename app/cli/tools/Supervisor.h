#pragma once

#include "base/Home.h"
#include "base/Result.h"

#include <functional>

namespace glovebox {

/// Runs `engine` in a child process, and returns its exit status once nothing that it started is left.
///
/// QEMU detaches from whoever starts it, and would outlive an engine that crashed. As their subreaper, this process
/// inherits such orphans, and ends them. If it dies first, the engine gets SIGTERM. Call it before any thread starts.
Result<int> supervise(const Home &home, const std::function<int()> &engine, const std::function<void()> &afterFork);

} // namespace glovebox
