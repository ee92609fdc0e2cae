#pragma once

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
};

/// What a VM leaves on the host while it runs, all in one folder.
struct MachineFiles {
    QString folder;

    QString overlay() const { return folder + "/overlay.qcow2"; }
    QString helperSocket() const { return folder + "/helper.sock"; }
    /// QEMU connects here with the guest's frames. If nothing listens, the card's link stays down.
    QString networkSocket() const { return folder + "/network.sock"; }
    QString consoleSocket() const { return folder + "/console.sock"; }
};

QString domainXml(const MachineSpec &spec, const MachineFiles &files, bool kvm);

} // namespace glovebox
