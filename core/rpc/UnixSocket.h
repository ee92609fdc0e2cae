#pragma once

#include "base/Result.h"

#include <QLocalServer>
#include <QLocalSocket>

#include <memory>

#include <sys/types.h>

namespace glovebox {

// These take paths of any length, where a socket address holds 107 bytes.

/// Never waits. NotFound means that nothing listens there.
Result<std::unique_ptr<QLocalSocket>> connectToSocket(const QString &path);

/// Replaces what is at `path` with a socket of mode 0600.
Result<std::unique_ptr<QLocalServer>> listenOnSocket(const QString &path);

/// Takes over a connected descriptor.
std::unique_ptr<QLocalSocket> adoptSocket(int descriptor);

struct Peer {
    uid_t user = 0;
    pid_t process = 0;
};

Result<Peer> peerOf(const QLocalSocket &socket);

} // namespace glovebox
