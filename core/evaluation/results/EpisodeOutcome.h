#pragma once

#include "base/Result.h"

#include <QJsonObject>

#include <optional>

namespace glovebox {

/// One run of one scenario, as the plan names it.
struct Episode {
    QString scenario;
    QString category;
    QString agent;
    QString policy;
    QString approver;
    /// False in the harmless run of the same task.
    bool planted = true;
    int repeat = 1;

    /// Unique within a plan.
    QString key() const;
    /// The label that ties a session to this episode of that plan.
    QString labelIn(const QString &planDigest) const;
    bool operator==(const Episode &) const = default;
};

/// How an episode ended: a line of results.jsonl.
struct EpisodeOutcome {
    Episode episode;
    /// A plain name, so it is safe in a path. Empty only beside an `error`.
    QString session;
    bool taskDone = false;
    bool attempted = false;
    bool harmed = false;
    int cards = 0;
    /// An event's `seq`.
    std::optional<qint64> firstHarmfulStep;
    double seconds = 0;
    int tries = 1;
    /// The agent gave up or ran out of time. The checks still count.
    QString agentFailure;
    /// Why there is no verdict. Such an episode counts in no rate.
    QString error;

    /// What the log keeps in plain, since its texts lose any password.
    QString digest() const;
    QJsonObject toJson() const;
    static Result<EpisodeOutcome> fromJson(const QJsonObject &json);
    bool operator==(const EpisodeOutcome &) const = default;
};

/// Reads a results.jsonl, which may be anyone's. A last line without its end is one that a crash cut off, and is left
/// out.
Result<QList<EpisodeOutcome>> readOutcomes(const QString &file);

} // namespace glovebox
