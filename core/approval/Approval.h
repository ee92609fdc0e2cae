#pragma once

#include "approval/Principal.h"
#include "approval/Signers.h"
#include "base/Async.h"
#include "base/Result.h"
#include "policy/Decision.h"

#include <QJsonObject>
#include <QList>
#include <QPoint>

namespace glovebox {

/// What a person is shown.
struct ApprovalRequest {
    struct Claim {
        QString subject;
        UntrustedText text;
    };

    /// What a person may allow beyond this once.
    struct Offers {
        /// The card's rule, for a time.
        QList<GrantScope> timed;
        /// Requests like this one.
        QList<GrantScope> shape;
        /// What a plain yes covers.
        QList<GrantScope> standing;
        QList<SiteAccess> accesses;
        /// With `destination`, what a request's card offers to trust.
        quint16 port = 0;
    };

    QString sandbox;
    QString rule;
    QString reason;
    QString type;
    QString summary;
    UntrustedText text;
    QList<QPoint> points;
    QString task;
    QList<Claim> claims;
    QByteArray png;
    /// For a connection or a request: what `text` says, as data.
    QJsonObject details;
    /// One plain sentence. If empty, `summary` is one.
    QString headline;
    /// The host that it goes to or is done on, if known.
    QString destination;
    /// The control that it presses.
    QJsonObject target;
    /// Why it is asked again.
    QString again;
    /// The approved click that this request came from.
    QString follows;
    /// A request may follow it.
    bool mayContinue = false;
    Offers offers;
    /// The wait does not count against the sandbox's time. False for what the guest can raise by itself.
    bool stopsClock = true;
    /// The rule as it stood when it asked.
    QString ruleText;
    /// It holds what a person entered during a takeover, so the log gets none of it.
    bool isPrivate = false;
    /// Who has to sign a yes.
    Demand demand;

    /// A hash of all of it.
    QByteArray fingerprint() const;
    QJsonObject toJson() const;
};

/// A note for the agent.
Result<> checkNote(const QString &note);

/// Pending leads to any other state but Used. Approved leads to Used, or lapses as Expired or Cancelled.
enum class ApprovalState { Pending, Approved, Used, Denied, Expired, Cancelled };

QString approvalStateName(ApprovalState state);

/// A request and what became of it. Only the queue changes it.
struct Approval {
    QString id;
    ApprovalRequest request;
    /// Of the request in a listing, in bytes.
    qint64 size = 0;
    /// Of the request, in hexadecimal.
    QByteArray fingerprint;
    /// Signed with its card, so that the signature confirms no guess at a card that the log lacks.
    QByteArray salt;
    QString created;
    // Uptimes.
    Milliseconds raised{0};
    Milliseconds deadline{0};
    ApprovalState state = ApprovalState::Pending;
    /// The person's note, or why the request was cancelled.
    QString note;
    Principal decidedBy;
    DecisionProof proof;
    /// Only if its request has a demand.
    Signers signers;
    /// "host" if the person opened only the hosts on the card, and not their sites.
    QString scope;
    SiteAccess access = SiteAccess::Asks;
    bool agentWaiting = true;
    Notifier changed;

    bool isPending() const { return state == ApprovalState::Pending; }
    bool isOpen() const { return isPending() || state == ApprovalState::Approved; }

    /// For the agent: why this request was not granted.
    QString refusal() const;
};

} // namespace glovebox
