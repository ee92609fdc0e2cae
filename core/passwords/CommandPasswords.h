#pragma once

#include <QStringList>

namespace glovebox {

/// The passwords that shell text spells out: in options, fields, addresses and Basic authentication. The gateway would
/// not see those of a request that is refused early, tunnelled or never made.
QStringList passwordsInCommand(const QString &untrusted);

} // namespace glovebox
