#pragma once

#include <QString>

#include <chrono>
#include <functional>

namespace glovebox {

/// Time since boot, sleep included. Deadlines use it: it neither jumps with the date nor stops with the machine.
std::chrono::milliseconds uptime();

/// Where an object gets uptime() from.
using Clock = std::function<std::chrono::milliseconds()>;

/// The date in UTC, as in 2026-01-31T09:30:00.250Z.
QString timestampNow();

} // namespace glovebox
