#pragma once

#include "network/Overseer.h"

#include <memory>

namespace glovebox {

/// What a person opened: a host or a whole site, on the web's ports or on one other.
struct Grant {
    QString name;
    bool isSite = false;
    quint16 port = 0;
    SiteAccess access = SiteAccess::Asks;
    /// As in Question.
    bool isForPages = false;
    QString by;

    static Grant of(const Endpoint &endpoint, bool wholeSite);
    bool covers(const Endpoint &endpoint) const { return toString() == of(endpoint, isSite).toString(); }
    QString toString() const;
    bool operator==(const Grant &) const = default;
};

/// Asks about hosts with as few cards as it can, and keeps what was granted.
class HostQuestions : public std::enable_shared_from_this<HostQuestions> {
public:
    explicit HostQuestions(std::shared_ptr<Overseer> overseer);

    /// Joins the card that covers the question's first host, or the one being gathered. A card outlives those who wait
    /// for it, so that approving it helps their next try. Empty if the card was withdrawn, or `cancel` came first.
    Task<std::optional<Answer>> ask(Question question, CancelToken cancel);
    /// Withdraws each card that has a host for which `isSettled` holds.
    void withdraw(const std::function<bool(const Endpoint &)> &isSettled);

    /// A site's grant does not cover a host that the policy lists under `ask`.
    const Grant *grantFor(const Endpoint &endpoint, const Decision &decision) const;
    const QList<Grant> &grants() const { return m_grants; }
    /// It takes the place of those that cover the same.
    void grant(const Grant &grant);
    bool revoke(const QString &grant);
    bool wasRefused(const Endpoint &endpoint) const { return m_refused.contains(Grant::of(endpoint, true)); }

private:
    struct Card;
    Task<> present(std::shared_ptr<Card> card);

    std::shared_ptr<Overseer> m_overseer;
    QList<std::shared_ptr<Card>> m_cards;
    QList<Grant> m_grants;
    QList<Grant> m_refused;
};

} // namespace glovebox
