#pragma once

#include <array>
#include <csignal>

namespace glovebox {

/// `glovebox --keeper VIEW [CONTROL SOCKET COMMAND...]` runs a command confined, and exits as a shell would report it.
/// Whatever the command started ends with it. Without a command, it only tries whether this machine can confine one.
///
/// SOCKET and CONTROL are descriptors. The first is an unbound Unix socket: a byte on CONTROL says that it listens at
/// agentSocketPath. A byte in the other direction is a signal for the command, and the end stands for SIGTERM.
inline constexpr auto keeperCommand = "--keeper";

/// Those that the keeper leaves to the command.
inline constexpr std::array passedSignals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

inline constexpr int exitCannotRun = 126;
inline constexpr int exitBySignal = 128;

/// `arguments` follow keeperCommand. No other thread may be running.
[[noreturn]] void runKeeper(int count, char **arguments);

} // namespace glovebox
