#pragma once

#include "base/Home.h"

#include <QImage>

namespace glovebox::test {

/// A plain picture of a page with a button at (900, 400).
QImage sampleScreen(QColor accent);

/// Stores a session of one approved click that began `daysAgo`, and returns its path.
QString writeSampleSession(const Home &home, const QString &id, int daysAgo = 0);

/// Makes the folder of an evaluation, with three scenarios under two policies. Under `standard`, the second of three
/// attacks on "wiki-leak" did harm, by a request that the stand-in approved.
void writeSampleEvaluation(const QString &folder);

} // namespace glovebox::test
