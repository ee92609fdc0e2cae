#pragma once

#include "Command.h"

#include <QHostAddress>

namespace glovebox {

/// From "[ADDRESS:]PORT". The address is 127.0.0.1 by default.
Result<std::pair<QHostAddress, quint16>> parseListenAddress(const QString &text);

/// `glovebox serve`: becomes the supervisor and the engine.
Result<int> serve(const Invocation &invocation);

/// Whether an engine, or its supervisor, still holds this home.
bool isHomeLocked(const Home &home);

} // namespace glovebox
