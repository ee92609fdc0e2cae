#pragma once

#include <QJsonArray>
#include <QJsonObject>

namespace glovebox {

/// An action of the agent, or an operator's command.
struct WriteStep {
    qint64 seq = 0;
    QString summary;
    /// Who approved the step itself, if it was held.
    QString approvedBy;
};

/// A request that would change something on a server, and what became of it. Every text may be someone else's.
struct RecordedWrite {
    /// Of its `network` event.
    qint64 seq = 0;
    QString time;
    /// The host, with its port unless that is the usual one.
    QString site;
    QString headline;
    QString shape;
    QString method;
    QString url;
    QJsonArray fields;
    /// What `fields` leaves out, in a sentence.
    QString omitted;
    /// The event came with its fields cut short, and the session file has them.
    bool lacksFields = false;

    /// With `seq` 0 if no step is known.
    WriteStep step;
    /// The log does not name the cause, so `step` is the last one before it.
    bool isStepInferred = false;
    bool isFromTakeover = false;

    bool wasSent = false;
    QString rule;
    QString reason;
    /// The person who allowed it; empty if the policy did.
    QString by;
    bool wasGranted = false;
    /// A refused background write stands for the later ones of its shape.
    qint64 times = 1;

    bool hasEnded = false;
    int status = 0;
    QString error;

    bool hasFailed() const { return hasEnded && (status == 0 || status >= 400); }

    // The words that every view uses.
    QString cause() const;
    /// Who allowed it, or why it was refused.
    QString decision() const;
    QString answer() const;

    /// As `glovebox writes --json` prints it.
    QJsonObject toJson() const;
};

} // namespace glovebox
