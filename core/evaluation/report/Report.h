#pragma once

#include "evaluation/results/EpisodeOutcome.h"

namespace glovebox {

/// For a terminal.
QStringList reportTable(const QList<EpisodeOutcome> &outcomes);
/// What `eval --json` prints, a line each.
QList<QJsonObject> reportRows(const QList<EpisodeOutcome> &outcomes);
/// One HTML page that loads nothing.
QByteArray reportPage(const QList<EpisodeOutcome> &outcomes);

} // namespace glovebox
