#pragma once

#include "base/Result.h"

#include <QStringList>

namespace glovebox {

/// All that a confined program can reach. It has no network, and cannot signal or trace another process.
struct JailPlan {
    QString program;
    QStringList readable;
    /// They must exist.
    QStringList writable;
    /// QEMU can map it privately, and not change it.
    QString memoryFile;
    /// Connected beforehand. Its descriptor replaces the last word of "addr.str=JAIL_SOCKET" in the arguments.
    QString socket;
    /// A name for a folder under the engine's /proc entry, which the jail closes. Arguments get another name for it.
    QString folderAlias;
    /// swtpm, and its state file. It runs beside the program, in a jail of its own that holds only that file. The
    /// program's end of their socket replaces the last word of "fd=JAIL_TPM" in the arguments.
    QStringList tpm;

    /// For the jail's command line, anywhere among the program's own arguments.
    QStringList arguments() const;
};

/// Puts the program of core/vm/jail in `folder`, unless it is there, and returns the path to run. It blocks.
Result<QString> installJail(const QString &folder);

struct JailLayer {
    QString name;
    bool isActive = false;
    /// What it does, or else what its absence means.
    QString detail;
};

std::vector<JailLayer> jailLayers();

} // namespace glovebox
