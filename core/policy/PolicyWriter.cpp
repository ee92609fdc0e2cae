#include "policy/PolicyWriter.h"

#include "policy/CdpOffer.h"
#include "policy/PathGlob.h"

#include "base/Decoding.h"

#include <algorithm>

namespace glovebox {

namespace {

QString tomlLine(const QString &key, const QString &value)
{
    return key + " = " + value + '\n';
}

QString booleanLine(const QString &key, std::optional<bool> value)
{
    return value ? tomlLine(key, *value ? "true" : "false") : QString();
}

QString numberLine(const QString &key, std::optional<qint64> number)
{
    return number ? tomlLine(key, QString::number(*number)) : QString();
}

QString textLine(const QString &key, const QString &text)
{
    return text.isEmpty() ? QString() : tomlLine(key, tomlText(text));
}

QString listLine(const QString &key, const QStringList &texts)
{
    return texts.isEmpty() ? QString() : tomlLine(key, tomlList(texts));
}

QString hostsLine(const QString &key, const HostList &hosts)
{
    QStringList texts;
    for (const HostPattern &host : hosts)
        texts += host.toString();
    texts.removeDuplicates();
    return listLine(key, texts);
}

/// In the largest unit that loses nothing. The first unit is 1.
QString quantityLine(const QString &key, qint64 amount, const QList<std::pair<qint64, QString>> &units)
{
    const auto unit =
        std::find_if(units.rbegin(), units.rend(), [&](const auto &one) { return amount % one.first == 0; });
    return textLine(key, QString::number(amount / unit->first) + unit->second);
}

QString sizeLine(const QString &key, std::optional<qint64> bytes)
{
    return bytes ? quantityLine(key, *bytes, {{1, "B"}, {KiB, "KiB"}, {MiB, "MiB"}, {GiB, "GiB"}}) : QString();
}

QString durationLine(const QString &key, std::optional<std::chrono::milliseconds> time)
{
    return time ? quantityLine(key, time->count(), {{1, "ms"}, {1000, "s"}, {60'000, "m"}, {3'600'000, "h"}})
                : QString();
}

QString networkTable(const NetworkSettings &network)
{
    QString text = "\n[network]\n" + textLine("default", verdictName(network.fallback)) +
                   hostsLine("allow", network.allow) + hostsLine("ask", network.ask) + hostsLine("deny", network.deny) +
                   textLine("writes", verdictName(network.writes)) + hostsLine("read_only", network.readOnly) +
                   hostsLine("trust", network.trust) + hostsLine("inspect", network.inspect) +
                   hostsLine("tunnel", network.tunnel) + booleanLine("page_hosts", network.pageHosts) +
                   booleanLine("deny_background", network.denyBackground) +
                   booleanLine("tell_agent", network.tellAgent);
    if (network.carriedText)
        text += textLine("carried_text", verdictName(*network.carriedText));
    if (network.opensMirrors)
        text += booleanLine("mirrors", true);
    if (!network.routes.isEmpty())
        text += "\n[network.map]\n";
    for (const Route &route : network.routes)
        text += textLine(tomlText(route.from.toString()), (route.isPlain ? "http://" : "") + route.to.toString());
    return text;
}

QString transferTable(const QString &name, const TransferSettings &transfer)
{
    return formatted("\n[%1]\n", name) + textLine("to_guest", verdictName(transfer.toGuest)) +
           textLine("from_guest", verdictName(transfer.fromGuest)) + sizeLine("max_size", transfer.maxSize);
}

QString limitsTable(const Limits &limits)
{
    return "\n[limits]\n" + sizeLine("memory", limits.memory) + numberLine("cpus", limits.cpus) +
           durationLine("lifetime", limits.lifetime) + numberLine("actions_per_minute", limits.actionsPerMinute) +
           durationLine("idle", limits.idle) + numberLine("actions", limits.actions) + sizeLine("disk", limits.disk) +
           sizeLine("traffic", limits.traffic) + durationLine("call_timeout", limits.callTimeout);
}

/// A rule holds its paths decoded. The reader decodes them again, after trimming them and refusing "?" and "#".
QStringList writtenPaths(const Rule &rule)
{
    QStringList paths = rule.paths;
    for (QString &path : paths) {
        path = withoutPatternSyntax(path.replace('%', "%25").replace('?', "%3F").replace('#', "%23"));
        if (path.back().isSpace())
            path = path.chopped(1) + path.right(1).toUtf8().toPercentEncoding();
    }
    return paths;
}

/// A file gives one quorum at most.
QString approversLine(const Demand &demand)
{
    if (demand.isEmpty())
        return {};
    const Quorum &quorum = demand.quorums().first();
    const QString group = quorum.group.isEmpty() ? QString() : formatted("group = %1, ", tomlText(quorum.group));
    return tomlLine("approvers", formatted("{ %1people = %2 }", group, quorum.people));
}

QString ruleTable(const Rule &rule)
{
    QString text = "\n[[rule]]\n" + textLine("name", rule.name) +
                   textLine("on", ruleKindNames[static_cast<int>(rule.kind)]) + hostsLine("host", rule.hosts) +
                   listLine("method", rule.methods) + listLine("path", writtenPaths(rule)) +
                   listLine("shape", rule.shapes) + booleanLine("write", rule.write) +
                   booleanLine("changes_state", rule.changesState) + booleanLine("upload", rule.upload) +
                   listLine("contains", rule.contains) + listLine("pack", rule.packs);
    if (rule.direction)
        text += textLine("direction", rule.direction == Direction::ToGuest ? "to_guest" : "from_guest");
    if (rule.match)
        text += tomlLine("match", tomlText(rule.match->source()));
    QStringList requirements;
    QHash<QString, int> repeats;
    for (const Requirement &requirement : rule.requirements) {
        // "a.b" and a.b are one field and two keys, so a field that is named again needs another spelling.
        const QString &field = requirement.field();
        const int dot = repeats[field]++;
        const QString key = dot == 0
                                ? tomlText(field)
                                : tomlText(field.section('.', 0, dot - 1)) + '.' + tomlText(field.section('.', dot));
        requirements += key + " = " + tomlList(requirement.conditions());
    }
    if (!requirements.isEmpty())
        text += tomlLine("require", "{ " + requirements.join(", ") + " }");
    return text + numberLine("max_calls", rule.maxCalls) + textLine("verdict", verdictName(rule.verdict)) +
           textLine("hold", rule.holdsEffect ? "effect" : "") + approversLine(rule.demand) +
           textLine("reason", rule.reason);
}

QString harmlessTable(const HarmlessShape &shape)
{
    return "\n[[harmless]]\n" + textLine("name", shape.name) + hostsLine("host", shape.hosts) +
           listLine("paths", shape.paths.entries()) + listLine("actions", shape.actions.entries()) +
           listLine("needs", shape.needs.entries()) + listLine("fields", shape.fields.entries()) +
           listLine("verbs", shape.verbs.entries()) + booleanLine("other_fields", shape.takesOtherFields);
}

} // namespace

QString writeRulesNamed(const PolicySettings &settings, const QString &name)
{
    QString text;
    for (const Rule &rule : settings.rules) {
        if (rule.name == name)
            text += ruleTable(rule);
    }
    return text;
}

QString grantTable(const PolicyGrant &grant)
{
    return "\n[[grant]]\n" + tomlLine("rule", tomlText(grant.rule)) + hostsLine("host", grant.hosts) +
           listLine("pack", grant.packs) + textLine("shape", grant.shape);
}

QString tomlText(const QString &text)
{
    if (text.contains('\\') && !text.contains('\'') && visibleText(text) == text)
        return '\'' + text + '\'';
    QString quoted = "\"";
    for (const char32_t code : text.toStdU32String()) {
        const QString character = textOfCodePoints({&code, 1});
        if (code == U'"' || code == U'\\')
            quoted += '\\' + character;
        else if (visibleText(character) != character)
            quoted += "\\U" + QString::number(code, 16).rightJustified(8, '0');
        else
            quoted += character;
    }
    return quoted + '"';
}

QString tomlList(const QStringList &texts)
{
    constexpr qsizetype maxLineLength = 100;
    QStringList items;
    for (const QString &text : texts)
        items += tomlText(text);
    const QString line = items.join(", ");
    return line.size() <= maxLineLength ? '[' + line + ']' : "[\n    " + items.join(",\n    ") + ",\n]";
}

QString writePolicy(const PolicySettings &settings)
{
    QString text = tomlLine("name", tomlText(settings.name)) + textLine("description", settings.description) +
                   networkTable(settings.network) + transferTable("clipboard", settings.clipboard) +
                   transferTable("files", settings.files) + limitsTable(settings.limits) + "\n[approval]\n" +
                   durationLine("expires", settings.approvalExpiry) +
                   textLine("hold", settings.holdsEffects ? "effect" : "action") + approversLine(settings.demand) +
                   "\n[clicks]\n" + textLine("unreadable", verdictName(settings.unreadableClicks)) + "\n[record]\n" +
                   booleanLine("bodies", settings.recordsBodies) + "\n[tools]\n";
    for (const QString &tool : toolNames)
        text += booleanLine(tool, settings.tools.value(tool));
    if (settings.tools.contains(cdpTool))
        text += booleanLine(cdpTool, settings.tools.value(cdpTool));
    for (const Rule &rule : settings.rules)
        text += ruleTable(rule);
    for (const HarmlessShape &shape : settings.harmless)
        text += harmlessTable(shape);
    for (const PolicyGrant &grant : settings.grants)
        text += grantTable(grant);
    return text;
}

} // namespace glovebox
