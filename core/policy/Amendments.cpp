#include "policy/Amendments.h"

#include "policy/PolicyWriter.h"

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

} // namespace

Result<std::shared_ptr<const Policy>> withOpenings(const Policy &policy, const QStringList &sites,
                                                   const QList<quint16> &ports)
{
    QStringList allowed;
    for (const QString &site : sites) {
        GB_LET(const HostPattern pattern, HostPattern::parse(site));
        if (isLocalHost(pattern.host()) &&
            !policy.routeFor({pattern.host(), pattern.port() != 0 ? pattern.port() : httpPort}))
            return badInput("%1 is local or private. Use --forward PORT, or [network.map] in a policy.",
                            inQuotes(site));
        allowed += withSubdomains(pattern);
    }
    QString routes;
    for (const quint16 port : QSet(ports.begin(), ports.end())) {
        allowed += formatted("localhost:%1", port);
        routes += formatted("\"localhost:%1\" = \"localhost:%1\"\n", port);
    }
    return policy.amended("--allow",
                          formatted("[network]\nallow = %1\n[network.map]\n%2", tomlList(allowed), routes).toUtf8());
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

std::optional<NetworkUse> NetworkUse::fromEvent(const QJsonObject &untrusted)
{
    const auto host = canonicalHost(untrusted["host"].toString());
    const auto port = parsePort(QString::number(untrusted["port"].toInt()));
    if (untrusted["verdict"] != "allow" || !host || !port)
        return std::nullopt;
    NetworkUse use{{*host, *port}};
    use.wasTunnelled = !untrusted.contains("url");
    const auto request = Request::fromProbe({{"method", untrusted["method"]}, {"url", untrusted["url"]}});
    if (request) {
        use.request = *request;
        use.request->opensWebSocket = untrusted["websocket"].toBool();
    }
    return use;
}

QString draftPolicy(const Policy &original, const QList<NetworkUse> &uses)
{
    PolicySettings draft = original.settings();
    draft.name.clear();
    draft.description = "The network that one session used.";
    NetworkSettings &network = draft.network;
    network = {.deny = network.deny,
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
        if (!use.request || original.tunnels(use.endpoint) || unread.contains(use.endpoint.host))
            continue;
        addOnce(readHosts, host);
        // In a rule, a "*" that the guest sent would be a wildcard.
        if (!use.request->changesState() || use.request->hasAmbiguousPath || use.request->path.contains('*') ||
            use.request->path.contains('?') || !ruleMethods.contains(use.request->method))
            continue;
        const QString name = use.request->method.toLower() + '-' + host.toString();
        Rule &rule = writes[name];
        if (rule.name.isEmpty())
            rule = {.name = name,
                    .kind = RuleKind::Request,
                    .verdict = Verdict::Allow,
                    .hosts = {host},
                    .methods = {use.request->method},
                    .changesState = true};
        if (use.request->opensWebSocket)
            addOnce<QString>(rule.methods, "POST");
        addOnce(rule.paths, use.request->path);
    }
    // The original's rules stay in front, so that the draft holds whatever they held.
    for (const auto &[name, rule] : writes)
        draft.rules += rule;
    if (!readHosts.isEmpty())
        draft.rules += {.name = "no-other-writes", .kind = RuleKind::Request, .hosts = readHosts, .changesState = true};
    return writePolicy(draft);
}

} // namespace glovebox
