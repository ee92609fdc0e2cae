#pragma once

#include "rpc/RpcClient.h"
#include "transfer/HostFiles.h"

namespace glovebox {

/// Moves files between this machine and a sandbox, under its policy. One transfer at a time on a connection.
struct FileTransfers {
    std::shared_ptr<RpcClient> engine;
    QString sandbox;
    CancelToken cancel;
    /// Gets `message` and `request` when a transfer is held for a person.
    std::function<void(const QJsonObject &)> onHeld;
};

/// `guestPath` works as cp's destination does; empty means the guest's Downloads folder. Returns files.write's result.
Task<Result<QJsonObject>> copyIntoSandbox(FileTransfers transfers, Home home, QStringList hostPaths, QString guestPath,
                                          bool readOnly);

/// A file or folder of the guest; without a path, all of its downloads. writeHostFiles() stores the result.
Task<Result<FileTree>> fetchFromSandbox(FileTransfers transfers, std::optional<QString> guestPath);

} // namespace glovebox
