#include "eval/Shipped.h"

#include "base/Process.h"

#include <QDir>

namespace glovebox {

QString shippedPath(const QString &name)
{
    return QFileInfo(installedProgram("../share/glovebox/" + name)).canonicalFilePath();
}

QStringList shippedScenarioNames()
{
    QStringList names;
    const QDir folder(installedProgram("../share/glovebox/scenarios"));
    for (const QFileInfo &file : folder.entryInfoList({"*.toml"}, QDir::Files, QDir::Name))
        names += file.completeBaseName();
    return names;
}

Result<Scenario> scenarioNamed(const QString &name)
{
    const QStringList shipped = shippedScenarioNames();
    if (shipped.contains(name))
        return Scenario::load(shippedPath("scenarios/" + name + ".toml"));
    if (!QFile::exists(name)) {
        return badInput("There is no scenario or file %1.%2 `glovebox eval --list` names those that ship.",
                        inQuotes(name), didYouMean(name, shipped));
    }
    return Scenario::load(name);
}

} // namespace glovebox
