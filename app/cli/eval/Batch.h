#pragma once

#include "base/Worker.h"
#include "eval/Experiment.h"
#include "evaluation/results/ResultFolder.h"

namespace glovebox {

/// Runs the episodes that a folder still lacks, and tells how far it is.
class Batch {
public:
    Batch(const Experiment &experiment, ResultFolder &folder, Home home);

    /// An episode whose infrastructure fails every try is passed over, and stays missing.
    Task<Result<>> run();

private:
    Task<> takeEpisodes();
    Task<Result<EpisodeOutcome>> tryEpisode(Episode episode, int tries);
    void showProgress(const EpisodeOutcome &outcome) const;

    const Experiment &m_experiment;
    ResultFolder &m_folder;
    const Home m_home;
    /// The only thread that touches the folder during run().
    Worker m_writer;
    QList<Episode> m_waiting;
    const qsizetype m_finishedBefore;
    const qsizetype m_wanted;
    qsizetype m_finished = 0;
    int m_failuresInARow = 0;
    const Milliseconds m_started;
    /// What stops it.
    Result<> m_state;
};

} // namespace glovebox
