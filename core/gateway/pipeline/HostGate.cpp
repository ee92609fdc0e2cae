#include "gateway/pipeline/HostGate.h"

namespace glovebox {

Decision abandonedWhileHeld(const Decision &held)
{
    return held.turned(Verdict::Deny, "The connection ended while it waited for a person.");
}

HostGate::HostGate(std::shared_ptr<const Policy> policy, std::shared_ptr<GatewayDelegate> delegate)
    : m_policy(std::move(policy)), m_questions(std::make_shared<HostApprovalBatcher>(std::move(delegate)))
{
}

void HostGate::setPolicy(std::shared_ptr<const Policy> policy)
{
    m_policy = std::move(policy);
    forgetLinksOfClosedPages();
    m_questions->withdraw([this](const Endpoint &endpoint) { return judgeHost(endpoint).verdict != Verdict::Ask; });
}

void HostGate::trust(const Endpoint &endpoint, const QString &by)
{
    HostGrant grant = HostGrant::of(endpoint, false);
    grant.access = SiteAccess::Trusted;
    grant.by = by;
    m_questions->grant(grant);
}

bool HostGate::revoke(const QString &grant)
{
    if (!m_questions->revoke(grant))
        return false;
    forgetLinksOfClosedPages();
    return true;
}

void HostGate::forgetLinksOfClosedPages()
{
    m_links.forgetSites([this](const Endpoint &site) { return judgeHost(site).verdict != Verdict::Allow; });
}

void HostGate::withdrawQuestions()
{
    m_questions->withdraw([](const Endpoint &) { return true; });
}

const HostGrant *HostGate::grantFor(const Endpoint &endpoint) const
{
    return m_questions->grantFor(endpoint, m_policy->decideConnection(endpoint));
}

Decision HostGate::judgeHost(const Endpoint &endpoint) const
{
    Decision decision = m_policy->decideConnection(endpoint);
    const HostGrant *grant = decision.verdict == Verdict::Ask ? m_questions->grantFor(endpoint, decision) : nullptr;
    if (grant)
        return {Verdict::Allow, "grant", formatted("A person allowed %1.", grant->toString())};
    return decision;
}

Decision HostGate::judgeHost(const GuestRequest &request) const
{
    const Endpoint &endpoint = request.facts.endpoint;
    Decision decision = judgeHost(endpoint);
    if (decision.verdict != Verdict::Ask || !request.context.isFromOtherSite)
        return decision;
    if (m_questions->wasRefused(endpoint))
        return decision.turned(Verdict::Deny, "This site was refused before, so a page cannot ask for it again.");
    if (request.context.writes)
        return m_policy->network().denyBackground ? trackingDenial() : decision;
    if (mayBePageLoad(request, decision) && m_links.find(request))
        return {Verdict::Allow, DecidedBy::PageHosts, "A page of an allowed site spells out this address."};
    return decision;
}

bool HostGate::mayBePageLoad(const GuestRequest &request, const Decision &held) const
{
    return learnsPageHosts() && held.source == DecidedBy::NetworkDefault && request.context.isFromOtherSite &&
           m_links.isNamed(request.facts.endpoint.host);
}

Task<Decision> HostGate::admit(Endpoint endpoint, CancelToken cancel)
{
    while (true) {
        const Decision decision = judgeHost(endpoint);
        if (decision.verdict != Verdict::Ask)
            co_return decision;
        if (cancel.isCancelled())
            co_return abandonedWhileHeld(decision);
        const auto answer = co_await m_questions->ask({.decision = decision, .hosts = {endpoint}}, cancel);
        if (answer && !answer->isApproved)
            co_return decision.turned(Verdict::Deny, answer->reason);
    }
}

Task<std::optional<ApprovalResult>> HostGate::askAboutHost(const GuestRequest *request, const Decision &held,
                                                           CancelToken cancel)
{
    const Endpoint &endpoint = request->facts.endpoint;
    NetworkApprovalRequest question{.decision = held, .hosts = {endpoint}, .isForPages = mayBePageLoad(*request, held)};
    if (question.isForPages) {
        question.decision.reason = "A page named this host, but not the whole address that is now asked of it.";
        // The site's scripts will want their other hosts too, and one card is enough.
        for (const Endpoint &other : m_links.prefixHostsBeside(endpoint.host)) {
            const Decision decision = judgeHost(other);
            if (decision.verdict == Verdict::Ask && decision.rule == held.rule && !m_questions->wasRefused(other))
                question.hosts += other;
        }
    } else if (m_policy->inspects(endpoint)) {
        question.accesses = {SiteAccess::ReadOnly};
        if (m_policy->network().writes == Verdict::Ask)
            question.accesses += SiteAccess::Trusted;
    }
    return m_questions->ask(question, std::move(cancel));
}

bool HostGate::learnsPageHosts() const
{
    return m_policy->network().pageHosts && m_policy->network().fallback == Verdict::Ask;
}

} // namespace glovebox
