#include "eval/Slurm.h"

#include "Output.h"
#include "base/Process.h"
#include "eval/HostProgram.h"
#include "evaluation/results/ResultFolder.h"
#include "image/ImageStore.h"
#include "record/SigningKey.h"

#include <QDir>

namespace glovebox {

namespace {

/// An engine's sockets and databases must be on its own node. So a shard has a home of its own, with the submitter's
/// images and settings, and the submitter's key, which lets the merge verify it.
constexpr auto shardScript = R"script(#!/bin/bash
set -eu
glovebox=$1 images=$2 settings=$3 key=$4 folder=$5 count=$6
shift 6
GLOVEBOX_HOME=$(mktemp -d "${TMPDIR:-/var/tmp}/glovebox-shard.XXXXXX")
export GLOVEBOX_HOME
trap '"$glovebox" stop; rm -rf "$GLOVEBOX_HOME"' EXIT
ln -s "$images" "$GLOVEBOX_HOME/images"
for name in templates engine.toml models.toml sessions.toml; do
    [[ ! -e $settings/$name ]] || cp -RL "$settings/$name" "$GLOVEBOX_HOME"
done
install -d -m 700 "$GLOVEBOX_HOME/keys"
install -m 600 "$key" "$GLOVEBOX_HOME/keys"
"$glovebox" eval --output "$folder/$SLURM_ARRAY_TASK_ID" --shard "$SLURM_ARRAY_TASK_ID/$count" "$@"
)script";

constexpr auto mergeScript = R"script(#!/bin/bash
shopt -s nullglob
exec "$1" eval merge --output "$2" "$2"/shards/*/
)script";

/// Returns the job's id.
Task<Result<QString>> submitJob(QStringList options, QByteArray script, QStringList arguments)
{
    HostProgram sbatch(QStringList{"sbatch", "--parsable", "--open-mode=append"} + options + QStringList{"/dev/stdin"} +
                       arguments);
    GB_CO_LET(const Ending ending, co_await sbatch.finish(5min, script));
    if (ending.status != 0)
        co_return failure("sbatch %1", ending.describe());
    co_return QString::fromUtf8(ending.output).section(';', 0, 0).trimmed();
}

/// Those of the experiment, as they were given.
QStringList argumentsOfShard(const Invocation &invocation)
{
    QStringList arguments;
    for (const Option &option : Experiment::options()) {
        for (const QString &value : option.names == "--output" ? QStringList() : invocation.given[option.names]) {
            if (option.names.startsWith('-'))
                arguments += option.names;
            arguments += value;
        }
    }
    return arguments;
}

/// Here and now, or every node would build the same image at once, and may have no network to do so.
Task<Result<>> buildTemplatesOf(const Experiment *experiment, Invocation invocation)
{
    QSet<QString> names;
    for (const Scenario &scenario : experiment->scenarios)
        names += scenario.templateName.isEmpty() ? defaultTemplateName : scenario.templateName;
    for (const QString &name : std::as_const(names)) {
        ProgressLine progress;
        GB_CO_TRY(co_await invocation.call("template.build", {{"name", name}},
                                           {.onUpdate = std::bind_front(&ProgressLine::show, &progress)}));
    }
    co_return {};
}

} // namespace

Task<Result<QJsonObject>> submitToSlurm(Experiment experiment, int shards, Invocation invocation)
{
    if (findProgram("sbatch").isEmpty())
        co_return failure("There is no sbatch. Run this on a machine that can submit jobs to Slurm.");
    GB_CO_TRY(ResultFolder::open(experiment.output, experiment.plan));
    const QString folder = experiment.output + "/shards";
    for (const QFileInfo &shard : QDir(folder).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        if (const auto earlier = ResultFolder::planIn(shard.filePath()); earlier && earlier->shard.count != shards)
            co_return badInput("This evaluation was begun with --shards %1.", earlier->shard.count);
    }
    QDir().mkpath(folder);
    GB_CO_TRY(co_await experiment.fetchApplications());
    GB_CO_TRY(co_await buildTemplatesOf(&experiment, invocation));
    const Home &home = invocation.home;
    GB_CO_TRY(SigningKey::of(home));

    const QString glovebox = installedProgram("glovebox");
    const QString logs = "--output=" + QString(folder).replace('%', "%%");
    const QStringList arrayOptions{"--job-name=glovebox-eval", formatted("--array=1-%1", shards), "--requeue",
                                   logs + "/%a.log"};
    const QStringList shardArguments{glovebox, home.images(),          home.config, SigningKey::fileIn(home),
                                     folder,   QString::number(shards)};
    GB_CO_LET(const QString array, co_await submitJob(arrayOptions + invocation.trailing, shardScript,
                                                      shardArguments + argumentsOfShard(invocation)));
    const QStringList mergeOptions{"--job-name=glovebox-merge", "--dependency=afterany:" + array, logs + "/merge.log"};
    GB_CO_LET(const QString merge,
              co_await submitJob(invocation.trailing + mergeOptions, mergeScript, {glovebox, experiment.output}));
    co_return QJsonObject{{"array", array}, {"merge", merge}};
}

} // namespace glovebox
