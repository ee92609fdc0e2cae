#pragma once

#include "hypervisor/LibvirtMachine.h"
#include "vm/Acceleration.h"

namespace glovebox {

/// Starts VMs through libvirt's embedded QEMU driver. It owns `folder`, and sees no other program's VMs.
class Hypervisor {
public:
    /// Starts to open the driver, and to clear what an earlier engine left.
    explicit Hypervisor(const QString &folder);
    ~Hypervisor();
    Hypervisor(const Hypervisor &) = delete;
    Hypervisor &operator=(const Hypervisor &) = delete;

    Acceleration &acceleration() { return m_acceleration; }

    /// On failure nothing is left behind.
    Task<Result<std::shared_ptr<LibvirtMachine>>> start(MachineSpec spec, bool kvm);
    /// Makes a VM's folder, for sockets that must listen before it starts.
    Task<Result<MachineFiles>> prepare(QString name);
    /// A folder that goes with the last copy of the pointer, which blocks, or else with the engine.
    Task<Result<std::shared_ptr<const QString>>> makeScratchFolder();

private:
    Task<Result<>> makeOverlay(MachineSpec spec, QString path);
    Result<LibvirtConnection> connection();
    Result<Emulator> findEmulator() const;
    Result<LibvirtDomain> createDomain(const QString &xml, bool paused);
    QString driverRoot() const { return m_folder + "/libvirt"; }

    QString m_realFolder;
    /// The same, or a short alias of it.
    QString m_folder;
    int m_folderDescriptor = -1;
    Acceleration m_acceleration;
    /// Used on the worker alone.
    LibvirtConnection m_connection;
    Worker m_worker;
    Worker m_copier{4};
};

} // namespace glovebox
