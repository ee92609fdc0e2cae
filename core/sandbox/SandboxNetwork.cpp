#include "sandbox/SandboxNetwork.h"

#include "network/NameTable.h"
#include "policy/PolicyWriter.h"
#include "sandbox/ApprovalService.h"

namespace glovebox {

namespace {

/// Listens on a port of the guest's loopback and passes each connection to the gateway, where it is judged like any
/// other. Every Debian system has this much of Perl.
constexpr auto guestForwarder = R"perl(
use IO::Socket::INET;
my ($gateway, $port) = @ARGV;
my $listener = IO::Socket::INET->new(LocalAddr => "127.0.0.1:$port", Listen => 128, ReuseAddr => 1) or die "$@\n";
exit if fork;
open $_, '+<', '/dev/null' for \*STDOUT, \*STDERR;
$SIG{CHLD} = 'IGNORE';
while (1) {
    my $near = $listener->accept or next;
    next if fork // 1;
    my $far = IO::Socket::INET->new("$gateway:$port") or exit;
    my ($from, $to) = fork ? ($near, $far) : ($far, $near);
    while (sysread $from, my $bytes, 65536) { print $to $bytes or last }
    shutdown $to, 1;
    exit;
}
)perl";

} // namespace

std::shared_ptr<SandboxNetwork> SandboxNetwork::open(const std::shared_ptr<SandboxContext> &context,
                                                     const NetworkServices &services)
{
    auto network = std::make_shared<SandboxNetwork>();
    network->m_context = context;
    network->m_overseer = std::make_shared<NetworkOverseer>(context);
    network->m_gateway = std::make_shared<Gateway>(services, context->options.policy, network->m_overseer);
    network->setSuspended(context->control->isHalted());
    return network;
}

Task<Result<>> SandboxNetwork::serve(PacketLink &link, QSet<quint16> forwardedPorts, CancelToken cancel)
{
    m_gateway->cutConnections();
    link.attach(m_gateway);
    m_forwardedPorts = std::move(forwardedPorts);
    return forwardPorts(std::move(cancel));
}

Task<Result<>> SandboxNetwork::forwardPorts(CancelToken cancel)
{
    const auto context = m_context.lock();
    const auto policy = context->options.policy;
    GuestHelper &helper = context->desktop->helper();
    const RpcOptions options{.timeout = 60s, .cancel = cancel};
    for (const Route &route : policy->network().routes) {
        const quint16 port = route.from.port() != 0 ? route.from.port() : httpPort;
        if (route.from.host() != "localhost" || route.from.isWildcard() || m_forwardedPorts.contains(port))
            continue;
        const QJsonArray argv{"perl", "-e", guestForwarder, hostLocalhostAddress, QString::number(port)};
        GB_CO_LET(const Message started,
                  co_await helper.call("process.start", {{"argv", argv}, {"root", true}}, options));
        const QJsonObject process{{"process", started.json["process"]}};
        GB_CO_LET(const Message ended, co_await helper.call("process.read", process, options));
        if (ended.json["exit"] != 0)
            co_return failure("The guest cannot listen on its port %1: %2", port, inQuotes(ended.blob.trimmed()));
        m_forwardedPorts += port;
    }
    co_return {};
}

Task<Result<>> SandboxNetwork::changePolicy(std::shared_ptr<const Policy> policy, QString change, QString by)
{
    const auto context = m_context.lock();
    // The log keeps its order, and nothing is sent before its own record. So this can apply at once, and a second
    // change builds on it.
    auto recorded = context->log->append({.kind = "policy.changed",
                                          .facts = {{"policy", policy->name()}, {"by", by}},
                                          .texts = {{"summary", change}, {"policy_text", policy->resolvedText()}}});
    // A name can pass to another rule, most easily one that is named after its line.
    context->grants->removeIf([&](const RuleGrant &grant) {
        return grant.sandbox == context->id && writeRulesNamed(context->policy().settings(), grant.scope.rule) !=
                                                   writeRulesNamed(policy->settings(), grant.scope.rule);
    });
    const auto before = std::exchange(context->options.policy, policy);
    m_gateway->setPolicy(policy);
    m_overseer->activity().touch();
    if (const auto written = co_await recorded; !written) {
        if (context->options.policy == policy)
            m_gateway->setPolicy(context->options.policy = before);
        co_return Failure(written.error());
    }
    const auto forwarded = co_await forwardPorts({});
    co_return forwarded ? forwarded : within("The policy is in force, but a port is not forwarded", forwarded.error());
}

Task<Result<>> SandboxNetwork::revoke(QString grant, QString by)
{
    const auto context = m_context.lock();
    if (!m_gateway->revoke(grant))
        co_return failure(ErrorKind::NotFound, "Nothing named %1 was granted.", inQuotes(grant));
    m_overseer->activity().touch();
    GB_CO_TRY(co_await context->log->append(
        {.kind = "network.revoked", .facts = {{"by", by}}, .texts = {{"summary", grant}}}));
    co_return {};
}

Task<Result<>> SandboxNetwork::trust(Endpoint endpoint, QString by)
{
    const QString &host = endpoint.host;
    const auto context = m_context.lock();
    GB_CO_TRY(co_await context->log->append({.kind = "grant",
                                             .facts = {{"rule", writesRule}, {"by", by}},
                                             .texts = {{"site", host}, {"summary", "Trusted " + host}}}));
    m_gateway->gate().trust(endpoint, by);
    m_overseer->activity().touch();
    co_return {};
}

Task<Result<>> SandboxNetwork::allowWrite(QString id, QString by)
{
    const auto context = m_context.lock();
    GB_CO_LET(const RefusedWrites::Entry entry, m_overseer->activity().refusedWrites().take(id));
    m_overseer->activity().touch();
    const QString &host = entry.endpoint.host;
    if (!entry.write.hasAction)
        co_return co_await trust(entry.endpoint, by);
    const QList<GrantScope> scopes{
        {writesRule, entry.write.shape == webSocketShape ? siteOf(host) : host, {}, entry.write.shape}};
    GB_CO_TRY(co_await ApprovalService(context.get()).grant(scopes, Grants::longest, {by}));
    co_return {};
}

Task<> SandboxNetwork::stop()
{
    m_gateway->stop();
    m_overseer->activity().touch();
    return m_gateway->waitUntilIdle(2s);
}

QJsonObject SandboxNetwork::toJson() const
{
    const Gate &gate = m_gateway->gate();
    QJsonObject json = activity().toJson([&gate](const Endpoint &endpoint, const QString &latestRule) {
        const Decision decision = gate.judgeHost(endpoint);
        return (decision.verdict != Verdict::Allow || latestRule == "network.deny_background") &&
               decision.rule == "network.default";
    });
    QJsonArray grants;
    for (const Grant &grant : gate.grants())
        grants += QJsonObject{{"name", grant.toString()}, {"site", grant.isSite}, {"access", accessName(grant.access)}};
    json["grants"] = grants;
    if (!m_overseer->failureMessage().isEmpty())
        json["failure"] = m_overseer->failureMessage();
    return json;
}

} // namespace glovebox
