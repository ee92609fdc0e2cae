#pragma once

#include "Command.h"
#include "eval/TestedAgent.h"
#include "evaluation/results/Plan.h"
#include "policy/Policy.h"

namespace glovebox {

/// What the options of `glovebox eval` ask for, read and checked before anything runs.
struct Experiment {
    static constexpr auto usualOutput = "evaluation";

    Plan plan;
    QString planDigest;
    // Each by the name that an Episode has.
    QMap<QString, Scenario> scenarios;
    QMap<QString, TestedAgent> agents;
    QMap<QString, std::shared_ptr<const Policy>> policies;
    TestedAgent::Settings agentSettings;
    QString output;
    int jobs = 1;

    /// Those that shards have in common.
    static std::vector<Option> options();
    static Result<Experiment> of(const Invocation &invocation);

    Task<Result<>> fetchApplications() const;
};

} // namespace glovebox
