#include "policy/Policy.h"

#include "base/Decoding.h"
#include "policy/PolicyReader.h"
#include "policy/PolicyWriter.h"
#include "policy/RulePack.h"
#include "policy/SensitiveContent.h"
#include "policy/writes/Evaluation.h"

#include <QFileInfo>

#include <algorithm>
#include <map>
#include <numeric>

namespace glovebox {

namespace {

Result<> applyBuiltIn(const QString &name, PolicySettings &settings)
{
    GB_LET(const TomlValue root, TomlValue::parse(builtInPolicyText(name), name));
    return applyPolicyFile(root, settings);
}

/// Applies the built-in policy that the last file of a chain extends.
Result<> applyBase(const TomlValue &extends, PolicySettings &settings)
{
    for (const QString &tool : toolNames)
        settings.tools[tool] = true;
    GB_TRY(applyBuiltIn("locked", settings));
    if (!extends.isPresent())
        return {};
    GB_LET(const QString name, extends.toChoice(builtInPolicyNames()));
    return applyBuiltIn(name, settings);
}

bool matchesIntent(const Rule &rule, const ClickIntent &click)
{
    return click.label && rule.match->matchesLabel(*click.label);
}

bool matchesIntent(const Rule &rule, const KeyIntent &key)
{
    return rule.match->matchesChord(key.spellings);
}

bool matchesIntent(const Rule &rule, const TypeIntent &typed)
{
    const QString text = withPlainLineEnds(typed.text);
    return rule.match->isFoundIn(text) ||
           (rule.verdict != Verdict::Allow && rule.match->isFoundAcross(withPlainLineEnds(typed.before), text));
}

bool matchesIntent(const Rule &rule, const CommandIntent &command)
{
    return rule.match->isFoundIn(withPlainLineEnds(command.command));
}

QStringList packsOfIntent(const Intent &intent)
{
    if (const auto *click = std::get_if<ClickIntent>(&intent))
        return packsOf(*click);
    if (const auto *typed = std::get_if<TypeIntent>(&intent))
        return packsOf(*typed);
    return packsOf(std::get<CommandIntent>(intent));
}

/// Allowing one pack must not let another through with it.
bool matchesPacks(const Rule &rule, const QStringList &found)
{
    const auto isNamed = [&](const QString &pack) { return rule.packs.contains(pack); };
    return std::ranges::any_of(found, isNamed) &&
           (rule.verdict != Verdict::Allow || std::ranges::all_of(found, isNamed));
}

RuleKind ruleKindOf(const Intent &intent)
{
    if (std::holds_alternative<ClickIntent>(intent))
        return RuleKind::Click;
    if (std::holds_alternative<KeyIntent>(intent))
        return RuleKind::Key;
    return std::holds_alternative<TypeIntent>(intent) ? RuleKind::Type : RuleKind::Command;
}

/// In the policy's order. A text may hold commands of several packs, and each has its own first rule.
/// With each rule come the packs that it matched.
std::map<const Rule *, QStringList> decidingRules(const QList<Rule> &rules, const Intent &intent)
{
    const RuleKind kind = ruleKindOf(intent);
    const auto usesPack = [kind](const Rule &rule) { return rule.kind == kind && !rule.packs.isEmpty(); };
    const QStringList packs = std::ranges::any_of(rules, usesPack) ? packsOfIntent(intent) : QStringList();
    std::map<const Rule *, QStringList> deciding;
    const auto addFirstFor = [&](const QStringList &found) {
        const auto first = std::ranges::find_if(rules, [&](const Rule &rule) {
            const auto matches = [&](const auto &one) { return matchesIntent(rule, one); };
            return rule.kind == kind &&
                   (rule.packs.isEmpty() ? !rule.match || std::visit(matches, intent) : matchesPacks(rule, found));
        });
        if (first == rules.end())
            return;
        QStringList &matched = deciding[&*first];
        std::ranges::copy_if(found, std::back_inserter(matched),
                             [&](const QString &pack) { return first->packs.contains(pack); });
        matched.sort();
    };
    if (kind == RuleKind::Click || packs.isEmpty()) {
        addFirstFor(packs);
    } else {
        for (const QString &pack : packs)
            addFirstFor({pack});
    }
    return deciding;
}

bool matchesTransfer(const Rule &rule, const Transfer &transfer)
{
    // Without its zero bytes, UTF-16 text reads like any other.
    const auto content = [&] { return QByteArray(transfer.content).replace('\0', "").replace("\r\n", "\n"); };
    const auto isContained = [&](const QString &kind) { return containsSensitive(kind, content()); };
    return (!rule.direction || rule.direction == transfer.direction) &&
           (!rule.match || (!transfer.name.isEmpty() && rule.match->isFoundIn(transfer.name)) ||
            rule.match->isFoundInBytes(content())) &&
           (rule.contains.isEmpty() || std::ranges::any_of(rule.contains, isContained));
}

QString verdictPhrase(Verdict verdict)
{
    return verdict == Verdict::Allow ? "allows" : verdict == Verdict::Ask ? "asks a person about" : "denies";
}

} // namespace

Decision Rule::decision() const
{
    Decision own(verdict, DecidedBy::Rule,
                 reason.isEmpty() ? formatted("The rule %1 %2 this.", inQuotes(name), verdictPhrase(verdict))
                                  : visibleText(reason));
    own.rule = name;
    own.demand = demand;
    return own;
}

Result<std::shared_ptr<const Policy>> Policy::parse(const PolicySource &source)
{
    if (source.files.isEmpty())
        return badInput("The policy has no file.");
    auto policy = std::make_shared<Policy>();
    PolicySettings &settings = policy->m_settings;
    settings.isFromSession = source.isFromSession;
    for (auto file = source.files.rbegin(); file != source.files.rend(); ++file) {
        GB_LET(const TomlValue root, TomlValue::parse(file->bytes, file->origin));
        if (file == source.files.rbegin())
            GB_TRY(applyBase(root["extends"], settings));
        settings.name = QFileInfo(file->origin).completeBaseName();
        settings.description.clear();
        GB_TRY(applyPolicyFile(root, settings));
    }
    for (const HostPattern &host : std::as_const(settings.network.allow)) {
        const auto leadsThere = [&](const Route &route) { return route.from.overlaps(host); };
        if (isLocalHost(host.host()) && std::ranges::none_of(settings.network.routes, leadsThere))
            settings.warnings +=
                formatted("%1 stays closed unless [network.map] has an entry for it.", host.toString());
    }
    return policy;
}

Result<std::shared_ptr<const Policy>> Policy::amended(const QString &origin, const QByteArray &toml) const
{
    auto policy = std::make_shared<Policy>(*this);
    GB_LET(const TomlValue root, TomlValue::parse(toml, origin));
    GB_TRY(applyPolicyFile(root, policy->m_settings));
    return policy;
}

QString Policy::resolvedText() const
{
    return writePolicy(m_settings);
}

Demand Policy::everyDemand() const
{
    Demand all = m_settings.demand;
    for (const Rule &rule : m_settings.rules)
        all = all.joinedWith(rule.demand);
    return all;
}

Decision Policy::decide(const Intent &intent, const QString &site) const
{
    const QList<Decision> parts = decideParts(intent, site);
    return std::accumulate(parts.begin() + 1, parts.end(), parts.first(), stricterOf);
}

QList<Decision> Policy::decideParts(const Intent &intent, const QString &site) const
{
    QList<Decision> parts;
    for (const auto &[rule, packs] : decidingRules(m_settings.rules, intent)) {
        parts += rule->decision();
        parts.last().pack = packs.join(',');
        parts.last().holdsEffect = rule->holdsEffect && m_settings.holdsEffects;
    }
    const auto *click = std::get_if<ClickIntent>(&intent);
    if (parts.isEmpty() && click && click->label.value_or("").trimmed().isEmpty()) {
        const Verdict verdict = m_settings.unreadableClicks;
        parts += Decision(verdict, "clicks.unreadable",
                          formatted("The policy %1 clicks on what has no readable label.", verdictPhrase(verdict)));
    }
    if (parts.isEmpty())
        return {Decision(Verdict::Allow)};
    for (Decision &part : parts) {
        if (part.verdict == Verdict::Ask && hasGrant({part.rule, site, part.pack})) {
            part.verdict = Verdict::Allow;
            part.reason = "The policy has a grant for this.";
        }
    }
    return parts;
}

bool Policy::hasGrant(const GrantScope &scope, quint16 port) const
{
    return std::ranges::any_of(m_settings.grants, [&](const PolicyGrant &grant) {
        const auto isGranted = [&grant](const QString &pack) { return grant.packs.contains(pack); };
        if (grant.rule != scope.rule || grant.shape != scope.shape ||
            (!grant.packs.isEmpty() && !std::ranges::all_of(scope.pack.split(','), isGranted)))
            return false;
        if (scope.site.isEmpty())
            return grant.hosts.isEmpty();
        return findMatch(grant.hosts, {scope.site, port}, BarePorts::All) ||
               findMatch(grant.hosts, {siteOf(scope.site), port}, BarePorts::All);
    });
}

bool Policy::judgesClicks() const
{
    return m_settings.unreadableClicks != Verdict::Allow ||
           std::ranges::any_of(m_settings.rules, [](const Rule &rule) { return rule.kind == RuleKind::Click; });
}

bool Policy::needsAround(const QString &label) const
{
    const auto usesPack = [](const Rule &rule) { return rule.kind == RuleKind::Click && !rule.packs.isEmpty(); };
    return std::ranges::any_of(m_settings.rules, usesPack) && isVagueLabel(label);
}

Decision Policy::decideTransfer(const Transfer &transfer) const
{
    const bool isFile = transfer.kind == Transfer::Kind::File;
    const bool inward = transfer.direction == Direction::ToGuest;
    const TransferSettings &settings = isFile ? m_settings.files : m_settings.clipboard;
    const QString table = isFile ? "files" : "clipboard";
    const Verdict verdict = inward ? settings.toGuest : settings.fromGuest;
    Decision byDirection{verdict, table + (inward ? ".to_guest" : ".from_guest"),
                         formatted("The policy %1 %2 %3 the sandbox.", verdictPhrase(verdict),
                                   isFile ? "files" : "clipboard text", inward ? "entering" : "leaving")};
    if (verdict == Verdict::Deny)
        return byDirection;
    if (transfer.content.size() > settings.maxSize)
        return {Verdict::Deny, table + ".max_size", formatted("It is larger than %1.", describeSize(settings.maxSize))};
    for (const Rule &rule : m_settings.rules) {
        if (rule.kind == (isFile ? RuleKind::File : RuleKind::Clipboard) && matchesTransfer(rule, transfer))
            return rule.decision();
    }
    return byDirection;
}

Decision Policy::decideConnection(const Endpoint &endpoint) const
{
    const auto listed = [](Verdict verdict, const HostPattern *pattern) {
        return Decision{verdict, "network." + verdictName(verdict),
                        formatted("The policy %1 %2.", verdictPhrase(verdict), pattern->toString())};
    };
    if (const auto *pattern = findMatch(network().deny, endpoint, BarePorts::All))
        return listed(Verdict::Deny, pattern);
    if (isLocalHost(endpoint.host) && !routeFor(endpoint))
        return {Verdict::Deny, DecidedBy::LocalAddress,
                "Local and private addresses are closed unless the policy maps them."};
    if (const auto *pattern = findMatch(network().ask, endpoint, BarePorts::Web))
        return listed(Verdict::Ask, pattern);
    for (const HostList *open : {&network().allow, &network().readOnly, &network().trust}) {
        if (const auto *pattern = findMatch(*open, endpoint, BarePorts::Web))
            return listed(Verdict::Allow, pattern);
    }
    return {network().fallback, DecidedBy::NetworkDefault,
            formatted("The policy %1 hosts that it does not list.", verdictPhrase(network().fallback))};
}

RequestDecision Policy::decideRequest(const Request &request, const CallCounts &calls) const
{
    const RequestReading reading = RequestReading::of(*this, request, calls);
    return {evaluateRequest(*this, request, reading, {}).decision, reading.byRules.counted};
}

bool Policy::hasRulesFor(const Endpoint &endpoint) const
{
    const auto names = [&](const HostList &hosts) { return findMatch(hosts, endpoint, BarePorts::All) != nullptr; };
    return !tunnels(endpoint) &&
           (names(network().readOnly) || std::ranges::any_of(m_settings.rules, names, &Rule::hosts));
}

bool Policy::hasRulesForAnyHost() const
{
    const auto watchesAnyHost = [](const Rule &rule) {
        return rule.holdsEffect || (rule.kind == RuleKind::Request && rule.hosts.isEmpty());
    };
    return network().writes != Verdict::Allow || std::ranges::any_of(m_settings.rules, watchesAnyHost);
}

bool Policy::tunnels(const Endpoint &endpoint) const
{
    return findMatch(network().tunnel, endpoint, BarePorts::All) != nullptr;
}

bool Policy::inspects(const Endpoint &endpoint) const
{
    const auto route = routeFor(endpoint);
    return !tunnels(endpoint) && (hasRulesForAnyHost() || findMatch(network().inspect, endpoint, BarePorts::All) ||
                                  hasRulesFor(endpoint) || (route && route->isPlain));
}

std::optional<Route> Policy::routeFor(const Endpoint &endpoint) const
{
    for (const Route &route : network().routes) {
        if (route.from.matches(endpoint, BarePorts::Web))
            return route;
    }
    return std::nullopt;
}

Decision Policy::probeConnection(const QString &untrustedEndpoint) const
{
    const auto endpoint = Endpoint::parse(untrustedEndpoint, httpsPort);
    return endpoint ? decideConnection(*endpoint)
                    : Decision{Verdict::Deny, DecidedBy::MalformedHost, endpoint.error().message};
}

Decision Policy::probeRequest(const QJsonObject &untrustedRequest) const
{
    const auto request = Request::fromProbe(untrustedRequest);
    if (!request)
        return {Verdict::Deny, DecidedBy::MalformedHost, request.error().message};
    Decision host = decideConnection(request->endpoint);
    if (host.verdict == Verdict::Deny || (request->isSecure && !inspects(request->endpoint)))
        return host;
    const Decision rules = decideRequest(*request, {}).decision;
    return rules.rule.isEmpty() || rules.verdict < host.verdict ? host : rules;
}

} // namespace glovebox
