#include "policy/PolicyReader.h"

#include "policy/CdpOffer.h"
#include "policy/PathGlob.h"
#include "policy/RulePack.h"
#include "policy/SensitiveContent.h"

#include <QLocale>
#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

namespace {

using namespace std::chrono_literals;

/// Leaves `target` as inherited if the key is absent.
template <typename Target, typename Reader>
Result<> readKey(const TomlValue &value, Target &target, Reader read)
{
    if (value.isPresent()) {
        GB_LET(target, std::invoke(read, value));
    }
    return {};
}

/// Appends a list's items, or the one value.
template <typename T, typename Reader>
Result<> readEach(const TomlValue &value, QList<T> &target, const Reader &read)
{
    for (const TomlValue &item : value.oneOrMany()) {
        GB_LET(target.emplace_back(), read(item));
    }
    return {};
}

void warnAt(const TomlValue &value, const QString &warning, PolicySettings &settings)
{
    settings.warnings += value.error(warning).value().message;
}

/// For a part of a rule that would silently match nothing.
Result<> refuseIfIdle(const TomlValue &value, const Result<> &canMatch, PolicySettings &settings)
{
    if (canMatch || !settings.isFromSession)
        return value.placed(canMatch);
    warnAt(value, canMatch.error().message, settings);
    return {};
}

/// Some of these are compared each with each.
Result<> checkCounts(const TomlValue &root, const PolicySettings &settings)
{
    constexpr qsizetype most = 5000;
    for (const auto &[list, inherited] : {std::pair(root["rule"], settings.rules.size()),
                                          {root["grant"], settings.grants.size()},
                                          {root["network"]["map"], settings.network.routes.size()},
                                          {root["network"]["tunnel"], settings.network.tunnel.size()}}) {
        if (std::ssize(list.children()) + inherited > most)
            return list.error(formatted("A policy has at most %1 of these.", most));
    }
    return {};
}

Result<Verdict> readVerdict(const TomlValue &value)
{
    GB_LET(const QString name, value.toChoice({"allow", "ask", "deny"}));
    return name == "allow" ? Verdict::Allow : name == "ask" ? Verdict::Ask : Verdict::Deny;
}

auto oneOf(const QStringList &choices)
{
    return [=](const TomlValue &value) { return value.toChoice(choices); };
}

auto integerIn(int least, int most)
{
    return [=](const TomlValue &value) {
        return value.toInteger(least, most).map([](qint64 number) { return static_cast<int>(number); });
    };
}

auto sizeIn(qint64 least, qint64 most)
{
    return [=](const TomlValue &value) -> Result<qint64> {
        GB_LET(const qint64 size, value.toSize());
        if (size < least || size > most)
            return value.error(formatted("Expected from %1 to %2.", describeSize(least), describeSize(most)));
        return size;
    };
}

Result<std::chrono::milliseconds> readTimeLimit(const TomlValue &value)
{
    GB_LET(const auto duration, value.toDuration());
    if (duration < 1s || duration > 365 * 24h)
        return value.error("Expected from 1 second to 365 days.");
    return duration;
}

Result<> addHosts(const TomlValue &list, HostList &hosts, PolicySettings &settings)
{
    static const QRegularExpression hasPath("[^/:]/[^/]");
    for (const TomlValue &item : list.oneOrMany()) {
        GB_LET(const QString text, item.toText());
        GB_LET(const HostPattern pattern, item.placed(HostPattern::parse(text)));
        if (text.trimmed().contains(hasPath))
            warnAt(item, formatted("This means all of %1; only a rule's `path` narrows it.", pattern.toString()),
                   settings);
        hosts += pattern;
    }
    return {};
}

Result<Route> readRoute(const TomlValue &entry)
{
    if (entry.isTable())
        return entry.error(R"(Put the name in quotes, as in "shop.test:80" = "127.0.0.1:8123".)");
    Route route;
    GB_LET(route.from, entry.placed(HostPattern::parse(entry.key())));
    GB_LET(const QString text, entry.toText());
    GB_LET(const HostPattern target, entry.placed(HostPattern::parse(text)));
    route.isPlain = text.trimmed().startsWith("http://", Qt::CaseInsensitive);
    route.to = {target.host(), target.port()};
    if (route.to.port == 0 && route.isPlain)
        route.to.port = httpPort;
    if (target.isWildcard() || route.to.port == 0)
        return entry.error(R"(Expected one host and its port, as in "127.0.0.1:8123" or "http://127.0.0.1:8123".)");
    return route;
}

Result<> readNetwork(const TomlValue &table, PolicySettings &settings)
{
    NetworkSettings &network = settings.network;
    GB_TRY(table.expectTable({"default", "allow", "ask", "deny", "inspect", "tunnel", "map", "page_hosts",
                              "deny_background", "tell_agent", "writes", "read_only", "trust", "mirrors",
                              "carried_text"}));
    GB_TRY(readKey(table["default"], network.fallback, readVerdict));
    GB_TRY(addHosts(table["allow"], network.allow, settings));
    GB_TRY(addHosts(table["ask"], network.ask, settings));
    GB_TRY(addHosts(table["deny"], network.deny, settings));
    GB_TRY(readKey(table["writes"], network.writes, readVerdict));
    GB_TRY(readKey(table["carried_text"], network.carriedText, readVerdict));
    GB_TRY(addHosts(table["read_only"], network.readOnly, settings));
    GB_TRY(addHosts(table["trust"], network.trust, settings));
    GB_TRY(addHosts(table["inspect"], network.inspect, settings));
    GB_TRY(addHosts(table["tunnel"], network.tunnel, settings));
    GB_TRY(readKey(table["page_hosts"], network.pageHosts, &TomlValue::toBoolean));
    GB_TRY(readKey(table["deny_background"], network.denyBackground, &TomlValue::toBoolean));
    GB_TRY(readKey(table["tell_agent"], network.tellAgent, &TomlValue::toBoolean));
    GB_TRY(readKey(table["mirrors"], network.opensMirrors, &TomlValue::toBoolean));

    const TomlValue map = table["map"];
    if (map.isPresent() && !map.isTable())
        return map.error("Expected a table.");
    for (const TomlValue &entry : map.children()) {
        GB_LET(const Route route, readRoute(entry));
        network.routes.removeIf([&](const Route &inherited) { return inherited.from == route.from; });
        network.routes += route;
    }
    // The narrowest entry wins, so the order of the files and of their lines does not matter.
    std::ranges::sort(network.routes, {}, [](const Route &route) {
        const HostPattern &from = route.from;
        return std::tuple(from.isWildcard(), -from.host().size(), from.port() == 0, from.toString());
    });
    return {};
}

Result<> readTransfer(const TomlValue &table, TransferSettings &transfer)
{
    GB_TRY(table.expectTable({"to_guest", "from_guest", "max_size"}));
    GB_TRY(readKey(table["to_guest"], transfer.toGuest, readVerdict));
    GB_TRY(readKey(table["from_guest"], transfer.fromGuest, readVerdict));
    return readKey(table["max_size"], transfer.maxSize, sizeIn(0, 1024 * GiB));
}

Result<> readLimits(const TomlValue &table, Limits &limits)
{
    GB_TRY(table.expectTable(
        {"memory", "cpus", "lifetime", "actions_per_minute", "call_timeout", "idle", "actions", "disk", "traffic"}));
    GB_TRY(readKey(table["memory"], limits.memory, sizeIn(256 * MiB, 1024 * GiB)));
    GB_TRY(readKey(table["cpus"], limits.cpus, integerIn(1, 64)));
    GB_TRY(readKey(table["lifetime"], limits.lifetime, readTimeLimit));
    GB_TRY(readKey(table["call_timeout"], limits.callTimeout, readTimeLimit));
    GB_TRY(readKey(table["idle"], limits.idle, readTimeLimit));
    GB_TRY(readKey(table["actions"], limits.actions, integerIn(1, 1'000'000'000)));
    GB_TRY(readKey(table["disk"], limits.disk, sizeIn(MiB, 1024 * GiB)));
    GB_TRY(readKey(table["traffic"], limits.traffic, sizeIn(KiB, 1024 * GiB)));
    return readKey(table["actions_per_minute"], limits.actionsPerMinute, integerIn(1, 1'000'000));
}

Result<QString> readCondition(const TomlValue &value)
{
    if (value.isBoolean())
        return *value.toBoolean() ? "true" : "false";
    if (value.isNumber())
        return "==" + QString::number(*value.toNumber(), 'f', QLocale::FloatingPointShortest);
    return value.toText();
}

Result<> addRequirements(const TomlValue &table, const QString &prefix, Rule &rule, PatternBudget &budget)
{
    if (table.isPresent() && !table.isTable())
        return table.error(R"(Expected a table, such as { amount = "<=1000" }.)");
    for (const TomlValue &entry : table.children()) {
        if (entry.isTable()) {
            GB_TRY(addRequirements(entry, prefix + entry.key() + '.', rule, budget));
            continue;
        }
        QStringList conditions;
        GB_TRY(readEach(entry, conditions, readCondition));
        GB_LET(const Requirement one, entry.placed(Requirement::parse(prefix + entry.key(), conditions, &budget)));
        rule.requirements += one;
    }
    std::ranges::sort(rule.requirements, {},
                      [](const Requirement &one) { return std::pair(one.field(), one.conditions()); });
    return {};
}

Result<QString> readShape(const TomlValue &value)
{
    static const QRegularExpression form(R"(\A(WebSocket\z|[A-Z][^ a-z]* /))");
    GB_LET(QString shape, value.toText().map([](const QString &text) { return text.simplified(); }));
    if (!shape.contains(form))
        return value.error(R"(Expected a shape as a card or the log gives it, such as "POST /wiki.php do=save".)");
    return shape;
}

Result<QString> readCarriedShape(const TomlValue &value)
{
    GB_LET(QString shape, value.toText());
    const QString source = shape.section("text from ", 1);
    if (!shape.startsWith("text from ") || (source != copiedInFiles && canonicalHost(source).map(siteOf) != source))
        return value.error(R"(Expected "text from copied-in files", or a whole site, as in "text from example.com".)");
    return shape;
}

/// True for "effect".
Result<bool> readHold(const TomlValue &value)
{
    return value.toChoice({"action", "effect"}).map([](const QString &choice) { return choice == "effect"; });
}

Result<Demand> readApprovers(const TomlValue &table)
{
    constexpr int maxPeople = 10;
    if (!table.isTable() || table.children().empty())
        return table.error(R"(Expected a table, such as { signed = true } or { group = "finance", people = 2 }.)");
    GB_TRY(table.expectTable({"signed", "group", "people"}));
    bool isSigned = true;
    GB_TRY(readKey(table["signed"], isSigned, &TomlValue::toBoolean));
    if (!isSigned)
        return table["signed"].error("Approvers always sign. To let anyone approve, leave `approvers` out.");
    Quorum quorum;
    GB_TRY(readKey(table["people"], quorum.people, integerIn(1, maxPeople)));
    if (const TomlValue group = table["group"]; group.isPresent()) {
        GB_LET(const QString name, group.toText());
        GB_LET(quorum.group, group.placed(parseGroupName(name)));
    }
    return Demand(quorum);
}

Result<> readRequestRule(const TomlValue &table, Rule &rule, PolicySettings &settings)
{
    GB_TRY(addHosts(table["host"], rule.hosts, settings));
    GB_TRY(readEach(table["method"], rule.methods, oneOf(ruleMethods)));
    for (const TomlValue &item : table["path"].oneOrMany()) {
        GB_LET(const QString text, item.toText());
        const QString path = text.trimmed();
        GB_TRY(refuseIfIdle(item, checkPathGlob(path), settings));
        bool ambiguous = false;
        rule.paths += normalisedPath(path.toUtf8(), ambiguous);
        if (ambiguous || path.contains('?') || !(path.startsWith('/') || path.startsWith('*')))
            return item.error(R"(Expected a path without a query, such as "/transfer" or "/api/*".)");
    }
    GB_TRY(readEach(table["shape"], rule.shapes, readShape));
    GB_TRY(readKey(table["write"], rule.write, &TomlValue::toBoolean));
    GB_TRY(readKey(table["changes_state"], rule.changesState, &TomlValue::toBoolean));
    GB_TRY(readKey(table["upload"], rule.upload, &TomlValue::toBoolean));
    GB_TRY(readKey(table["max_calls"], rule.maxCalls, integerIn(0, 1'000'000'000)));
    return addRequirements(table["require"], {}, rule, settings.patternBudget);
}

Result<> readTransferRule(const TomlValue &table, Rule &rule)
{
    if (table["direction"].isPresent()) {
        GB_LET(const QString direction, table["direction"].toChoice({"to_guest", "from_guest"}));
        rule.direction = direction == "to_guest" ? Direction::ToGuest : Direction::FromGuest;
    }
    return readEach(table["contains"], rule.contains, oneOf(sensitiveContentKinds()));
}

Result<> readPacks(const TomlValue &table, Rule &rule)
{
    const TomlValue packs = table["pack"];
    if (packs.isPresent() && rule.kind != RuleKind::Click && rule.kind != RuleKind::Type &&
        rule.kind != RuleKind::Command)
        return packs.error("Only a rule on clicks, commands or typed text can have this key.");
    if (packs.isPresent() && rule.match)
        return packs.error("A rule has either `pack` or `match`. Write two rules.");
    return readEach(packs, rule.packs, oneOf(rule.kind == RuleKind::Click ? clickPacks : commandPacks));
}

Result<> readMatch(const TomlValue &value, Rule &rule, PolicySettings &settings)
{
    using enum RuleMatch::Subject;
    static const QMap<RuleKind, RuleMatch::Subject> subjects{
        {RuleKind::Click, Label}, {RuleKind::Key, Chord}, {RuleKind::Request, Request}, {RuleKind::File, File}};
    if (!value.isPresent())
        return {};
    const auto effect = rule.verdict == Verdict::Allow ? RuleMatch::Effect::Allows : RuleMatch::Effect::Holds;
    GB_LET(const QString source, value.toText());
    GB_LET(rule.match,
           value.placed(RuleMatch::parse(source, subjects.value(rule.kind, Lines), effect, settings.patternBudget)));
    return refuseIfIdle(value, rule.match->checkCanMatch(), settings);
}

Result<Rule> readRule(const TomlValue &table, PolicySettings &settings)
{
    const QStringList requestKeys{"host",          "method", "path",    "shape",    "write",
                                  "changes_state", "upload", "require", "max_calls"};
    const QStringList transferKeys{"direction", "contains"};
    GB_TRY(table.expectTable(QStringList{"name", "on", "match", "pack", "verdict", "hold", "reason", "approvers"} +
                             requestKeys + transferKeys));

    Rule rule{formatted("%1:%2", settings.name, table.line())};
    GB_TRY(readKey(table["name"], rule.name, &TomlValue::toText));
    if (rule.name.trimmed().isEmpty() || visibleText(rule.name) != rule.name)
        return table["name"].error("Expected a name of visible characters.");
    GB_LET(const QString kind, table["on"].toChoice(ruleKindNames));
    rule.kind = static_cast<RuleKind>(ruleKindNames.indexOf(kind));
    GB_LET(rule.verdict, readVerdict(table["verdict"]));
    GB_TRY(readKey(table["reason"], rule.reason, &TomlValue::toText));

    const bool isTransfer = rule.kind == RuleKind::Clipboard || rule.kind == RuleKind::File;
    GB_TRY(readKey(table["hold"], rule.holdsEffect, readHold));
    if (rule.holdsEffect && (rule.verdict != Verdict::Ask || isTransfer || rule.kind == RuleKind::Request))
        return table["hold"].error(
            "Only a rule that asks about clicks, keys, typed text or commands can hold their effect.");
    GB_TRY(readKey(table["approvers"], rule.demand, readApprovers));
    if (!rule.demand.isEmpty() && rule.verdict != Verdict::Ask)
        return table["approvers"].error("Only a rule that asks can name its approvers.");
    // Which request is an action's effect is a guess.
    if (!rule.demand.isEmpty() && rule.holdsEffect)
        return table["hold"].error("A rule with `approvers` holds the action itself. For its effect, write a rule on "
                                   "requests.");
    for (const TomlValue &member : table.children()) {
        if ((requestKeys.contains(member.key()) && rule.kind != RuleKind::Request) ||
            (transferKeys.contains(member.key()) && !isTransfer))
            return member.error(formatted("A rule on \"%1\" cannot have this key.", kind));
        if (member.isList() && member.children().empty())
            return member.error("An empty list selects nothing. Leave the key out to select everything.");
    }
    GB_TRY(readMatch(table["match"], rule, settings));
    GB_TRY(readPacks(table, rule));
    GB_TRY(isTransfer ? readTransferRule(table, rule) : readRequestRule(table, rule, settings));
    return rule;
}

Result<> addGrant(const TomlValue &table, PolicySettings &settings)
{
    GB_TRY(table.expectTable({"rule", "host", "pack", "shape"}));
    constexpr qsizetype maxSuggestions = 10;
    PolicyGrant grant;
    GB_LET(grant.rule, table["rule"].toText());
    GB_TRY(addHosts(table["host"], grant.hosts, settings));
    GB_TRY(readEach(table["pack"], grant.packs, oneOf(clickPacks + commandPacks)));
    GB_TRY(readKey(table["shape"], grant.shape,
                   grant.rule == ruleNameOf(DecidedBy::CarriedText) ? readCarriedShape : readShape));
    QStringList asking{"clicks.unreadable", "network.writes", "network.carried_text"};
    for (const Rule &rule : std::as_const(settings.rules)) {
        if (rule.verdict == Verdict::Ask && rule.kind != RuleKind::Clipboard && rule.kind != RuleKind::File)
            asking += rule.name;
    }
    if (!asking.contains(grant.rule)) {
        warnAt(table["rule"],
               formatted("No rule named %1 asks about actions or requests.%2", inQuotes(grant.rule),
                         settings.warnings.size() < maxSuggestions ? didYouMean(grant.rule, asking) : QString()),
               settings);
    }
    if (!settings.grants.contains(grant))
        settings.grants += grant;
    return {};
}

Result<> checkTunnels(const TomlValue &root, const PolicySettings &settings)
{
    for (const HostPattern &tunnel : settings.network.tunnel) {
        const TomlValue place = root["network"]["tunnel"].isPresent() ? root["network"]["tunnel"] : root["rule"];
        const auto conflicts = [&](const HostPattern &host) { return !host.isEveryHost() && host.overlaps(tunnel); };
        if (std::ranges::any_of(settings.network.readOnly, conflicts))
            return place.error(
                formatted("%1 cannot be read only, since network.tunnel hides its requests.", tunnel.toString()));
        for (const Rule &rule : settings.rules) {
            if (std::ranges::any_of(rule.hosts, conflicts)) {
                return place.error(formatted("The rule %1 needs to read requests to %2, which network.tunnel forbids.",
                                             inQuotes(rule.name), tunnel.toString()));
            }
        }
    }
    return {};
}

} // namespace

Result<> applyPolicyFile(const TomlValue &root, PolicySettings &settings)
{
    GB_TRY(root.expectTable({"extends", "name", "description", "network", "clipboard", "files", "limits", "approval",
                             "tools", "clicks", "record", "rule", "grant", "harmless"}));
    GB_TRY(checkCounts(root, settings));
    GB_TRY(readKey(root["name"], settings.name, &TomlValue::toText));
    settings.name = visibleText(settings.name);
    GB_TRY(readKey(root["description"], settings.description, &TomlValue::toText));
    GB_TRY(readNetwork(root["network"], settings));
    GB_TRY(readTransfer(root["clipboard"], settings.clipboard));
    GB_TRY(readTransfer(root["files"], settings.files));
    GB_TRY(readLimits(root["limits"], settings.limits));
    GB_TRY(root["approval"].expectTable({"expires", "hold", "approvers"}));
    GB_TRY(readKey(root["approval"]["approvers"], settings.demand, readApprovers));
    GB_TRY(readKey(root["approval"]["hold"], settings.holdsEffects, readHold));
    GB_TRY(readKey(root["approval"]["expires"], settings.approvalExpiry, readTimeLimit));
    GB_TRY(root["clicks"].expectTable({"unreadable"}));
    GB_TRY(readKey(root["clicks"]["unreadable"], settings.unreadableClicks, readVerdict));
    GB_TRY(root["record"].expectTable({"bodies"}));
    GB_TRY(readKey(root["record"]["bodies"], settings.recordsBodies, &TomlValue::toBoolean));
    const TomlValue tools = root["tools"];
    GB_TRY(tools.expectTable(toolNames + QStringList{cdpTool}));
    for (const TomlValue &tool : tools.children())
        GB_TRY(readKey(tool, settings.tools[tool.key()], &TomlValue::toBoolean));

    GB_TRY(readEach(root["harmless"], settings.harmless, HarmlessShape::read));
    QList<Rule> rules;
    GB_TRY(readEach(root["rule"], rules, [&settings](const TomlValue &table) { return readRule(table, settings); }));
    settings.rules = rules + settings.rules;
    for (const TomlValue &table : root["grant"].oneOrMany())
        GB_TRY(addGrant(table, settings));
    return checkTunnels(root, settings);
}

} // namespace glovebox
