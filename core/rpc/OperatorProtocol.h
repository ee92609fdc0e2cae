#pragma once

#include "base/Units.h"

namespace glovebox {

/// Raised when a client and an engine of different releases could misunderstand each other.
inline constexpr int operatorProtocolVersion = 1;
inline constexpr qint64 largestOperatorMessage = 64 * MiB;
/// Between the engine and a sandbox's process, with room for what the engine adds.
inline constexpr qint64 largestRelayedMessage = largestOperatorMessage + MiB;
/// Files cross the socket in parts of this size.
inline constexpr qsizetype largestFilePart = 4 * MiB;
/// Exists only for a command that `glovebox run` confines, in place of the operator socket.
inline constexpr auto agentSocketPath = "/dev/glovebox.sock";

} // namespace glovebox
