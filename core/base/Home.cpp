#include "base/Home.h"

#include "base/ServiceLayout.h"

#include <QDir>

#include <unistd.h>

namespace glovebox {

namespace {

QString xdgFolder(const char *variable, const QString &fallback)
{
    const QString folder = qEnvironmentVariable(variable);
    return (QDir::isAbsolutePath(folder) ? folder : QDir::homePath() + '/' + fallback) + "/glovebox";
}

} // namespace

Home Home::fromEnvironment()
{
    if (const QString folder = qEnvironmentVariable("GLOVEBOX_HOME"); !folder.isEmpty())
        return under(folder);
    if (geteuid() == 0)
        return under(serviceAccountFolder);
    const bool usesService = operatorOfService() == geteuid();
    // Not XDG_RUNTIME_DIR: MCP clients and cron drop that variable, and logging out removes the folder.
    return {.config = xdgFolder("XDG_CONFIG_HOME", ".config"),
            .data = usesService ? operatorFolder : xdgFolder("XDG_DATA_HOME", ".local/share"),
            .cache = xdgFolder("XDG_CACHE_HOME", ".cache"),
            .runtime = usesService ? operatorRuntimeFolder : xdgFolder("XDG_STATE_HOME", ".local/state")};
}

Home Home::under(const QString &folder)
{
    const QString root = QDir::cleanPath(QDir(folder).absolutePath());
    return {.config = root, .data = root, .cache = root, .runtime = root + "/run"};
}

} // namespace glovebox
