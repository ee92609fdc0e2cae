#include "image/Template.h"

#include "base/Files.h"
#include "base/Ids.h"
#include "base/Units.h"
#include "config/TomlValue.h"
#include "image/SavedTemplates.h"

#include <QDir>
#include <QRegularExpression>

#include <filesystem>
#include <limits>
#include <mutex>

// Outside any namespace, as Qt requires. It makes the linker keep the resources.
static QString builtInFolder()
{
    static std::once_flag registered;
    std::call_once(registered, [] { Q_INIT_RESOURCE(templates); });
    return ":/vm-templates";
}

namespace glovebox {

namespace {

constexpr auto baseTemplateName = "minimal";
const QStringList templateKeys{"description",       "extends",       "packages",   "start",
                               "start_from_memory", "setup_network", "environment"};
/// These are not refused below [environment], where a stored template may have a variable of the same name.
const QStringList systemKeys{"debian", "keyboard", "language", "timezone", "root", "services"};

QStringList subfolderNames(const QString &folder)
{
    return QDir(folder).entryList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Name);
}

Result<QStringList> readPackages(const TomlValue &list)
{
    // To apt, a final "-" means removal.
    static const QRegularExpression packageName(R"(\A[a-z0-9][a-z0-9+.-]*[a-z0-9+]\z)");
    QStringList packages;
    for (const TomlValue &item : list.oneOrMany()) {
        GB_LET(const QString name, item.toText());
        if (!packageName.match(name).hasMatch())
            return item.error(formatted("%1 is not the name of a Debian package.", inQuotes(name)));
        packages << name;
    }
    packages.sort();
    packages.removeDuplicates();
    return packages;
}

/// A number with a fraction needs its quotes, since TOML would turn 3.10 into 3.1.
Result<QString> readVariable(const TomlValue &value)
{
    using Whole = std::numeric_limits<qint64>;
    if (const auto number = value.toInteger(Whole::min(), Whole::max()))
        return QString::number(*number);
    if (const auto flag = value.toBoolean())
        return *flag ? "true" : "false";
    return value.toText();
}

Result<QMap<QString, QString>> readEnvironment(const TomlValue &table)
{
    static const QRegularExpression variableName(R"(\A[A-Za-z_][A-Za-z0-9_]*\z)");
    if (table.isPresent() && !table.isTable())
        return table.error("expected a table of NAME = \"value\".");
    QMap<QString, QString> environment;
    for (const TomlValue &item : table.children()) {
        if (!variableName.match(item.key()).hasMatch())
            return item.error("a variable's name has only letters, digits and \"_\", and starts with no digit.");
        if (templateKeys.contains(item.key()))
            return item.error("below [environment] this would be a variable. Move it above that line.");
        GB_LET(environment[item.key()], readVariable(item));
    }
    return environment;
}

/// The build puts these into paths and commands, so the patterns are strict.
Result<std::optional<QString>> readName(const TomlValue &value, const QString &pattern, const QString &expected)
{
    if (!value.isPresent())
        return std::nullopt;
    GB_LET(QString name, value.toText());
    if (!QRegularExpression(QRegularExpression::anchoredPattern(pattern)).match(name).hasMatch())
        return value.error(formatted("%1 is not %2.", inQuotes(name), expected));
    return name;
}

Result<SystemChoices> readSystemChoices(const TomlValue &root)
{
    SystemChoices system;
    if (root["debian"].isPresent()) {
        GB_LET(system.debian, root["debian"].toInteger(12, 13));
    }
    if (root["root"].isPresent()) {
        GB_LET(system.root, root["root"].toBoolean());
    }
    GB_LET(system.keyboard, readName(root["keyboard"], R"re([a-z]{2,16}(\([A-Za-z0-9_-]{1,40}\))?)re",
                                     R"re(a keyboard layout such as "de" or "ch(fr)")re"));
    GB_LET(system.language, readName(root["language"], "[a-z]{2,3}_[A-Z]{2}", R"(a language such as "de_DE")"));
    GB_LET(system.timezone, readName(root["timezone"], "[A-Z][A-Za-z0-9_+-]{0,30}(/[A-Z][A-Za-z0-9_+-]{0,30}){0,2}",
                                     R"(a time zone such as "Europe/Berlin")"));
    return system;
}

Result<QStringList> readCommands(const TomlValue &list)
{
    QStringList commands;
    for (const TomlValue &item : list.oneOrMany()) {
        GB_LET(commands.emplace_back(), item.toText());
    }
    return commands;
}

Result<> readDescription(const QString &path, Template &into)
{
    GB_LET(const QByteArray content, readFile(path, MiB));
    GB_LET(const TomlValue root, TomlValue::parse(content, path));
    GB_TRY(root.expectTable(templateKeys + systemKeys));
    if (root["description"].isPresent()) {
        GB_LET(into.description, root["description"].toText());
    }
    if (into.name != baseTemplateName)
        into.extends = baseTemplateName;
    if (root["extends"].isPresent()) {
        GB_LET(into.extends, root["extends"].toText());
        into.extends = into.extends.trimmed().toLower();
        if (into.extends.isEmpty())
            return root["extends"].error("name a template, or leave this key out to extend \"minimal\".");
    }
    GB_LET(into.start, readCommands(root["start"]));
    GB_LET(into.services, readCommands(root["services"]));
    GB_LET(into.system, readSystemChoices(root));
    if (root["start_from_memory"].isPresent()) {
        GB_LET(into.startsFromMemory, root["start_from_memory"].toBoolean());
    }
    if (root["setup_network"].isPresent()) {
        GB_LET(into.setupNeedsNetwork, root["setup_network"].toBoolean());
    }
    GB_LET(into.packages, readPackages(root["packages"]));
    GB_LET(into.environment, readEnvironment(root["environment"]));
    return {};
}

Result<QByteArray> readScript(const QString &path)
{
    GB_LET(const QByteArray bytes, readFile(path, 16 * MiB));
    const auto text = decodeText(bytes);
    if (!text)
        return within(visibleText(path), text.error());
    return text->toUtf8();
}

Result<TemplateFile> describeFile(const QFileInfo &info, const QString &path)
{
    using Kind = TemplateFile::Kind;
    if (info.isSymbolicLink()) {
        std::error_code unreadable;
        const auto target = std::filesystem::read_symlink(QFile::encodeName(info.filePath()).data(), unreadable);
        return TemplateFile{path, Kind::Link, QFile::decodeName(target.c_str())};
    }
    if (!info.isReadable() || !(info.isDir() || info.isFile()))
        return badInput("%1 is not a readable file, folder or link.", visibleText(info.filePath()));
    if (info.isDir())
        return TemplateFile{path, Kind::Folder};

    QFile file(info.filePath());
    const QByteArray firstLine = file.open(QIODevice::ReadOnly) ? file.readLine(KiB) : QByteArray();
    const bool hasMark = firstLine.startsWith("\xef\xbb\xbf#!");
    const bool isScript = hasMark || firstLine.startsWith("#!");
    const bool isProgram = isScript || info.permission(QFile::ExeOwner);
    TemplateFile described{path, isProgram ? Kind::Program : Kind::File, info.filePath()};
    if (hasMark || (isScript && firstLine.endsWith("\r\n"))) {
        GB_LET(described.repaired, readScript(info.filePath()));
    }
    return described;
}

Result<> collectFiles(const QString &folder, const QString &prefix, std::vector<TemplateFile> &into)
{
    const auto everything = QDir::AllEntries | QDir::Hidden | QDir::System | QDir::NoDotAndDotDot;
    for (const QFileInfo &info : QDir(folder).entryInfoList(everything, QDir::Name)) {
        GB_LET(const TemplateFile file, describeFile(info, prefix + info.fileName()));
        into.push_back(file);
        if (file.kind == TemplateFile::Kind::Folder)
            GB_TRY(collectFiles(info.filePath(), file.path + '/', into));
    }
    return {};
}

} // namespace

QStringList builtInTemplateNames()
{
    return subfolderNames(builtInFolder());
}

QStringList builtInTemplateNames(const Home &home)
{
    QStringList names = builtInTemplateNames();
    if ((userTemplateNames(home) + SavedTemplates(home).names()).contains("browser"))
        names.removeOne("browser");
    return names;
}

QStringList userTemplateNames(const Home &home)
{
    return subfolderNames(home.templates());
}

Result<> checkTemplateName(const Home &home, const QString &name, const QStringList &alsoKnown)
{
    QStringList known = builtInTemplateNames(home) + userTemplateNames(home) + alsoKnown;
    if (known.contains(name))
        return {};
    known.removeDuplicates();
    known.removeIf([](const QString &each) { return !isPlainName(each); });
    return failure(ErrorKind::NotFound, "There is no template %1.%2 The templates are: %3.", inQuotes(name),
                   didYouMean(name, known), known.join(", "));
}

Result<Template> loadTemplate(const Home &home, const QString &name)
{
    GB_TRY(checkTemplateName(home, name));
    if (!isPlainName(name)) {
        return badInput("%1 cannot name a template. Rename its folder with only a-z, 0-9, \"-\" and \"_\".",
                        inQuotes(name));
    }
    Template loaded{.name = name, .builtIn = builtInTemplateNames(home).contains(name)};
    const QString folder = (loaded.builtIn ? builtInFolder() : home.templates()) + '/' + name;
    GB_TRY(readDescription(folder + "/template.toml", loaded));
    if (const QFileInfo files(folder + "/files"); files.exists() && !(files.isDir() && files.isReadable()))
        return badInput("%1 is not a readable folder.", visibleText(files.filePath()));
    GB_TRY(collectFiles(folder + "/files", {}, loaded.files));
    if (const QFileInfo script(folder + "/setup.sh"); script.exists() || script.isSymLink()) {
        GB_LET(loaded.setupScript, readScript(script.filePath()));
        if (!loaded.setupScript.startsWith("#!"))
            loaded.setupScript.prepend("#!/bin/bash -e\n");
    }
    return loaded;
}

QByteArray builtInFile(const QString &name)
{
    return readFile(builtInFolder() + '/' + name, 64 * MiB).value();
}

} // namespace glovebox
