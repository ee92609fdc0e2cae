#pragma once

namespace glovebox {

/// The program's first argument when it is to be a packet stack. main() then calls runPacketStack() and nothing else.
inline constexpr auto packetStackCommand = "packet-stack";

/// The variable that names a descriptor with the names that the guest knows already: percent-encoded, one a line.
inline constexpr auto knownNamesVariable = "GLOVEBOX_KNOWN_NAMES";

/// The stack's standard input carries the guest's frames, and its standard output these reports to the gateway:
/// one of these letters, then "host:port". A Connection comes with a descriptor. Name is followed by a name alone,
/// which the guest is about to be given an address for.
enum class StackReport : char { Connection = 'c', DroppedUdp = 'u', DroppedPing = 'p', Name = 'n' };

/// The stack's exit status when the guest has made it take too much memory.
inline constexpr int stackFlooded = 2;

/// Ends the guest's TCP connections in libslirp and hands each to the gateway. It decides nothing and dials nothing.
[[noreturn]] void runPacketStack();

} // namespace glovebox
