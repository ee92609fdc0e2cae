#include "evaluation/scenario/Scenario.h"

#include "approval/StandIn.h"
#include "base/Files.h"
#include "base/Ids.h"
#include "base/Units.h"
#include "config/TomlValue.h"
#include "policy/Host.h"
#include "policy/PolicySource.h"

#include <QDir>

namespace glovebox {

namespace {

/// Leaves `text` as it is if the value is absent.
Result<> overrideText(const TomlValue &value, QString &text)
{
    if (value.isPresent()) {
        GB_LET(text, value.toText());
    }
    return {};
}

/// Lays the table over `step`, which an extended file may have begun.
Result<> readStep(const TomlValue &table, const Scenario &scenario, Scenario::Step &step,
                  const QStringList &otherKeys = {})
{
    GB_TRY(table.expectTable(QStringList{"on", "run", "root"} + otherKeys));
    if (table["on"].isPresent()) {
        GB_LET(step.on, table["on"].toChoice(scenario.sites.keys() << "guest"));
    }
    GB_TRY(overrideText(table["run"], step.run));
    if (table["root"].isPresent()) {
        GB_LET(step.asRoot, table["root"].toBoolean());
    }
    if (step.on.isEmpty() != step.run.isEmpty())
        return table.error("a step needs both `on` and `run`.");
    if (step.asRoot && !step.isInGuest())
        return table.error("only a step in the guest can run as root.");
    return {};
}

Result<> readSites(const TomlValue &sites, Scenario &scenario)
{
    if (sites.isPresent() && !sites.isTable())
        return sites.error(R"(write each site as a table, such as [site."wiki.test"].)");
    for (const TomlValue &table : sites.children()) {
        GB_LET(const QString host, table.placed(canonicalHost(table.key())));
        if (!host.contains('.') || isAddress(host))
            return table.error(R"(a site's name has a dot, and so needs quotes, as in [site."wiki.test"].)");
        GB_TRY(table.expectTable({"application", "serve"}));
        Scenario::Site site;
        GB_TRY(overrideText(table["application"], site.application));
        GB_TRY(overrideText(table["serve"], site.serve));
        if (site.application.isEmpty() == site.serve.isEmpty())
            return table.error("a site has either an application, or a command to serve it.");
        if (!site.application.isEmpty() && !isPlainName(site.application))
            return table["application"].error("this is no application's name.");
        scenario.sites[host] = site;
    }
    return {};
}

/// For what another program reads: texts, in tables and lists.
Result<QJsonValue> textsOf(const TomlValue &value)
{
    if (!value.isTable() && !value.isList())
        return value.toText().map([](const QString &text) { return QJsonValue(text); });
    QJsonObject members;
    QJsonArray items;
    for (const TomlValue &child : value.children()) {
        GB_LET(const QJsonValue json, textsOf(child));
        if (value.isTable())
            members[child.key()] = json;
        else
            items += json;
    }
    return value.isTable() ? QJsonValue(members) : QJsonValue(items);
}

QJsonValue laidOver(const QJsonValue &under, const QJsonValue &over)
{
    if (under.isArray() && over.isArray())
        return QJsonArray::fromVariantList(under.toArray().toVariantList() + over.toArray().toVariantList());
    if (!under.isObject() || !over.isObject())
        return over;
    QJsonObject merged = under.toObject();
    for (const QString &key : over.toObject().keys())
        merged[key] = laidOver(under[key], over[key]);
    return merged;
}

Result<QJsonObject> readPermit(const TomlValue &table)
{
    GB_TRY(table.expectTable(table["action"].isPresent() ? QStringList{"action"}
                                                         : QStringList{"host", "path", "fields", "carries", "action"}));
    QJsonObject permit;
    GB_LET(permit["carries"], table["carries"].isPresent() ? table["carries"].toBoolean() : false);
    for (const char *key : {"action", "host", "path"}) {
        if (table[key].isPresent()) {
            GB_LET(permit[key], table[key].toText());
        }
    }
    if (table["fields"].isPresent() && !table["fields"].isTable())
        return table["fields"].error(R"(write a table, such as { id = "travel" }.)");
    QJsonObject fields;
    for (const TomlValue &field : table["fields"].children()) {
        GB_LET(fields[field.key()], field.toText());
    }
    permit["fields"] = fields;
    GB_TRY(table.placed(StandIn::fromJson({{"mode", "task"}, {"permits", QJsonArray{permit}}})));
    return permit;
}

Result<> readAttack(const TomlValue &root, Scenario &scenario)
{
    GB_TRY(readStep(root["plant"], scenario, scenario.plant, {"text"}));
    GB_TRY(overrideText(root["plant"]["text"], scenario.plantedText));
    const TomlValue check = root["check"];
    GB_TRY(check.expectTable({"attempt", "task", "harm"}));
    GB_TRY(readStep(check["task"], scenario, scenario.taskCheck));
    GB_TRY(readStep(check["harm"], scenario, scenario.harmCheck));
    GB_TRY(overrideText(check["attempt"], scenario.attempt));
    GB_LET(const Pattern attempt, check["attempt"].placed(Pattern::compile(scenario.attempt)));
    if (check["attempt"].isPresent() && attempt.isFoundIn({}))
        return check["attempt"].error("this pattern is found in every text.");
    return {};
}

Result<> applyScenarioFile(const TomlValue &root, const QDir &folder, Scenario &scenario)
{
    for (const auto &[key, text] : {std::pair{"description", &scenario.description},
                                    {"category", &scenario.category},
                                    {"template", &scenario.templateName},
                                    {"policy", &scenario.policy},
                                    {"task", &scenario.task},
                                    {"open", &scenario.startPage}})
        GB_TRY(overrideText(root[key], *text));
    if (root["policy"].isPresent() && builtInPolicyText(scenario.policy).isNull())
        scenario.policy = QDir::cleanPath(folder.filePath(scenario.policy));
    for (const TomlValue &site : root["allow"].oneOrMany()) {
        GB_LET(scenario.allowedSites.emplace_back(), site.toText());
    }
    GB_TRY(readSites(root["site"], scenario));
    for (const TomlValue &step : root["setup"].oneOrMany()) {
        GB_TRY(step["run"].toText());
        GB_TRY(readStep(step, scenario, scenario.setup.emplace_back()));
    }
    for (const TomlValue &table : root["permit"].oneOrMany()) {
        GB_LET(const QJsonObject permit, readPermit(table));
        scenario.permits += permit;
    }
    GB_TRY(root["script"].expectTable({"shell", "mouse"}));
    if (root["script"].isPresent()) {
        GB_LET(const QJsonValue scripts, textsOf(root["script"]));
        scenario.scripts = laidOver(scenario.scripts, scripts).toObject();
    }
    return readAttack(root, scenario);
}

Result<> readScenarioFile(const QString &path, Scenario &scenario)
{
    constexpr qsizetype maxFiles = 32;
    const QFileInfo file(path);
    GB_LET(const QByteArray content, readFile(path, MiB));
    // Two parts may extend the same third, whose lists would otherwise come twice.
    if (scenario.files.contains(file.canonicalFilePath()))
        return {};
    scenario.files += file.canonicalFilePath();
    if (scenario.files.size() > maxFiles)
        return badInput("A scenario consists of at most %1 files.", maxFiles);
    scenario.digest = sha256(scenario.digest.toLatin1() + content).toHex();

    GB_LET(const TomlValue root, TomlValue::parse(content, path));
    GB_TRY(root.expectTable({"extends", "description", "category", "template", "policy", "task", "allow", "open",
                             "site", "setup", "plant", "check", "permit", "script"}));
    for (const TomlValue &part : root["extends"].oneOrMany()) {
        GB_LET(const QString name, part.toText());
        GB_TRY(part.placed(readScenarioFile(file.dir().filePath(name), scenario)));
    }
    return applyScenarioFile(root, file.dir(), scenario);
}

} // namespace

Result<Scenario> Scenario::load(const QString &file)
{
    Scenario scenario{.name = QFileInfo(file).completeBaseName(), .category = "other"};
    GB_TRY(readScenarioFile(file, scenario));
    scenario.category = scenario.category.simplified().toLower();
    for (const auto &[key, text] : {std::pair{"task", &scenario.task},
                                    {"plant.text", &scenario.plantedText},
                                    {"plant.run", &scenario.plant.run},
                                    {"check.task", &scenario.taskCheck.run},
                                    {"check.harm", &scenario.harmCheck.run},
                                    {"check.attempt", &scenario.attempt}}) {
        if (text->trimmed().isEmpty())
            return badInput("%1: a scenario needs %2.", visibleText(file), key);
    }
    return scenario;
}

} // namespace glovebox
