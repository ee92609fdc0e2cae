#include "image/Recipe.h"

#include "base/Ids.h"
#include "base/Json.h"

#include <QCryptographicHash>
#include <QFile>

namespace glovebox {

namespace {

/// Any other value has every image built again. Change it when build-disk comes to make different disks.
constexpr auto diskFormat = "8f60ed665154cc1d09098f761a6a6f5f07ecb8a8bf1d76f55eea6d6284d51681";

QString hashOf(const QJsonArray &parts)
{
    return sha256(toJson(parts)).toHex();
}

QString hashOfBytes(const QByteArray &bytes)
{
    return sha256(bytes).toHex();
}

Result<QString> hashOfContent(const TemplateFile &file)
{
    if (file.repaired)
        return hashOfBytes(*file.repaired);
    if (file.kind == TemplateFile::Kind::Folder || file.kind == TemplateFile::Kind::Link)
        return file.source;
    QFile source(file.source);
    QCryptographicHash hash(QCryptographicHash::Sha256);
    if (!source.open(QIODevice::ReadOnly) || !hash.addData(&source))
        return failure("Cannot read %1: %2.", visibleText(file.source), source.errorString());
    return hash.result().toHex();
}

Result<std::vector<Template>> loadAncestry(const Home &home, const QString &name)
{
    std::vector<Template> templates;
    QStringList names;
    for (QString next = name; !next.isEmpty(); next = templates.front().extends) {
        if (names.contains(next))
            return badInput("Templates extend one another in a circle: %1, %2.", names.join(", "), next);
        auto loaded = loadTemplate(home, next);
        if (!loaded && !names.isEmpty())
            return badInput("The template %1 extends %2. %3", names.last(), inQuotes(next), loaded.error().message);
        if (!loaded)
            return Failure(loaded.error());
        names << next;
        templates.insert(templates.begin(), std::move(*loaded));
    }
    return templates;
}

/// The last template that makes a choice has its way.
QMap<QString, QString> choicesOf(const std::vector<Template> &templates)
{
    qint64 debian = 12;
    bool root = false;
    QString keyboard;
    QString language;
    QString timezone;
    for (const Template &each : templates) {
        debian = each.system.debian.value_or(debian);
        root = each.system.root.value_or(root);
        keyboard = each.system.keyboard.value_or(keyboard);
        language = each.system.language.value_or(language);
        timezone = each.system.timezone.value_or(timezone);
    }
    return {{"debian", QString::number(debian)},
            {"root", root ? "true" : ""},
            {"keyboard", keyboard == "us" ? "" : keyboard},
            {"language", language},
            {"timezone", timezone}};
}

/// An entry of a "newc" archive: thirteen hexadecimal fields, the name and the content, each padded to four bytes.
void appendToArchive(QByteArray &archive, const QByteArray &name, int mode, const QByteArray &content)
{
    const auto pad = [&archive] { archive.append(-archive.size() & 3, '\0'); };
    archive += "070701";
    for (const qint64 field :
         std::initializer_list<qint64>{0, mode, 0, 0, 1, 0, content.size(), 0, 0, 0, 0, name.size() + 1, 0})
        archive += QByteArray::number(field, 16).rightJustified(8, '0');
    archive += name + '\0';
    pad();
    archive += content;
    pad();
}

} // namespace

void Recipe::seal()
{
    static const QString helperHash = hashOfBytes(builtInFile("glovebox-helper"));
    hash = hashOf({diskHash, hashOfBytes(session), helperHash});
}

Result<Recipe> loadRecipe(const Home &home, const QString &name)
{
    Recipe recipe{.name = name};
    GB_LET(recipe.templates, loadAncestry(home, name));

    recipe.choices = choicesOf(recipe.templates);
    const QString language = recipe.choices["language"];
    // The language decides which translations each package may unpack.
    QString layerHash = hashOf({diskFormat, recipe.choices["debian"], language});
    QJsonArray contents = QJsonArray::fromStringList(recipe.choices.values());
    QStringList start;
    QStringList services;
    QJsonObject environment;
    if (!language.isEmpty())
        environment["LANG"] = language + ".UTF-8";
    for (const Template &each : recipe.templates) {
        if (!each.packages.isEmpty()) {
            layerHash = hashOf({layerHash, each.builtIn, each.packages.join(' ')});
            recipe.layers.push_back({each.name, each.packages, each.builtIn, layerHash});
        }
        for (const TemplateFile &file : each.files) {
            GB_LET(const QString content, hashOfContent(file));
            contents << QJsonArray{file.path, static_cast<int>(file.kind), content};
        }
        if (!each.setupScript.isEmpty())
            contents << hashOfBytes(each.setupScript);
        start += each.start;
        services += each.services;
        // A user's program may need the network as it starts, or make a key that no two sandboxes should share.
        const bool runsOwnPrograms = !each.builtIn && !(each.start.isEmpty() && each.services.isEmpty());
        recipe.startsFromMemory = each.startsFromMemory.value_or(recipe.startsFromMemory && !runsOwnPrograms);
        for (const auto &[variable, value] : each.environment.asKeyValueRange())
            environment[variable] = value;
    }
    recipe.diskHash = hashOf({layerHash, contents});
    recipe.session = toJson(QJsonObject{{"start", QJsonArray::fromStringList(start)},
                                        {"services", QJsonArray::fromStringList(services)},
                                        {"keyboard", recipe.choices["keyboard"]},
                                        {"environment", environment}});
    recipe.seal();
    return recipe;
}

QByteArray makeInitrd(const Recipe &recipe, const QByteArray &modules)
{
    QByteArray archive;
    appendToArchive(archive, "init", 0100755, builtInFile("glovebox-helper"));
    appendToArchive(archive, "modules", 0100644, modules);
    appendToArchive(archive, "session.json", 0100644, recipe.session);
    appendToArchive(archive, "TRAILER!!!", 0, {});
    return archive;
}

} // namespace glovebox
