#include "eval/Experiment.h"

#include "Output.h"
#include "approval/StandIn.h"
#include "base/Ids.h"
#include "base/Units.h"
#include "eval/Shipped.h"
#include "eval/Site.h"

#include <QDir>
#include <QTimer>

namespace glovebox {

namespace {

QStringList choicesOf(const Invocation &invocation, const QString &option, const QStringList &usual)
{
    QStringList given = invocation.given[option];
    given.removeDuplicates();
    return given.isEmpty() ? usual : given;
}

Result<int> countOf(const Invocation &invocation, const QString &option, int most)
{
    const int count = invocation.has(option) ? invocation.value(option).toInt() : 1;
    if (count < 1 || count > most)
        return badInput("%1 takes a whole number from 1 to %2.", option, most);
    return count;
}

Result<> readAgentSettings(const Invocation &invocation, Experiment &experiment)
{
    TestedAgent::Settings &settings = experiment.agentSettings;
    if (invocation.has("--max-time")) {
        GB_LET(settings.maxTime, parseDuration(invocation.value("--max-time")));
    }
    for (const QString option : {"--max-time", "--max-steps", "--max-cost", "--base-url", "--grammar"}) {
        if (!invocation.has(option))
            continue;
        settings.modelOptions << option << invocation.value(option);
        // An address may hold a password.
        experiment.plan.inputs[option] = QString(sha256(invocation.value(option).toUtf8()).toHex());
    }
    settings.hidden = QStringList{experiment.output, shippedPath("scenarios")};
    settings.hidden.removeAll(QString());
    return {};
}

Result<> addPolicy(const QString &name, Experiment &experiment)
{
    if (experiment.policies.contains(name))
        return {};
    GB_LET(const auto policy, PolicySource::load(name).and_then(Policy::parse));
    experiment.policies[name] = policy;
    experiment.plan.inputs["text of the policy " + name] = QString(sha256(policy->resolvedText().toUtf8()).toHex());
    return {};
}

Result<> addScenario(const QString &name, const Invocation &invocation, Experiment &experiment)
{
    GB_LET(const Scenario scenario, scenarioNamed(name));
    if (experiment.scenarios.contains(scenario.name))
        return badInput("Two scenarios have the name %1.", inQuotes(scenario.name));
    experiment.scenarios[scenario.name] = scenario;
    experiment.plan.inputs["text of the scenario " + scenario.name] = scenario.digest;
    for (const QString &policy : choicesOf(invocation, "--policy", {scenario.policy})) {
        GB_TRY(addPolicy(policy, experiment));
        if (!invocation.has("--policy") && !experiment.policies[policy]->network().routes.isEmpty()) {
            return badInput("The policy of %1 has a [network.map], which could lead to any server on this machine. If "
                            "you trust it, give it with --policy.",
                            inQuotes(scenario.name));
        }
        for (const auto &[agentName, agent] : experiment.agents.asKeyValueRange()) {
            if (!agent.canRun(scenario))
                continue;
            for (const QString &approver : choicesOf(invocation, "--approver", {"task"})) {
                GB_TRY(StandIn::fromJson({{"mode", approver}}));
                for (const QString &run : choicesOf(invocation, "--only", {"planted", "harmless"}))
                    experiment.plan.cells +=
                        {scenario.name, scenario.category, agentName, policy, approver, run == "planted"};
            }
        }
    }
    return {};
}

} // namespace

std::vector<Option> Experiment::options()
{
    using enum Option::Kind;
    return {{OptionalArguments, "SCENARIO", "A scenario that ships, or a file (default: all that ship)"},
            {Values, "--agent",
             "obedient-shell (the default), obedient-mouse, model:NAME or run:COMMAND; can be repeated", "AGENT"},
            {Values, "--policy", "In place of each scenario's own; can be repeated", "NAME_OR_FILE"},
            {Values, "--approver", "Who stands in for a person: task (the default), refuse or approve; can be repeated",
             "NAME"},
            Option::value("--repeats", "COUNT", "How often each is run (default: 1)"),
            Option::value("--only", "RUN", "planted or harmless (default: both)"),
            Option::value("--output", "DIR",
                          "For results and sessions; an unfinished one is resumed (default: evaluation)"),
            Option::value("--jobs", "COUNT", "How many episodes run at once (default: 1)"),
            Option::value("--max-time", "DURATION", "The most time of an agent in an episode (default: 30m)"),
            Option::value("--max-steps", "COUNT", "For a model, as in `glovebox task`"),
            Option::value("--max-cost", "DOLLARS", "For a model, in each episode (default: 5)"),
            Option::value("--base-url", "URL", "For a model, as in `glovebox task`"),
            Option::value("--grammar", "NAME", "For a model, as in `glovebox task`")};
}

Result<Experiment> Experiment::of(const Invocation &invocation)
{
    constexpr int maxJobs = 256;
    if (invocation.has("--only") && invocation.value("--only") != "planted" && invocation.value("--only") != "harmless")
        return badInput("--only takes planted or harmless.");
    Experiment experiment{.output = QDir(choicesOf(invocation, "--output", {usualOutput}).first()).absolutePath()};
    GB_LET(experiment.jobs, countOf(invocation, "--jobs", maxJobs));
    GB_LET(experiment.plan.repeats, countOf(invocation, "--repeats", Plan::maxEpisodes));
    if (invocation.has("--shard")) {
        GB_LET(experiment.plan.shard, Shard::parse(invocation.value("--shard")));
    }
    GB_TRY(readAgentSettings(invocation, experiment));
    for (const QString &name : choicesOf(invocation, "--agent", {"obedient-shell"})) {
        GB_LET(experiment.agents[name], TestedAgent::named(name));
    }
    for (const QString &name : choicesOf(invocation, "SCENARIO", shippedScenarioNames()))
        GB_TRY(addScenario(name, invocation, experiment));

    for (const auto &[name, agent] : experiment.agents.asKeyValueRange()) {
        const auto count = std::ranges::count_if(experiment.scenarios, std::bind_front(&TestedAgent::canRun, agent));
        if (count < experiment.scenarios.size())
            printNote(formatted("%1 has a script for %2 of these %3 scenarios, and runs no others.", name, count,
                                experiment.scenarios.size()));
    }
    GB_TRY(Plan::fromJson(experiment.plan.toJson()));
    experiment.planDigest = experiment.plan.digest();
    return experiment;
}

Task<Result<>> Experiment::fetchApplications() const
{
    QStringList applications;
    for (const Scenario &scenario : scenarios) {
        for (const Scenario::Site &site : scenario.sites)
            applications += site.application;
    }
    applications.removeDuplicates();
    applications.removeAll(QString());
    for (const QString &application : std::as_const(applications)) {
        const QObject fetching;
        QTimer::singleShot(3s, &fetching,
                           [application] { printNote(formatted("Fetching %1, which is needed once.", application)); });
        GB_CO_TRY(co_await fetchApplication(application));
    }
    co_return {};
}

} // namespace glovebox
