#pragma once

#include "gateway/pages/PageLinks.h"
#include "gateway/pipeline/HostApprovalBatcher.h"

namespace glovebox {

/// Which hosts one guest may reach: the policy's, those that people granted, and those that allowed pages load from.
class HostGate {
public:
    HostGate(std::shared_ptr<const Policy> policy, std::shared_ptr<GatewayDelegate> delegate);

    const Policy &policy() const { return *m_policy; }
    const std::shared_ptr<const Policy> &sharedPolicy() const { return m_policy; }
    /// Grants stay.
    void setPolicy(std::shared_ptr<const Policy> policy);
    const QList<HostGrant> &grants() const { return m_questions->grants(); }
    const HostGrant *grantFor(const Endpoint &endpoint) const;
    void trust(const Endpoint &endpoint, const QString &by);
    bool revoke(const QString &grant);
    void withdrawQuestions();

    // The verdict as things stand, without asking.
    Decision judgeHost(const Endpoint &endpoint) const;
    Decision judgeHost(const GuestRequest &request) const;

    /// Asks a person where needed, and ends in Allow or Deny.
    Task<Decision> admit(Endpoint endpoint, CancelToken cancel);
    /// Empty if the question was withdrawn, or `cancel` came first.
    Task<std::optional<ApprovalResult>> askAboutHost(const GuestRequest *request, const Decision &held,
                                                     CancelToken cancel);

    /// Whether it is worth reading replies for what they load from other hosts.
    bool learnsPageHosts() const;
    PageLinks &links() { return m_links; }

private:
    void forgetLinksOfClosedPages();
    bool mayBePageLoad(const GuestRequest &request, const Decision &held) const;

    std::shared_ptr<const Policy> m_policy;
    std::shared_ptr<HostApprovalBatcher> m_questions;
    PageLinks m_links;
};

Decision abandonedWhileHeld(const Decision &held);

} // namespace glovebox
