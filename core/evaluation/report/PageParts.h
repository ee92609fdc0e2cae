#pragma once

#include "base/Html.h"
#include "evaluation/report/OutcomeGrid.h"
#include "evaluation/report/Scores.h"

namespace glovebox {

/// A table that scrolls sideways, also by keyboard. `head` holds the cells of one row.
Html pageTable(const QString &name, const Html &head, const Html &rows);

Html pageScores(const QString &name, const QList<Scores> &all);
/// One plot for each score.
Html pagePlots(const QList<Scores> &all);
/// The attacks that succeeded, in one plot for each category.
Html pageCategoryPlots(const QList<Scores> &byCategory);

Html pageGrid(const OutcomeGrid &grid);
Html pageHarm(const OutcomeGrid &grid);
/// Errors, the agent's failures, and false alarms.
Html pageTroubles(const OutcomeGrid &grid);

} // namespace glovebox
