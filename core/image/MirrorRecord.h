#pragma once

#include <QByteArray>

namespace glovebox {

/// Adds to a recipe's session what build-disk recorded of the disk's package mirrors. Kept disks and saved templates
/// carry the session on, and so never learn their mirrors from a disk that a guest has written.
///
/// The key "mirrors" gets two lists of HOST:PORT: "hosts", and "mapped", those of them that no user's template chose.
QByteArray withMirrorRecord(const QByteArray &session, const QByteArray &untrustedRecord);

} // namespace glovebox
