#pragma once

#include "vm/Acceleration.h"
#include "vm/Hardware.h"

#include <QJsonObject>
#include <QSize>
#include <QString>

namespace glovebox {

/// What a VM is made of.
struct MachineSpec {
    QString name;
    qint64 memory = 0;
    int cpus = 0;
    QSize screen;
    QString kernel;
    QString initrd;
    QString kernelArguments;
    /// A raw image that is never written.
    QString baseDisk;
    int mtu = 1500;
    /// An overlay of `baseDisk` to start with a copy of. If empty, the overlay is.
    QString startingOverlay;
    /// The file that is mapped as the guest's memory, if any. A VM that boots writes to it. One that awaits a state
    /// only reads it, and shares with others the pages that it has not changed.
    QString memoryFile;
    /// The VM does not boot, and waits for Machine::loadState().
    bool awaitsState = false;
    /// For an imported disk, which has no use for the kernel.
    std::optional<Hardware> hardware;

    QJsonObject toJson() const;
    static MachineSpec fromJson(const QJsonObject &json);
};

/// What an overlay calls its base, in the overlay's own folder. VMs are told the real place.
inline constexpr auto baseDiskName = "base.raw";

/// What a VM leaves on the host while it runs, all in one folder.
struct MachineFiles {
    QString folder;

    QString overlay() const { return folder + "/overlay.qcow2"; }
    QString helperSocket() const { return folder + "/helper.sock"; }
    /// The guest's frames arrive here. It must listen before the VM starts.
    QString networkSocket() const { return folder + "/network.sock"; }
    QString consoleSocket() const { return folder + "/console.sock"; }
    QString uefiVariables() const { return folder + "/uefi-variables"; }
    QString tpmState() const { return folder + "/tpm"; }
};

/// A saved state fits a VM only if this is the same for both: it covers QEMU, the devices and, with KVM, the CPU.
QString stateFormat(MachineSpec spec, const Acceleration &acceleration);

/// Deletes what VMs that no longer run have left in a hypervisor's folder.
void removeMachineFiles(const QString &folder);

} // namespace glovebox
