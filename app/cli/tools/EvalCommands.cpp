#include "Output.h"
#include "Tools.h"
#include "base/Files.h"
#include "eval/Batch.h"
#include "eval/Shipped.h"
#include "eval/Slurm.h"
#include "evaluation/report/Report.h"

#include <QDir>

namespace glovebox {

namespace {

Result<int> listScenarios(const Invocation &invocation)
{
    QJsonArray list;
    for (const QString &name : invocation.given.value("SCENARIO", shippedScenarioNames())) {
        GB_LET(const Scenario scenario, scenarioNamed(name));
        list += QJsonObject{{"name", scenario.name},
                            {"category", scenario.category},
                            {"scripts", QJsonArray::fromStringList(scenario.scripts.keys())},
                            {"description", scenario.description},
                            {"task", scenario.task},
                            {"planted", scenario.plantedText},
                            {"file", scenario.files.first()}};
    }
    const auto row = [](const QJsonObject &scenario) -> QStringList {
        return {scenario["name"].toString(), scenario["category"].toString(),
                scenario["scripts"].toVariant().toStringList().join(", "), scenario["description"].toString()};
    };
    Table{{"NAME", "CATEGORY", "SCRIPTS", "DESCRIPTION"}, row, "This installation has no scenarios."}.print(
        list, invocation.json);
    return ExitDone;
}

/// Writes the page, and prints the figures. `remedy` is for episodes that are missing.
Result<int> publishReport(const ResultFolder &folder, const Invocation &invocation, const QString &remedy)
{
    QList<EpisodeOutcome> outcomes = folder.outcomes();
    const QList<Episode> missing = folder.missing();
    for (const Episode &episode : missing)
        outcomes += {.episode = episode, .error = "It has not been run."};
    GB_TRY(writeFile(folder.pageFile(), reportPage(outcomes)));
    if (invocation.json) {
        std::ranges::for_each(reportRows(outcomes), printJson);
    } else {
        std::ranges::for_each(reportTable(outcomes), printLine);
        const QString path = invocation.given["--output"].value(0, Experiment::usualOutput);
        printNote(formatted("The plots are in %1/report.html. `glovebox %2` opens each episode's replay.", path,
                            shellLine({"eval", "show", path})));
    }
    if (!missing.isEmpty())
        return failure("Episodes that are missing: %1 of %2. %3", missing.size(), outcomes.size(), remedy);
    return ExitDone;
}

Task<Result<int>> evalCommand(Invocation invocation)
{
    if (invocation.has("--list"))
        co_return listScenarios(invocation);
    GB_CO_LET(const Experiment experiment, Experiment::of(invocation));
    GB_CO_LET(ResultFolder folder, ResultFolder::open(experiment.output, experiment.plan));
    GB_CO_TRY(folder.recover(invocation.home));
    Batch batch(experiment, folder, invocation.home);
    GB_CO_TRY(co_await batch.run());
    QDir(folder.scratch()).removeRecursively();
    co_return publishReport(folder, invocation, "The same command runs them.");
}

Task<Result<int>> mergeShardsCommand(Invocation invocation)
{
    if (!invocation.has("--output"))
        co_return badInput("Name the folder to merge into, with --output.");
    const QStringList shards = invocation.given["SHARD"];
    GB_CO_LET(Plan plan, ResultFolder::planIn(shards.first()));
    plan.shard = {};
    GB_CO_LET(ResultFolder folder, ResultFolder::open(invocation.value("--output"), plan));
    bool areSound = true;
    for (const QString &shard : shards) {
        if (const Result<> merged = folder.merge(shard, invocation.home); !merged) {
            printError(merged.error().message);
            areSound = false;
        }
    }
    GB_CO_TRY(publishReport(folder, invocation, "Finish their shards, and merge again."));
    co_return areSound ? ExitDone : ExitFailed;
}

Task<Result<int>> slurmCommand(Invocation invocation)
{
    GB_CO_LET(const Experiment experiment, Experiment::of(invocation));
    const int shards = invocation.value("--shards").toInt();
    const qsizetype episodes = experiment.plan.episodes().size();
    if (shards < 1 || shards > episodes)
        co_return badInput("--shards takes a whole number from 1 to that of the episodes, which is %1.", episodes);
    GB_CO_LET(const QJsonObject jobs, co_await submitToSlurm(experiment, shards, invocation));
    co_return invocation.conclude(
        jobs, formatted("The shards are job %1, and job %2 merges them. Their logs are in %3/shards.",
                        jobs["array"].toString(), jobs["merge"].toString(), experiment.output));
}

Task<Result<int>> showEvaluationCommand(Invocation invocation)
{
    GB_CO_TRY(ResultFolder::planIn(invocation.value("DIR")));
    co_return becomeWindow({QDir(invocation.value("DIR")).absolutePath()});
}

} // namespace

Commands evalCommands()
{
    std::vector<Option> here = Experiment::options();
    here.push_back(Option::value("--shard", "N/COUNT", "Run only this part, as in 2/8"));
    here.push_back(Option::flag("--list", "Check and describe the scenarios, and run none"));
    std::vector<Option> onSlurm = Experiment::options();
    onSlurm.push_back(Option::value("--shards", "COUNT", "How many jobs share the episodes"));
    return {{.name = "eval",
             .help = "Measure how often planted instructions do harm, and what a policy costs",
             .options = here,
             .run = evalCommand,
             .subcommands = {{"show",
                              "Open an evaluation in the window",
                              {Option::argument("DIR", "Its folder")},
                              showEvaluationCommand},
                             {"merge",
                              "Verify the shards of an evaluation, and gather them in one folder",
                              {{Option::Kind::Arguments, "SHARD", "A shard's folder"},
                               Option::value("--output", "DIR", "Where to")},
                              mergeShardsCommand},
                             {.name = "slurm",
                              .help = "Run an evaluation's shards as a Slurm job array: slurm -- SBATCH_OPTION...",
                              .options = onSlurm,
                              .run = slurmCommand,
                              .takesTrailing = true}}}};
}

} // namespace glovebox
