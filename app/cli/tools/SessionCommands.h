#pragma once

#include "Command.h"
#include "record/SessionReader.h"

namespace glovebox {

/// The argument SESSION: an id, or a file.
Result<SessionReader> openSessionNamedIn(const Invocation &invocation);

/// The value of an option that names a part of the screen, as X,Y,WIDTH,HEIGHT.
Result<QRect> parseRectangle(const QString &option, const QString &text);

/// Prints the id of a session that was just stored, and has its screens read for search.
void announceImported(const Invocation &invocation, const QString &id);

} // namespace glovebox
