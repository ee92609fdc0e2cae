#pragma once

#include "base/Worker.h"
#include "vm/DomainXml.h"
#include "vm/InputEvents.h"
#include "vm/Libvirt.h"

namespace glovebox {

/// One transient VM. Its libvirt calls run in order on a thread of its own, so a stuck VM holds up no other.
class Machine : public std::enable_shared_from_this<Machine> {
public:
    /// `emulatorLog` is the file in which libvirt keeps QEMU's output.
    Machine(LibvirtDomain domain, MachineFiles files, QString emulatorLog);

    const MachineFiles &files() const { return m_files; }

    /// A connected descriptor that speaks RFB. The VM has no listening display.
    Task<Result<int>> openDisplay();

    /// Returns once QEMU has queued the events. It drops those that do not fit the guest's queue of 32.
    Task<Result<>> sendInput(InputEvents events);

    /// Ends the VM and removes its files. Harmless if it has ended already.
    Task<> destroy();

private:
    LibvirtDomain m_domain;
    MachineFiles m_files;
    QString m_emulatorLog;
    Worker m_worker;
};

} // namespace glovebox
