#pragma once

#include "base/Home.h"

#include <QJsonArray>

namespace glovebox {

/// Adds `glovebox doctor`'s findings on imported templates: what the host lacks for each, and what its guest may lack.
void addImportFindings(QJsonArray &findings, const Home &home);

} // namespace glovebox
