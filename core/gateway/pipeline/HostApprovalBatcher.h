#pragma once

#include "gateway/GatewayDelegate.h"

#include <memory>

namespace glovebox {

/// What a person opened: a host or a whole site, on the web's ports or on one other.
struct HostGrant {
    QString name;
    bool isSite = false;
    quint16 port = 0;
    SiteAccess access = SiteAccess::Asks;
    /// As in NetworkApprovalRequest.
    bool isForPages = false;
    QString by;

    static HostGrant of(const Endpoint &endpoint, bool wholeSite);
    bool covers(const Endpoint &endpoint) const { return toString() == of(endpoint, isSite).toString(); }
    QString toString() const;
    bool operator==(const HostGrant &) const = default;
};

/// Asks about hosts with as few cards as it can, and keeps what was granted.
class HostApprovalBatcher : public std::enable_shared_from_this<HostApprovalBatcher> {
public:
    explicit HostApprovalBatcher(std::shared_ptr<GatewayDelegate> delegate);

    /// Joins the card that covers the question's first host, or the one being gathered. A card outlives those who wait
    /// for it, so that approving it helps their next try. Empty if the card was withdrawn, or `cancel` came first.
    Task<std::optional<ApprovalResult>> ask(NetworkApprovalRequest question, CancelToken cancel);
    /// Withdraws each card that has a host for which `isSettled` holds.
    void withdraw(const std::function<bool(const Endpoint &)> &isSettled);

    /// A site's grant does not cover a host that the policy lists under `ask`.
    const HostGrant *grantFor(const Endpoint &endpoint, const Decision &decision) const;
    const QList<HostGrant> &grants() const { return m_grants; }
    /// It takes the place of those that cover the same.
    void grant(const HostGrant &grant);
    bool revoke(const QString &grant);
    bool wasRefused(const Endpoint &endpoint) const { return m_refused.contains(HostGrant::of(endpoint, true)); }

private:
    struct Card;
    Task<> present(std::shared_ptr<Card> card);

    std::shared_ptr<GatewayDelegate> m_delegate;
    QList<std::shared_ptr<Card>> m_cards;
    QList<HostGrant> m_grants;
    QList<HostGrant> m_refused;
};

} // namespace glovebox
