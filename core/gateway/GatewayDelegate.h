#pragma once

#include "base/Async.h"
#include "gateway/ConnectionRecord.h"
#include "policy/writes/Evaluation.h"

namespace glovebox {

/// What the agent had done when a request arrived.
struct Provenance {
    /// The log's event of the latest step that can have caused it, or 0.
    qint64 step = 0;
    bool followsInput = true;
    bool isSubmitted = true;
    /// The latest that it typed, in pieces, and those of them that no request has carried yet.
    QStringList typed;
    QStringList unsent;
    /// As in Circumstances.
    QList<Decision> deferred;
    bool isDeferredFresh = false;
    QStringList refusedShapes;
    /// The step at which the latest was put off.
    qint64 deferredStep = 0;
    bool isDuringCommand = false;
    /// It may be a person's, from a takeover.
    bool isPrivate = false;
    /// The operator's words.
    QString task;
};

/// Where the log has an attempt.
struct LogPlace {
    QString session;
    qint64 event = 0;
    bool isPrivate = false;
};

/// What a person is asked: whether some hosts may be reached, or whether one request or tunnel may go there.
struct NetworkApprovalRequest {
    Decision decision;
    QList<Endpoint> hosts;
    std::optional<ShownRequest> request;
    /// The same when the guest tries the same again.
    QByteArray fingerprint;
    /// An identical request was sent before, and its server never answered.
    bool mayHaveHappened = false;

    // For hosts.
    /// Unless the person narrows it, approving `hosts` opens their whole sites.
    bool offersSites = false;
    /// They are wanted for the parts of another site's pages.
    bool isForPages = false;
    /// What the person may choose besides asking before changes.
    QList<SiteAccess> accesses;

    // For a request or a tunnel.
    /// One plain sentence.
    QString headline;
    QString shape;
    /// As `questions` and `standingShape` in Evaluation.
    QList<GrantScope> scopes;
    QString standingShape;
    Provenance provenance;
    /// As the notes of a Trace.
    QJsonArray origins;

    bool isAboutHosts() const { return headline.isEmpty(); }
};

/// All that a gateway needs from whoever runs it.
class GatewayDelegate {
public:
    virtual ~GatewayDelegate() = default;

    /// `cancel` means that nothing waits for the answer any more.
    virtual Task<ApprovalResult> ask(NetworkApprovalRequest question, CancelToken cancel) = 0;
    /// Nothing is sent until this succeeds, and a failure cuts the open connections.
    virtual Task<Result<>> record(ConnectionRecord attempt) = 0;
    virtual Task<Result<>> record(ConnectionOutcome outcome) = 0;
    /// The guest has lost its network, until an attempt is recorded again.
    virtual void networkFailed(const QString &message) = 0;

    // Without an agent, every request counts as just caused, and nothing is granted.
    virtual Provenance provenance(const Endpoint &) const { return {}; }
    /// For an allowed attempt that has not ended.
    virtual LogPlace placeOf(qint64) const { return {}; }
    virtual Circumstances circumstancesOf(const Endpoint &, const Provenance &) const { return {}; }
    /// Called at the moment of the verdict, so that what is good for one request is not used by two.
    virtual void noteAdmitted(const Request &, const Provenance &, const Evaluation &) {}
};

} // namespace glovebox
