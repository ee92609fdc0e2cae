#include "vm/EngineSettings.h"

#include "base/Files.h"
#include "base/Units.h"
#include "config/TomlValue.h"

#include <QFileInfo>

namespace glovebox {

Result<EngineSettings> EngineSettings::load(const Home &home)
{
    constexpr int maxSpares = 64;
    const QString file = home.config + "/engine.toml";
    EngineSettings settings;
    if (!QFileInfo::exists(file))
        return settings;
    GB_LET(const QByteArray content, readFile(file, MiB));
    GB_LET(const TomlValue root, TomlValue::parse(content, file));
    GB_TRY(root.expectTable({"start_from_memory", "spares", "memory_budget", "stale_after"}));
    if (const TomlValue value = root["start_from_memory"]; value.isPresent()) {
        GB_LET(settings.startsFromMemory, value.toBoolean());
    }
    if (const TomlValue value = root["spares"]; value.isPresent()) {
        GB_LET(const qint64 spares, value.toInteger(0, maxSpares));
        settings.spares = static_cast<int>(spares);
    }
    if (const TomlValue value = root["memory_budget"]; value.isPresent()) {
        GB_LET(settings.memoryBudget, value.toSize());
    }
    if (const TomlValue value = root["stale_after"]; value.isPresent()) {
        GB_LET(settings.staleAfter, value.toDuration());
    }
    return settings;
}

bool EngineSettings::isStale(const Home &home, const QDateTime &packagesAt)
{
    const std::chrono::milliseconds age(packagesAt.msecsTo(QDateTime::currentDateTime()));
    return age > load(home).value_or(EngineSettings()).staleAfter;
}

} // namespace glovebox
