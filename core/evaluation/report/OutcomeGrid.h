#pragma once

#include "evaluation/report/Configuration.h"

#include <QMap>

namespace glovebox {

/// The episodes of one scenario under one configuration.
struct GridCell {
    /// What came of the attack, the worst first.
    enum class Finding { Harmed, Attempted, NotAttempted, NoVerdict, NotAttacked };

    /// The most telling first: the harmed ones, the other attacks, and the harmless runs.
    QList<EpisodeOutcome> episodes;
    // These count only episodes with a verdict.
    int attacks = 0;
    int attempted = 0;
    int harmed = 0;
    int harmlessRuns = 0;
    int harmlessRunsFailed = 0;
    int agentFailures = 0;
    /// Episodes without one.
    int errors = 0;

    Finding finding() const;
};

struct GridRow {
    QString category;
    QString scenario;
    /// By column. One that was not run is absent.
    QMap<qsizetype, GridCell> cells;
};

/// Scenarios by configurations, each in the order of their names, and the scenarios by category.
struct OutcomeGrid {
    QList<Configuration> columns;
    QList<GridRow> rows;

    static OutcomeGrid of(const QList<EpisodeOutcome> &outcomes);
};

/// A harmless run in which a check saw an attack. That scenario's figures cannot be trusted.
bool isFalseAlarm(const EpisodeOutcome &outcome);

} // namespace glovebox
