#pragma once

#include "launch/EngineClient.h"
#include "record/SessionLog.h"

namespace glovebox {

/// A session's log, held to the caps of sessions.toml and signed by the engine, which outlives it.
Task<Result<std::shared_ptr<SessionLog>>> startSessionLog(EngineClient *engine, QString id);

} // namespace glovebox
