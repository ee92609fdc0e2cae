#pragma once

#include "vm/InputEvents.h"
#include "vm/MachineSpec.h"

namespace glovebox {

/// One transient VM, which the engine runs, as a sandbox's process commands it. Commands are carried out in order.
class Machine {
public:
    using Commander = std::function<Task<Result<QJsonObject>>(QString command, QJsonObject arguments)>;

    /// `emulatorLog` is the file in which libvirt keeps QEMU's output, and `process` QEMU's id.
    Machine(Commander command, MachineFiles files, QString emulatorLog, qint64 process);

    const MachineFiles &files() const { return m_files; }
    qint64 process() const { return m_process; }
    /// What the files that QEMU writes take up: the overlay, and its log, which a guest can make it fill.
    qint64 sizeOnDisk() const;

    /// A connected descriptor that speaks RFB.
    Task<Result<int>> openDisplay();
    /// Returns once QEMU has queued the events. It drops those that do not fit the guest's queue of 32.
    Task<Result<>> sendInput(InputEvents events);
    /// QEMU's word for it, such as "running", or "internal-error" where KVM cannot go on.
    Task<Result<QString>> runState();
    Task<Result<>> pause() { return order("pause"); }
    Task<Result<>> resume() { return order("resume"); }
    /// Writes all that a paused VM holds, except its disk, and its memory if that is in a file that it writes to.
    /// The overlay is then whole, until the VM resumes.
    Task<Result<>> saveState(const QString &path) { return order("save", {{"path", path}}); }
    /// For a VM that awaits a state. It stays paused.
    Task<Result<>> loadState(const QString &path) { return order("load", {{"path", path}}); }
    /// Ends the VM and removes its files. Harmless if it has ended already.
    Task<> destroy() { std::ignore = co_await order("destroy"); }

private:
    Task<Result<>> order(QString command, QJsonObject arguments = {});

    Commander m_command;
    MachineFiles m_files;
    QString m_emulatorLog;
    qint64 m_process;
};

} // namespace glovebox
