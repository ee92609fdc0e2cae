#pragma once

#include "launch/Vm.h"
#include "sandbox/observe/ScreenObserver.h"

namespace glovebox {

/// A sandbox at one moment. Its files go with the last copy.
struct Checkpoint {
    QString name;
    QString created;
    /// How many actions came before it.
    qint64 actions = 0;
    qint64 size = 0;
    std::shared_ptr<const Snapshot> snapshot;
    // What the host knew of the guest.
    QSet<quint16> forwardedPorts;
    ScreenObserver::Memory memory;

    QJsonObject toJson() const;
    /// It holds what the sandbox had read, as an OriginTracker saves it.
    QString originsFile() const { return snapshot->folder + "/origins"; }

    /// Leaves all that a fork's process needs in the snapshot's folder. It blocks.
    Result<> writeForForks() const;
    /// Reads that, from a folder that the engine has lent. It blocks.
    static Result<Checkpoint> readForFork(const Lease &folder);
};

/// Where a fork comes from.
struct ForkOrigin {
    QString parent;
    Checkpoint checkpoint;
};

} // namespace glovebox
