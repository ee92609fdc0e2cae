#pragma once

#include "base/Async.h"

#include <QJsonArray>

namespace glovebox {

/// The kind of desktop that this process was started in.
QString desktopSession();

/// The versions that a bug ticket needs, as {"fact", "value"}.
Task<QJsonArray> systemFacts(QString desktop);

} // namespace glovebox
