#pragma once

#include "base/Descriptor.h"
#include "base/Home.h"
#include "evaluation/results/Plan.h"

#include <QHash>

namespace glovebox {

/// An evaluation's folder, held by one process. An episode is finished once results.jsonl has its line, which comes
/// after its session's copy. Every call blocks.
class ResultFolder {
public:
    /// Makes the folder, or takes up one that has the same plan.
    static Result<ResultFolder> open(const QString &path, const Plan &plan);
    static Result<Plan> planIn(const QString &path);

    const Plan &plan() const { return m_plan; }
    const QList<EpisodeOutcome> &outcomes() const { return m_outcomes; }
    QList<Episode> missing() const;
    /// For the files of episodes that are under way. recover() empties it.
    QString scratch() const { return m_path + "/running"; }
    QString pageFile() const { return m_path + "/report.html"; }

    /// So that recover() looks for this session after a crash.
    Result<> noteStart(const QString &session) const;
    /// Copies the session from that folder of sessions, and adds the outcome.
    Result<> add(const EpisodeOutcome &outcome, const QString &sessions);
    /// Adds the episodes that a crash caught between their verdict and their line.
    Result<> recover(const Home &home);
    /// Adds another folder's episodes, if a known key signed each outcome together with its session.
    Result<> merge(const QString &shard, const Home &home);

private:
    Result<> readFinished();
    Result<> checkAgainstSession(const EpisodeOutcome &outcome, const Home &home) const;
    Result<> append(const EpisodeOutcome &outcome);
    QString sessionFile(const QString &id) const;

    QString m_path;
    Plan m_plan;
    QString m_digest;
    /// Of results.jsonl. It holds the lock, which ends with this process.
    Descriptor m_results;
    QList<EpisodeOutcome> m_outcomes;
    /// By the key of each episode of the plan: its place in m_outcomes, or -1.
    QHash<QString, qsizetype> m_places;
};

} // namespace glovebox
