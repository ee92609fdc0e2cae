#include "network/HostQuestions.h"

#include "base/Ids.h"

#include <algorithm>

namespace glovebox {

namespace {

constexpr Milliseconds quietBeforeAsking = 400ms;
constexpr int mostQuietSpells = 5;
constexpr qsizetype mostHostsOnCard = 40;
constexpr qsizetype mostHostCards = 8;
constexpr qsizetype mostRememberedRefusals = 1000;

bool isUnlisted(const Decision &decision)
{
    return decision.rule == "network.default";
}

} // namespace

Grant Grant::of(const Endpoint &endpoint, bool wholeSite)
{
    return {wholeSite ? siteOf(endpoint.host) : endpoint.host, wholeSite,
            endpoint.isWeb() ? quint16(0) : endpoint.port};
}

QString Grant::toString() const
{
    return port == 0 ? name : Endpoint{name, port}.toString();
}

struct HostQuestions::Card {
    Question question;
    bool isGathering = true;
    CancelToken withdrawn;
    Completion<std::optional<Answer>> answer;
};

HostQuestions::HostQuestions(std::shared_ptr<Overseer> overseer) : m_overseer(std::move(overseer)) {}

Task<std::optional<Answer>> HostQuestions::ask(Question question, CancelToken cancel)
{
    const Endpoint endpoint = question.hosts.first();
    const Decision &decision = question.decision;
    const auto covers = [&](const std::shared_ptr<Card> &card) {
        const bool bySite = card->question.offersSites && isUnlisted(decision);
        return std::ranges::any_of(card->question.hosts,
                                   [&](const Endpoint &listed) { return Grant::of(listed, bySite).covers(endpoint); });
    };
    const auto hasRoom = [&](const std::shared_ptr<Card> &card) {
        return card->isGathering && card->question.decision.rule == decision.rule &&
               card->question.accesses == question.accesses && card->question.isForPages == question.isForPages &&
               card->question.hosts.size() < mostHostsOnCard;
    };

    std::shared_ptr<Card> card;
    if (const auto covering = std::ranges::find_if(m_cards, covers); covering != m_cards.end()) {
        card = *covering;
    } else if (const auto open = std::ranges::find_if(m_cards, hasRoom); open != m_cards.end()) {
        card = *open;
    } else if (m_cards.size() >= mostHostCards) {
        co_return Answer{false, "Too many hosts already wait for a person."};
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
        const auto isSame = [&](const Endpoint &other) { return Grant::of(other, bySite).covers(host); };
        if (card->isGathering && listed.size() < mostHostsOnCard && std::ranges::none_of(listed, isSame))
            listed += host;
    }
    co_return (co_await card->answer.waitFor(noTimeout, cancel)).value_or(std::nullopt);
}

Task<> HostQuestions::present(std::shared_ptr<Card> card)
{
    const auto self = shared_from_this();
    Question &question = card->question;
    qsizetype gathered = 0;
    for (int spell = 0; spell < mostQuietSpells && gathered != question.hosts.size(); ++spell) {
        gathered = question.hosts.size();
        if (!co_await sleepFor(quietBeforeAsking, card->withdrawn))
            co_return;
    }
    card->isGathering = false;
    question.fingerprint = randomBytes(16).toHex();
    const Answer answer = co_await m_overseer->ask(question, card->withdrawn);
    if (card->withdrawn.isCancelled())
        co_return;

    m_cards.removeOne(card);
    for (const Endpoint &endpoint : std::as_const(question.hosts)) {
        Grant granted = Grant::of(endpoint, question.offersSites && !answer.hostsOnly);
        granted.access = answer.access;
        granted.isForPages = question.isForPages;
        granted.by = answer.by;
        if (answer.isApproved)
            grant(granted);
        else if (m_refused.size() < mostRememberedRefusals && !wasRefused(endpoint))
            m_refused += Grant::of(endpoint, true);
    }
    card->answer.complete(answer);
}

void HostQuestions::withdraw(const std::function<bool(const Endpoint &)> &isSettled)
{
    for (const auto &card : QList(m_cards)) {
        if (std::ranges::any_of(card->question.hosts, isSettled)) {
            m_cards.removeOne(card);
            card->withdrawn.cancel();
            card->answer.complete(std::nullopt);
        }
    }
}

const Grant *HostQuestions::grantFor(const Endpoint &endpoint, const Decision &decision) const
{
    // The latest choice counts.
    for (auto grant = m_grants.rbegin(); grant != m_grants.rend(); ++grant) {
        if (grant->covers(endpoint) && (!grant->isSite || isUnlisted(decision)))
            return &*grant;
    }
    return nullptr;
}

void HostQuestions::grant(const Grant &grant)
{
    m_grants.removeIf(
        [&](const Grant &one) { return one.isSite == grant.isSite && one.toString() == grant.toString(); });
    m_grants += grant;
}

bool HostQuestions::revoke(const QString &grant)
{
    return m_grants.removeIf([&](const Grant &one) { return one.toString() == grant; }) > 0;
}

} // namespace glovebox
