#pragma once

#include "base/Async.h"
#include "base/Text.h"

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

    /// A hash of all of it.
    QByteArray fingerprint() const;
    QJsonObject toJson() const;
};

/// Pending leads to any other state but Used. Approved leads to Used, or lapses as Expired or Cancelled.
enum class ApprovalState { Pending, Approved, Used, Denied, Expired, Cancelled };

QString approvalStateName(ApprovalState state);

/// A request and what became of it. Only the queue changes it.
struct Approval {
    QString id;
    ApprovalRequest request;
    /// Of the request in a listing, in bytes.
    qint64 size = 0;
    QString created;
    /// An uptime.
    Milliseconds deadline{0};
    ApprovalState state = ApprovalState::Pending;
    /// The person's note, or why the request was cancelled.
    QString note;
    QString decidedBy;
    /// "host" if the person opened only the hosts on the card, and not their sites.
    QString scope;
    bool agentWaiting = true;
    Notifier changed;

    bool isPending() const { return state == ApprovalState::Pending; }
    bool isOpen() const { return isPending() || state == ApprovalState::Approved; }

    /// For the agent: why this request was not granted.
    QString refusal() const;
};

} // namespace glovebox
