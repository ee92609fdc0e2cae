#pragma once

#include "evaluation/results/EpisodeOutcome.h"

namespace glovebox {

/// One of the equal parts of an evaluation.
struct Shard {
    int number = 1;
    int count = 1;

    /// As in "2/8".
    static Result<Shard> parse(const QString &text);
    QString toString() const { return formatted("%1/%2", number, count); }
};

/// All that an evaluation is to run.
struct Plan {
    static constexpr int maxEpisodes = 1'000'000;

    /// Those of the first repeat.
    QList<Episode> cells;
    int repeats = 1;
    /// By name, whatever else could change an outcome: the digests of scenarios and policies, and the agents' options.
    QJsonObject inputs;
    Shard shard;

    /// Those of the shard, a repeat at a time, so that an unfinished evaluation is still balanced.
    QList<Episode> episodes() const;
    /// The same for all shards.
    QString digest() const;
    /// A phrase for what is not as in `earlier`, the shard aside, or nothing.
    QString differenceFrom(const Plan &earlier) const;

    QJsonObject toJson() const;
    static Result<Plan> fromJson(const QJsonObject &json);
};

} // namespace glovebox
