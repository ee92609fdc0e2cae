#pragma once

#include "approval/Approval.h"
#include "base/Clock.h"
#include "base/Result.h"

#include <QTimer>

#include <memory>

namespace glovebox {

/// Tells a late decider what became of an approval. `closed` is as in ApprovalQueue::toJson().
Failure notPending(const QString &id, const QList<QJsonObject> &closed);

/// Adds to a bounded list of the latest endings, oldest first, in place of one with the same "id".
void rememberEnding(QList<QJsonObject> &latest, const QJsonObject &ending);

/// One sandbox's approvals.
class ApprovalQueue : public QObject {
    Q_OBJECT

public:
    explicit ApprovalQueue(Clock clock = uptime);

    /// Fails if the open requests would no longer fit a listing.
    Result<std::shared_ptr<const Approval>> raise(ApprovalRequest request, Milliseconds expiry);

    /// Only a pending request can be decided, and one with a demand can only be refused here.
    Result<> decide(const QString &id, bool approve, const QString &note, const Principal &by,
                    const QString &scope = {}, SiteAccess access = SiteAccess::Asks, const DecisionProof &proof = {});

    /// Adds a signed yes to a request with a demand, and approves it if that is then met.
    Result<> endorse(const QString &id, const Endorsement &yes, const Roster &roster);

    /// Spends an approval. True at most once, and never after its deadline.
    [[nodiscard]] bool use(const QString &id);

    /// Withdraws a request that is pending, or approved and unused.
    void cancel(const QString &id, const QString &why);
    void cancelAll(const QString &why);

    void setAgentWaiting(const QString &id, bool waiting);

    qsizetype pendingCount() const;
    bool stopsClock() const;
    Result<std::shared_ptr<const Approval>> findPending(const QString &id) const;
    /// {"approvals", "closed"}: the pending ones, and the latest that are no longer; both oldest first.
    QJsonObject toJson() const;

Q_SIGNALS:
    void changed();

private:
    std::shared_ptr<Approval> findOpen(const QString &id) const;
    void moveTo(const std::shared_ptr<Approval> &approval, ApprovalState state);
    void noteEnding(const Approval &approval);
    void expireOverdue();

    Clock m_clock;
    std::vector<std::shared_ptr<Approval>> m_open;
    QList<QJsonObject> m_latestEndings;
    QTimer m_expiryCheck;
};

} // namespace glovebox
