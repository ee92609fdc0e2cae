#pragma once

#include "vm/Acceleration.h"
#include "vm/Machine.h"

namespace glovebox {

/// Deletes what VMs that no longer run have left in a hypervisor's folder.
void removeMachineFiles(const QString &folder);

/// Starts VMs through libvirt's embedded QEMU driver. It owns `folder`, and sees no other program's VMs.
class Hypervisor {
public:
    /// Starts to open the driver, and to clear what an earlier engine left.
    explicit Hypervisor(const QString &folder);
    ~Hypervisor();
    Hypervisor(const Hypervisor &) = delete;
    Hypervisor &operator=(const Hypervisor &) = delete;

    const Acceleration &acceleration() const { return m_acceleration; }

    /// On failure nothing is left behind.
    Task<Result<std::shared_ptr<Machine>>> start(MachineSpec spec);
    /// Makes a VM's folder, for sockets that must listen before it starts.
    Task<Result<MachineFiles>> prepare(QString name);

private:
    Result<LibvirtConnection> connection();
    Result<LibvirtDomain> createDomain(const QString &xml);
    QString driverRoot() const { return m_folder + "/libvirt"; }

    QString m_folder;
    int m_folderDescriptor = -1;
    Acceleration m_acceleration;
    /// Used on the worker alone.
    LibvirtConnection m_connection;
    Worker m_worker;
};

} // namespace glovebox
