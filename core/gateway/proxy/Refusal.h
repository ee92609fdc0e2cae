#pragma once

#include "http/HttpHead.h"

#include <QString>

namespace glovebox {

/// The gateway's own reply, after which the connection ends. `asPage` is for a browser's window, which would otherwise
/// be left with no way on.
QByteArray refusalReply(int status, const QString &text, const QString &rule, bool asPage);

} // namespace glovebox
