#pragma once

#include "base/Result.h"

#include <chrono>

namespace glovebox {

inline constexpr qint64 KiB = 1024;
inline constexpr qint64 MiB = 1024 * KiB;
inline constexpr qint64 GiB = 1024 * MiB;

/// Bytes from "64KiB", "1.5 GiB", "2G" (binary) or "500 MB" (decimal).
Result<qint64> parseSize(const QString &text);

/// From "90s", "10 min", "1h30m", "250ms" or "2 days".
Result<std::chrono::milliseconds> parseDuration(const QString &text);

QString describeSize(qint64 bytes);
QString describeDuration(std::chrono::milliseconds duration);

} // namespace glovebox
