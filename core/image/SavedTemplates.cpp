#include "image/SavedTemplates.h"

#include "base/DiskFiles.h"
#include "base/Files.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "base/Units.h"
#include "image/ImportedDisk.h"

#include <QDir>

namespace glovebox {

QStringList SavedTemplates::names() const
{
    QStringList names;
    for (const QFileInfo &file : QDir(m_folder).entryInfoList({"*.json"}, QDir::Files, QDir::Name)) {
        if (isPlainName(file.completeBaseName()))
            names += file.completeBaseName();
    }
    return names;
}

Result<Recipe> SavedTemplates::recipeOf(const QString &name) const
{
    const auto json = readFile(fileOf(name), MiB).and_then(parseJsonObject);
    if (!json)
        return within(formatted("The saved template %1 is damaged", name), json.error());
    Recipe recipe{.name = name,
                  .diskHash = json->value("disk").toString(),
                  .session = json->value("session").toString().toUtf8(),
                  .startsFromMemory = json->value("startsFromMemory").toBool(),
                  .savedFrom = visibleText(json->value("from").toString("unknown"))};
    recipe.seal();
    return recipe;
}

TemplateInfo SavedTemplates::describe(const QString &name) const
{
    TemplateInfo info{.name = name};
    const auto recipe = recipeOf(name);
    m_shelf.describe(info, nullptr);
    info.current = info.built;
    info.savedFrom = recipe ? recipe->savedFrom : "unknown";
    info.description = formatted("Saved from sandbox %1; holds its credentials", info.savedFrom);
    if (const auto hardware = hardwareOf(name); hardware && info.savedFrom == importedOrigin)
        info.description = "Imported disk: " + hardware->describe();
    if (!recipe || !info.built)
        info.problem = recipe ? "Its disk is missing or damaged." : recipe.error().message;
    return info;
}

std::optional<Hardware> SavedTemplates::hardwareOf(const QString &name) const
{
    const auto recipe = recipeOf(name);
    return recipe ? hardwareIn(recipe->session) : std::nullopt;
}

Result<std::shared_ptr<const Image>> SavedTemplates::open(const QString &name) const
{
    GB_LET(const Recipe recipe, recipeOf(name));
    if (auto image = m_shelf.open(recipe))
        return image;
    const QString parts = m_shelf.findDisk(recipe);
    if (parts.isEmpty())
        return failure("The disk of the saved template %1 is missing or damaged. `glovebox template rm %1` clears it.",
                       name);
    GB_TRY(m_shelf.prepare());
    GB_LET(auto image, m_shelf.add(recipe, parts));
    m_shelf.sweep(name);
    return image;
}

Result<> SavedTemplates::add(Recipe recipe, const QString &parts) const
{
    if (names().contains(recipe.name))
        return badInput("There is a template named %1 already.", recipe.name);
    recipe.diskHash = randomId(32);
    recipe.seal();
    GB_TRY(makePrivateFolder(m_folder));
    GB_TRY(m_shelf.prepare());
    GB_LET(auto image, m_shelf.add(recipe, parts));
    m_shelf.sweep(recipe.name);
    GB_TRY(flushFile(image->disk));
    return writeFile(fileOf(recipe.name), toJson(QJsonObject{{"disk", recipe.diskHash},
                                                             {"session", QString(recipe.session)},
                                                             {"startsFromMemory", recipe.startsFromMemory},
                                                             {"from", recipe.savedFrom}}));
}

Result<> SavedTemplates::remove(const QString &name) const
{
    GB_TRY(m_shelf.remove(name));
    return QFile::remove(fileOf(name)) ? Result<>()
                                       : systemFailure(formatted("Cannot delete %1", visibleText(fileOf(name))));
}

} // namespace glovebox
