#include "policy/Amendments.h"

#include "policy/PolicyWriter.h"
#include "policy/writes/RecordedRequest.h"

#include <QSet>

#include <map>

namespace glovebox {

namespace {

HostPattern patternFor(const Endpoint &endpoint)
{
    return *HostPattern::parse(endpoint.isWeb() ? endpoint.urlHost() : endpoint.toString());
}

/// The pattern, and one for the hosts below it unless those belong to different owners.
QStringList withSubdomains(const HostPattern &pattern)
{
    const QString below = "x." + pattern.host();
    if (pattern.isWildcard() || isAddress(pattern.host()) || siteOf(below) == below)
        return {pattern.toString()};
    const QString top = pattern.toString().mid(pattern.host() == "www." + siteOf(below) ? 4 : 0);
    return {top, "*." + top};
}

template <typename T>
void addOnce(QList<T> &list, const T &item)
{
    if (!list.contains(item))
        list += item;
}

/// `list` is a key of [network].
Result<std::shared_ptr<const Policy>> withSites(const Policy &policy, const QString &list, const QStringList &sites)
{
    QStringList hosts;
    for (const QString &site : sites) {
        GB_LET(const HostPattern pattern, HostPattern::parse(site));
        if (isLocalHost(pattern.host()) &&
            !policy.routeFor({pattern.host(), pattern.port() != 0 ? pattern.port() : httpPort}))
            return badInput("%1 is local or private. Use --forward PORT, or [network.map] in a policy.",
                            inQuotes(site));
        hosts += withSubdomains(pattern);
    }
    return policy.amended("--" + QString(list).replace('_', '-'),
                          formatted("network.%1 = %2", list, tomlList(hosts)).toUtf8());
}

} // namespace

Result<std::shared_ptr<const Policy>> withOpenings(const Policy &policy, const QStringList &sites,
                                                   const QList<quint16> &ports)
{
    QStringList forwarded;
    QString routes;
    for (const quint16 port : QSet(ports.begin(), ports.end())) {
        forwarded += formatted("localhost:%1", port);
        routes += formatted("\"localhost:%1\" = \"localhost:%1\"\n", port);
    }
    const QString toml = formatted("[network]\nallow = %1\n[network.map]\n%2", tomlList(forwarded), routes);
    GB_LET(const auto opened, policy.amended("--forward", toml.toUtf8()));
    return withSites(*opened, "allow", sites);
}

Result<std::shared_ptr<const Policy>> withAccess(const Policy &policy, const QStringList &readOnly,
                                                 const QStringList &trusted)
{
    GB_LET(const auto reading, withSites(policy, "read_only", readOnly));
    return withSites(*reading, "trust", trusted);
}

Result<std::shared_ptr<const Policy>> withAllowed(const Policy &policy, const Endpoint &endpoint, bool wholeSite)
{
    const QStringList allowed = wholeSite ? withSubdomains(patternFor({siteOf(endpoint.host), endpoint.port}))
                                          : QStringList{patternFor(endpoint).toString()};
    GB_LET(auto wider, policy.amended("allow", ("network.allow = " + tomlList(allowed)).toUtf8()));
    if (const Decision decision = wider->decideConnection(endpoint); decision.verdict != Verdict::Allow) {
        return failure(ErrorKind::Refused, "%1 would not open (%2). %3 Change the policy's file and reload it.",
                       endpoint.toString(), decision.rule, decision.reason);
    }
    return wider;
}

Result<std::shared_ptr<const Policy>> withTunnel(const Policy &policy, const Endpoint &endpoint)
{
    return policy.amended("tunnel", ("network.tunnel = " + tomlList({endpoint.toString()})).toUtf8());
}

std::optional<NetworkUse> NetworkUse::fromEvent(const QJsonObject &untrusted)
{
    const auto host = canonicalHost(untrusted["host"].toString());
    const auto port = parsePort(QString::number(untrusted["port"].toInt()));
    if (untrusted["verdict"] != "allow" || !host || !port)
        return std::nullopt;
    NetworkUse use{{*host, *port}};
    use.wasTunnelled = !untrusted.contains("url");
    if (const auto recorded = RecordedRequest::fromEvent(untrusted); recorded && recorded->effectUnder({}).isWrite)
        use.shape = recorded->effectUnder({}).shape;
    return use;
}

QString draftPolicy(const Policy &original, const QList<NetworkUse> &uses)
{
    PolicySettings draft = original.settings();
    draft.name.clear();
    draft.description = "The network that one session used.";
    NetworkSettings &network = draft.network;
    network = {.deny = network.deny,
               .writes = network.writes,
               .carriedText = network.carriedText,
               .inspect = network.inspect,
               .tunnel = network.tunnel,
               .denyBackground = network.denyBackground,
               .tellAgent = network.tellAgent};

    // A rule that names a host would close it to whatever cannot be read.
    QSet<QString> unread;
    for (const NetworkUse &use : uses) {
        if (use.wasTunnelled)
            unread += use.endpoint.host;
    }
    std::map<QString, Rule> writes;
    HostList readHosts;
    for (const NetworkUse &use : uses) {
        const HostPattern host = patternFor(use.endpoint);
        addOnce(network.allow, host);
        if (const auto route = original.routeFor(use.endpoint); route && !network.routes.contains(*route))
            network.routes += *route;
        if (findMatch(original.network().readOnly, use.endpoint, BarePorts::All))
            addOnce(network.readOnly, host);
        if (original.tunnels(use.endpoint) || unread.contains(use.endpoint.host))
            continue;
        addOnce(readHosts, host);
        if (use.shape.isEmpty())
            continue;
        const QString name = "writes-" + host.toString();
        Rule &rule = writes[name];
        if (rule.name.isEmpty())
            rule = {.name = name, .kind = RuleKind::Request, .verdict = Verdict::Allow, .hosts = {host}};
        addOnce(rule.shapes, use.shape);
    }
    // The original's rules stay in front, so that the draft holds whatever they held.
    for (const auto &[name, rule] : writes)
        draft.rules += rule;
    if (!readHosts.isEmpty())
        draft.rules += {.name = "no-other-writes", .kind = RuleKind::Request, .hosts = readHosts, .write = true};
    return writePolicy(draft);
}

} // namespace glovebox
