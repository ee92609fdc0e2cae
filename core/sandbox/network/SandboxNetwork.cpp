#include "sandbox/network/SandboxNetwork.h"

#include "gateway/packets/NameTable.h"
#include "policy/PolicyWriter.h"
#include "sandbox/ApprovalService.h"

namespace glovebox {

std::shared_ptr<SandboxNetwork> SandboxNetwork::open(const std::shared_ptr<SandboxContext> &context,
                                                     const NetworkServices &services)
{
    auto network = std::make_shared<SandboxNetwork>();
    network->m_context = context.get();
    network->m_delegate = std::make_shared<NetworkApprovals>(context);
    network->m_gateway = std::make_shared<Gateway>(services, context->options.policy, network->m_delegate);
    network->setSuspended(context->control->isHalted());
    return network;
}

Task<Result<>> SandboxNetwork::serve(PacketLink &link, QSet<quint16> forwardedPorts, CancelToken cancel)
{
    m_gateway->cutConnections();
    m_delegate->clearFailure();
    link.attach(m_gateway);
    m_forwardedPorts = std::move(forwardedPorts);
    return forwardPorts(std::move(cancel));
}

Task<Result<>> SandboxNetwork::forwardPorts(CancelToken cancel)
{
    const auto policy = m_context->options.policy;
    GuestHelper &helper = m_context->desktop->helper();
    const RpcOptions options{.timeout = 60s, .cancel = cancel};
    for (const Route &route : policy->network().routes) {
        const quint16 port = route.from.port() != 0 ? route.from.port() : httpPort;
        if (route.from.host() != "localhost" || route.from.isWildcard() || m_forwardedPorts.contains(port))
            continue;
        const auto listening =
            co_await helper.call("forward", {{"port", port}, {"address", hostLocalhostAddress}}, options);
        if (!listening)
            co_return within(formatted("The guest cannot listen on its port %1", port), listening.error());
        m_forwardedPorts += port;
    }
    co_return {};
}

Task<Result<>> SandboxNetwork::changePolicy(std::shared_ptr<const Policy> policy, QString change, Principal by)
{
    // The log keeps its order, and nothing is sent before its own record. So this can apply at once, and a second
    // change builds on it.
    auto recorded = m_context->log->append({.kind = EventKind::PolicyChanged,
                                            .facts = {{"policy", policy->name()}, {"by", by.name()}},
                                            .texts = {{"summary", change}, {"policy_text", policy->resolvedText()}}});
    // A name can pass to another rule, most easily one that is named after its line.
    m_context->grants->removeIf([&](const TimedGrant &grant) {
        return writeRulesNamed(m_context->policy().settings(), grant.scope.rule) !=
               writeRulesNamed(policy->settings(), grant.scope.rule);
    });
    const auto before = std::exchange(m_context->options.policy, policy);
    m_gateway->setPolicy(policy);
    m_delegate->activity().touch();
    if (const auto written = co_await recorded; !written) {
        if (m_context->options.policy == policy)
            m_gateway->setPolicy(m_context->options.policy = before);
        co_return Failure(written.error());
    }
    const auto forwarded = co_await forwardPorts({});
    co_return forwarded ? forwarded : within("The policy is in force, but a port is not forwarded", forwarded.error());
}

Task<Result<>> SandboxNetwork::revoke(QString grant, Principal by)
{
    if (!m_gateway->revoke(grant))
        co_return failure(ErrorKind::NotFound, "Nothing named %1 was granted.", inQuotes(grant));
    m_delegate->activity().touch();
    GB_CO_TRY(co_await m_context->log->append(
        {.kind = EventKind::NetworkRevoked, .facts = {{"by", by.name()}}, .texts = {{"summary", grant}}}));
    co_return {};
}

Task<Result<>> SandboxNetwork::trust(Endpoint endpoint, Principal by)
{
    const QString &host = endpoint.host;
    GB_CO_TRY(co_await m_context->log->append({.kind = EventKind::Grant,
                                               .facts = {{"rule", ruleNameOf(DecidedBy::Writes)}, {"by", by.name()}},
                                               .texts = {{"site", host}, {"summary", "Trusted " + host}}}));
    m_gateway->gate().trust(endpoint, by.name());
    m_delegate->activity().touch();
    co_return {};
}

Task<Result<>> SandboxNetwork::allowWrite(QString id, Principal by)
{
    GB_CO_LET(const RefusedWrites::Entry entry, m_delegate->activity().refusedWrites().take(id));
    m_delegate->activity().touch();
    const QString &host = entry.endpoint.host;
    if (!entry.write.hasAction)
        co_return co_await trust(entry.endpoint, by);
    const QList<GrantScope> scopes{{ruleNameOf(DecidedBy::Writes),
                                    entry.write.shape == webSocketShape ? siteOf(host) : host,
                                    {},
                                    entry.write.shape}};
    GB_CO_TRY(co_await ApprovalService(m_context).grant(scopes, Grants::longest, by));
    co_return {};
}

Task<> SandboxNetwork::stop()
{
    m_gateway->stop();
    m_delegate->activity().touch();
    return m_gateway->waitUntilIdle(2s);
}

QJsonObject SandboxNetwork::toJson() const
{
    const HostGate &gate = m_gateway->gate();
    const auto canAllow = [&gate](const Endpoint &endpoint, const QString &latestRule) {
        const Decision decision = gate.judgeHost(endpoint);
        return (decision.verdict != Verdict::Allow || latestRule == "network.deny_background") &&
               decision.source == DecidedBy::NetworkDefault;
    };
    QJsonObject json = activity().toJson(canAllow, std::bind_front(&Gateway::inspects, m_gateway));
    QJsonArray grants;
    for (const HostGrant &grant : gate.grants())
        grants += QJsonObject{{"name", grant.toString()}, {"site", grant.isSite}, {"access", accessName(grant.access)}};
    json["grants"] = grants;
    if (!m_delegate->failureMessage().isEmpty())
        json["failure"] = m_delegate->failureMessage();
    return json;
}

} // namespace glovebox
