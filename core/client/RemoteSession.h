#pragma once

#include "base/Async.h"
#include "client/SshHost.h"

#include <QJsonObject>

namespace glovebox {

class Unfinished;

/// A session's file on this machine.
struct SessionCopy {
    QString path;
    /// Set if it was fetched. The file is deleted with the last holder of this.
    std::shared_ptr<Unfinished> folder;
};

/// One of the host's sessions, as far as it has got. Read it with the care due to any imported file.
Task<Result<SessionCopy>> fetchSession(SshHost host, QString id);

/// Its line of `glovebox sessions --json`.
Task<Result<QJsonObject>> fetchSessionSummary(SshHost host, QString id);

} // namespace glovebox
