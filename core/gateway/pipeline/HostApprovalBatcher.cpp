#include "gateway/pipeline/HostApprovalBatcher.h"

#include "base/Ids.h"

#include <algorithm>

namespace glovebox {

namespace {

constexpr Milliseconds quietBeforeAsking = 400ms;
constexpr int maxQuietSpells = 5;
constexpr qsizetype maxHostsOnCard = 40;
constexpr qsizetype maxHostCards = 8;
constexpr qsizetype maxRememberedRefusals = 1000;

bool isUnlisted(const Decision &decision)
{
    return decision.source == DecidedBy::NetworkDefault;
}

} // namespace

HostGrant HostGrant::of(const Endpoint &endpoint, bool wholeSite)
{
    return {wholeSite ? siteOf(endpoint.host) : endpoint.host, wholeSite,
            endpoint.isWeb() ? quint16(0) : endpoint.port};
}

QString HostGrant::toString() const
{
    return port == 0 ? name : Endpoint{name, port}.toString();
}

struct HostApprovalBatcher::Card {
    NetworkApprovalRequest question;
    bool isGathering = true;
    CancelToken withdrawn;
    Completion<std::optional<ApprovalResult>> answer;
};

HostApprovalBatcher::HostApprovalBatcher(std::shared_ptr<GatewayDelegate> delegate) : m_delegate(std::move(delegate)) {}

Task<std::optional<ApprovalResult>> HostApprovalBatcher::ask(NetworkApprovalRequest question, CancelToken cancel)
{
    const Endpoint endpoint = question.hosts.first();
    const Decision &decision = question.decision;
    const auto covers = [&](const std::shared_ptr<Card> &card) {
        const bool bySite = card->question.offersSites && isUnlisted(decision);
        return std::ranges::any_of(card->question.hosts, [&](const Endpoint &listed) {
            return HostGrant::of(listed, bySite).covers(endpoint);
        });
    };
    const auto hasRoom = [&](const std::shared_ptr<Card> &card) {
        return card->isGathering && card->question.decision.rule == decision.rule &&
               card->question.accesses == question.accesses && card->question.isForPages == question.isForPages &&
               card->question.hosts.size() < maxHostsOnCard;
    };

    std::shared_ptr<Card> card;
    if (const auto covering = std::ranges::find_if(m_cards, covers); covering != m_cards.end()) {
        card = *covering;
    } else if (const auto open = std::ranges::find_if(m_cards, hasRoom); open != m_cards.end()) {
        card = *open;
    } else if (m_cards.size() >= maxHostCards) {
        co_return ApprovalResult{false, "Too many hosts already wait for a person."};
    } else {
        card = std::make_shared<Card>(Card{question});
        card->question.hosts = {endpoint};
        card->question.offersSites = isUnlisted(decision) && !question.isForPages;
        m_cards += card;
        detach(present(card));
    }
    QList<Endpoint> &listed = card->question.hosts;
    for (const Endpoint &host : std::as_const(question.hosts)) {
        const bool bySite = card->question.offersSites && isUnlisted(decision);
        const auto isSame = [&](const Endpoint &other) { return HostGrant::of(other, bySite).covers(host); };
        if (card->isGathering && listed.size() < maxHostsOnCard && std::ranges::none_of(listed, isSame))
            listed += host;
    }
    co_return (co_await card->answer.waitFor(noTimeout, cancel)).value_or(std::nullopt);
}

Task<> HostApprovalBatcher::present(std::shared_ptr<Card> card)
{
    const auto self = shared_from_this();
    NetworkApprovalRequest &question = card->question;
    qsizetype gathered = 0;
    for (int spell = 0; spell < maxQuietSpells && gathered != question.hosts.size(); ++spell) {
        gathered = question.hosts.size();
        if (!co_await sleepFor(quietBeforeAsking, card->withdrawn))
            co_return;
    }
    card->isGathering = false;
    question.fingerprint = randomBytes(16).toHex();
    const ApprovalResult answer = co_await m_delegate->ask(question, card->withdrawn);
    if (card->withdrawn.isCancelled())
        co_return;

    m_cards.removeOne(card);
    for (const Endpoint &endpoint : std::as_const(question.hosts)) {
        HostGrant granted = HostGrant::of(endpoint, question.offersSites && !answer.hostsOnly);
        granted.access = answer.access;
        granted.isForPages = question.isForPages;
        granted.by = answer.by;
        if (answer.isApproved)
            grant(granted);
        else if (m_refused.size() < maxRememberedRefusals && !wasRefused(endpoint))
            m_refused += HostGrant::of(endpoint, true);
    }
    card->answer.complete(answer);
}

void HostApprovalBatcher::withdraw(const std::function<bool(const Endpoint &)> &isSettled)
{
    for (const auto &card : QList(m_cards)) {
        if (std::ranges::any_of(card->question.hosts, isSettled)) {
            m_cards.removeOne(card);
            card->withdrawn.cancel();
            card->answer.complete(std::nullopt);
        }
    }
}

const HostGrant *HostApprovalBatcher::grantFor(const Endpoint &endpoint, const Decision &decision) const
{
    // The latest choice counts.
    for (auto grant = m_grants.rbegin(); grant != m_grants.rend(); ++grant) {
        if (grant->covers(endpoint) && (!grant->isSite || isUnlisted(decision)))
            return &*grant;
    }
    return nullptr;
}

void HostApprovalBatcher::grant(const HostGrant &grant)
{
    m_grants.removeIf(
        [&](const HostGrant &one) { return one.isSite == grant.isSite && one.toString() == grant.toString(); });
    m_grants += grant;
}

bool HostApprovalBatcher::revoke(const QString &grant)
{
    return m_grants.removeIf([&](const HostGrant &one) { return one.toString() == grant; }) > 0;
}

} // namespace glovebox
