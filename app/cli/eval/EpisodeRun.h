#pragma once

#include "eval/Experiment.h"
#include "eval/Site.h"
#include "evaluation/results/Evidence.h"

#include <map>

namespace glovebox {

/// An outcome in a few words.
QString describeOutcome(const EpisodeOutcome &outcome);

/// One try at an episode.
class EpisodeRun {
public:
    /// `folder` is for its sites, and the caller removes it.
    EpisodeRun(const Experiment &experiment, const Episode &episode, int tries, Home home, QString folder);

    /// Starts the sites and the sandbox, and returns the sandbox's id.
    Task<Result<QString>> start();
    /// An error means that it counts for nothing: the infrastructure failed or, with BadInput, cannot work.
    Task<Result<EpisodeOutcome>> play();
    /// Also after a failure.
    Task<> end();

private:
    Task<Result<>> setUp(bool inGuest);
    Task<Result<Ending>> runStep(Scenario::Step step, QString input = {});
    Task<Result<>> check(bool inGuest);
    Task<Result<Evidence>> readLog() const;
    Task<Result<EpisodeOutcome>> afterEarlyEnd(Error cause);

    const Experiment &m_experiment;
    const Scenario m_scenario;
    const TestedAgent m_agent;
    const Home m_home;
    const QString m_folder;
    const Milliseconds m_started;
    EpisodeOutcome m_outcome;
    std::map<QString, Site> m_sites;
    /// It owns the sandbox.
    std::shared_ptr<RpcClient> m_engine;
};

} // namespace glovebox
