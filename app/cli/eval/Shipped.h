#pragma once

#include "evaluation/scenario/Scenario.h"

namespace glovebox {

/// A path below the installation's share/glovebox, without links. Empty if there is none.
QString shippedPath(const QString &name);

QStringList shippedScenarioNames();
/// A shipped scenario, or a file.
Result<Scenario> scenarioNamed(const QString &name);

} // namespace glovebox
