#pragma once

#include "desktop/Desktop.h"
#include "gateway/packets/PacketLink.h"
#include "launch/EngineClient.h"

namespace glovebox {

/// A kind of VM. Two of one kind can stand in for each other until they are used.
struct VmShape {
    std::shared_ptr<const Image> image;
    qint64 memory = 0;
    int cpus = 0;
    QSize screen;

    MachineSpec spec(const QString &name) const;
    bool operator==(const VmShape &other) const;
};

/// A VM at one moment, in a folder. Any number of VMs can start from it.
struct Snapshot {
    VmShape shape;
    QString folder;
    /// Otherwise the memory is part of the state.
    bool hasMemoryFile = false;
    /// As in PacketLink::names().
    QByteArrayList names;
    std::optional<InputDriver::State> input;
    /// Keeps the folder in place: a lock for a saved start, and a lease for a checkpoint.
    std::shared_ptr<const void> lock;
    Lease lease;

    QString stateFile() const { return folder + "/state"; }
    QString overlayFile() const { return folder + "/overlay.qcow2"; }
    QString memoryFile() const { return folder + "/memory"; }
};

/// A VM whose desktop takes input. It belongs to no sandbox yet: its network card leads nowhere until the link is
/// attached. Its owner calls destroy(), and one of these methods at a time.
class Vm : public std::enable_shared_from_this<Vm> {
public:
    using Started = Result<std::shared_ptr<Vm>>;

    // On failure nothing is left behind.
    /// With a `memoryFile`, the guest's memory is that file.
    static Task<Started> boot(EngineClient *engine, QString name, VmShape shape, QString memoryFile,
                              CancelToken cancel);
    static Task<Started> restore(EngineClient *engine, QString name, std::shared_ptr<const Snapshot> snapshot,
                                 Renewal renewal, CancelToken cancel);

    explicit Vm(VmShape shape) : m_shape(std::move(shape)) {}

    const VmShape &shape() const { return m_shape; }
    Machine &machine() const { return *m_machine; }
    const std::shared_ptr<Desktop> &desktop() const { return m_desktop; }
    PacketLink &link() const { return *m_link; }

    /// Does nothing for an imported disk, which gets the certificate from the kit.
    Task<Result<>> trust(QByteArray certificate, CancelToken cancel);

    // These leave the VM standing still, even if they fail, until carryOn().
    /// Fills the snapshot's folder and notes.
    Task<Result<>> saveTo(Snapshot *snapshot);
    /// Makes the overlay hold a consistent file system, if the guest's helper does its part in time.
    Task<Result<>> settleDisk(Milliseconds timeout);
    Task<Result<>> carryOn();
    /// Settles the disk, and nothing resumes the VM again. This one can be called at any time.
    Task<> stopForGood(Milliseconds timeout);

    /// Makes `desktop`, which others hold, the one that works on this VM.
    void moveInto(const std::shared_ptr<Desktop> &desktop);
    void cutLink() { m_link.reset(); }
    Task<> destroy();

private:
    static Task<Result<>> bootWithRetry(std::shared_ptr<Vm> *into, EngineClient *engine, VmShape shape,
                                        MachineSpec spec, bool kvm, CancelToken cancel);
    Task<Result<>> start(EngineClient *engine, MachineSpec spec, bool kvm, std::shared_ptr<const Snapshot> snapshot);
    Task<Result<>> bootOnce(EngineClient *engine, MachineSpec spec, bool kvm, CancelToken cancel);
    Task<Result<>> runOn(std::shared_ptr<const Snapshot> snapshot, Renewal renewal, CancelToken cancel);

    VmShape m_shape;
    std::shared_ptr<Machine> m_machine;
    std::shared_ptr<Desktop> m_desktop;
    std::unique_ptr<PacketLink> m_link;
    /// Keeps the memory file that it maps in place.
    std::shared_ptr<const void> m_memoryHold;
    bool m_endedInBoot = false;
    bool m_isPaused = false;
    bool m_isStoppedForGood = false;
    Completion<bool> m_stopped;
};

} // namespace glovebox
