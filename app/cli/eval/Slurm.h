#pragma once

#include "eval/Experiment.h"

namespace glovebox {

/// Submits the shards as a job array, and a job that merges them afterwards. Returns their ids, as `array` and `merge`.
/// What follows "--" in `invocation` goes to sbatch.
Task<Result<QJsonObject>> submitToSlurm(Experiment experiment, int shards, Invocation invocation);

} // namespace glovebox
