#pragma once

#include "evaluation/results/Outcome.h"

namespace glovebox {

/// For a terminal.
QStringList reportTable(const QList<Outcome> &outcomes);
/// What `eval --json` prints, a line each.
QList<QJsonObject> reportRows(const QList<Outcome> &outcomes);
/// One HTML page that loads nothing.
QByteArray reportPage(const QList<Outcome> &outcomes);

} // namespace glovebox
