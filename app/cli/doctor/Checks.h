#pragma once

#include "base/Async.h"
#include "base/Home.h"

#include <QJsonArray>
#include <QJsonObject>

namespace glovebox {

/// Tries what `glovebox run` does. It depends on the caller's account, which need not be the engine's.
Task<QJsonObject> checkConfinement(Home home);

/// What the engine needs. Call it under the engine's account.
Task<QJsonArray> checkEngineNeeds(Home home);

} // namespace glovebox
