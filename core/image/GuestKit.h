#pragma once

#include <QByteArray>

namespace glovebox {

// What gives an imported Linux disk the helper and the trust of this installation's authority.

QByteArray kitHelper();
/// install.sh, which expects glovebox-helper and glovebox.crt beside it.
QByteArray kitInstaller();

} // namespace glovebox
