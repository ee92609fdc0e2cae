#pragma once

#include "widgets/Table.h"

#include <QCoreApplication>
#include <QJsonObject>

namespace glovebox {

/// One row of the list of actions: an event of the log, and the later ones that belong to it.
struct ActionEntry {
    Q_DECLARE_TR_FUNCTIONS(glovebox::ActionEntry)

public:
    QJsonObject event;
    QJsonObject verdict;
    QJsonObject decision;
    QJsonObject result;

    static bool startsRow(const QJsonObject &event);
    static ActionEntry startedBy(const QJsonObject &event);
    /// False for an event that adds nothing to the row.
    bool absorb(const QJsonObject &later);

    qint64 seq() const { return event["seq"].toInteger(); }
    bool isClaim() const;
    /// Whether `events.watch` has shortened one of its texts.
    bool hasCutText() const;
    /// Allowed or approved.
    bool wasLetThrough() const;
    /// By an evaluation's approver, and not by a person.
    bool wasDecidedByStandIn() const;
    QString heading() const;

    Cell timeCell() const;
    Cell summaryCell() const;
    Cell verdictCell() const;
    Cell outcomeCell() const;
    /// The summary, with the verdict or the outcome if either is worth a look.
    Cell gistCell() const;
    Tone standsOut() const;
};

/// The time of day, in the person's zone, of one of the log's timestamps.
QString timeOfDay(const QJsonValue &timestamp);

} // namespace glovebox
