#pragma once

#include "base/Home.h"
#include "base/Result.h"

#include <chrono>
#include <optional>

#include <QDateTime>

namespace glovebox {

/// engine.toml: how this installation starts its VMs.
struct EngineSettings {
    bool startsFromMemory = true;
    /// Of each kind of VM that was asked for lately.
    int spares = 1;
    /// The most that the memory limits of the running sandboxes may add up to.
    std::optional<qint64> memoryBudget;
    /// An older image is offered for rebuilding.
    std::chrono::milliseconds staleAfter = std::chrono::days(30);

    static Result<EngineSettings> load(const Home &home);
    /// Whether an image with packages of that date is worth building again.
    static bool isStale(const Home &home, const QDateTime &packagesAt);
};

} // namespace glovebox
