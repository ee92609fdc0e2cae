#pragma once

namespace glovebox {

/// The program's first argument when it is to be a packet stack. main() then calls runPacketStack() and nothing else.
inline constexpr auto packetStackCommand = "packet-stack";

/// The stack's standard input carries the guest's frames, and its standard output these reports to the engine:
/// one of these letters, then "host:port". A Connection comes with a descriptor.
enum class StackReport : char { Connection = 'c', DroppedUdp = 'u', DroppedPing = 'p' };

/// Ends the guest's TCP connections in libslirp and hands each to the engine. It decides nothing and dials nothing.
[[noreturn]] void runPacketStack();

} // namespace glovebox
