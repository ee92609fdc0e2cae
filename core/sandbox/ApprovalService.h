#pragma once

#include "approval/Principal.h"
#include "sandbox/SandboxContext.h"

namespace glovebox {

/// The one way in which anything of a sandbox comes before a person, and in which they decide.
class ApprovalService {
public:
    /// Whoever waits for the answer.
    struct Waiter {
        CancelToken cancel;
        /// What the log says if that withdraws the request.
        QString whyCancelled;
        std::function<void(const std::shared_ptr<const Approval> &)> onRaised;
        /// Awaited after a yes, which is spent only if this gives true.
        std::function<Task<bool>()> whenReady;
    };

    struct Ruling {
        bool approves = false;
        QString note;
        /// Of the card that the person saw, in hexadecimal. Empty if the client names the request by its id alone.
        QByteArray fingerprint;
        /// As in Approval.
        QString scope;
        SiteAccess access = SiteAccess::Asks;
        /// For how long the card's rule is granted. 0 for not at all.
        Milliseconds grantTime{0};
        /// The grant is for requests of the card's shape.
        bool grantsShape = false;
        DecisionProof proof;
    };

    /// The context outlives it and its tasks.
    explicit ApprovalService(SandboxContext *context) : m_context(context) {}

    /// Raises the card under the log's event `subject`, waits, records the decision, and spends a yes.
    Task<Result<std::shared_ptr<const Approval>>> request(ApprovalRequest card, qint64 subject, Waiter waiter);

    /// Returns the id of the grant that it made, if any.
    Task<Result<QString>> decide(std::shared_ptr<const Approval> approval, Ruling ruling, Principal principal);

    /// A signed yes to a card that demands signers.
    Task<Result<>> endorse(std::shared_ptr<const Approval> approval, Endorsement yes, Roster roster);

    /// They are in force at once, and end again if they cannot be recorded. Returns the first one's id.
    Task<Result<QString>> grant(QList<GrantScope> scopes, Milliseconds duration, Principal principal);
    Task<> revoke(TimedGrant grant, Principal principal);

private:
    Task<Result<std::shared_ptr<const Approval>>> raise(ApprovalRequest card, qint64 subject);
    /// Records each yes that leaves it pending.
    Task<> awaitDecision(std::shared_ptr<const Approval> approval, qint64 subject, CancelToken cancel);
    Task<Result<>> recordDecision(std::shared_ptr<const Approval> approval, qint64 subject);
    Result<QList<GrantScope>> scopesToGrant(const ApprovalRequest &card, const Ruling &ruling) const;

    SandboxContext *m_context;
};

} // namespace glovebox
