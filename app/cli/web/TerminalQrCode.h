#pragma once

#include <QByteArray>

namespace glovebox {

/// Lines for a terminal, black on white whatever its own colours are. `text` has at most 2,000 bytes.
QByteArray terminalQrCode(const QByteArray &text);

} // namespace glovebox
