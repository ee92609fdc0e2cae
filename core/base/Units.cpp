#include "base/Units.h"

#include <QHash>
#include <QRegularExpression>

#include <cmath>
#include <optional>

namespace glovebox {

namespace {

/// Adds up one or more "number unit" pairs.
std::optional<qint64> sumQuantities(const QString &text, const QHash<QString, qint64> &units)
{
    constexpr double largestQuantity = 1e15;
    static const QRegularExpression pair(R"(\G\s*([0-9]{1,15}(?:\.[0-9]{1,9})?)\s*([a-z]+))");
    const QString plain = text.simplified().toLower();
    double total = 0;
    qsizetype end = 0;
    for (const QRegularExpressionMatch &match : pair.globalMatch(plain)) {
        if (!units.contains(match.captured(2)))
            return std::nullopt;
        total += match.captured(1).toDouble() * static_cast<double>(units.value(match.captured(2)));
        end = match.capturedEnd();
    }
    if (end == 0 || end != plain.size() || total > largestQuantity)
        return std::nullopt;
    return std::llround(total);
}

} // namespace

Result<qint64> parseSize(const QString &text)
{
    static const QHash<QString, qint64> units{
        {"b", 1},   {"byte", 1},  {"bytes", 1},      {"k", KiB}, {"kib", KiB}, {"kb", 1000},
        {"m", MiB}, {"mib", MiB}, {"mb", 1'000'000}, {"g", GiB}, {"gib", GiB}, {"gb", 1'000'000'000},
    };
    if (const auto bytes = sumQuantities(text, units))
        return *bytes;
    return badInput("%1 is not a size. Write a number and a unit, such as \"64KiB\" or \"1.5GiB\".", inQuotes(text));
}

Result<std::chrono::milliseconds> parseDuration(const QString &text)
{
    constexpr qint64 second = 1000;
    constexpr qint64 minute = 60 * second;
    constexpr qint64 hour = 60 * minute;
    constexpr qint64 day = 24 * hour;
    static const QHash<QString, qint64> units{
        {"ms", 1},     {"s", second},   {"sec", second},  {"secs", second},   {"second", second},  {"seconds", second},
        {"m", minute}, {"min", minute}, {"mins", minute}, {"minute", minute}, {"minutes", minute}, {"h", hour},
        {"hr", hour},  {"hour", hour},  {"hours", hour},  {"d", day},         {"day", day},        {"days", day},
    };
    if (const auto milliseconds = sumQuantities(text, units))
        return std::chrono::milliseconds(*milliseconds);
    return badInput("%1 is not a length of time. Write a number and a unit, such as \"90s\", \"10m\" or \"1.5h\".",
                    inQuotes(text));
}

QString describeSize(qint64 bytes)
{
    for (const auto &[unit, name] : {std::pair{GiB, "GiB"}, std::pair{MiB, "MiB"}, std::pair{KiB, "KiB"}}) {
        if (bytes >= unit)
            return formatted("%1 %2", std::round(10.0 * static_cast<double>(bytes) / unit) / 10, name);
    }
    return formatted("%1 B", bytes);
}

QString describeDuration(std::chrono::milliseconds duration)
{
    const qint64 seconds = duration.count() / 1000;
    const auto twoUnits = [](qint64 count, const char *large, const char *small) {
        return count % 60 == 0 ? formatted("%1 %2", count / 60, large)
                               : formatted("%1 %2 %3 %4", count / 60, large, count % 60, small);
    };
    if (seconds >= 3600)
        return twoUnits(seconds / 60, "h", "min");
    if (seconds >= 60)
        return twoUnits(seconds, "min", "s");
    return seconds > 0 ? formatted("%1 s", seconds) : formatted("%1 ms", duration.count());
}

} // namespace glovebox
