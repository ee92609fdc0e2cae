#pragma once

#include "base/Descriptor.h"
#include "base/Worker.h"
#include "hypervisor/Libvirt.h"
#include "vm/DomainXml.h"

#include <QJsonObject>

namespace glovebox {

/// One transient VM. Its libvirt calls run in order on a thread of its own, so a stuck VM holds up no other.
class LibvirtMachine : public std::enable_shared_from_this<LibvirtMachine> {
public:
    /// `emulatorLog` is the file in which libvirt keeps QEMU's output, and `process` QEMU's id.
    LibvirtMachine(LibvirtDomain domain, MachineFiles files, QString emulatorLog, qint64 process);

    qint64 process() const { return m_process; }
    const QString &emulatorLog() const { return m_emulatorLog; }

    /// A connected descriptor that speaks RFB. The VM has no listening display.
    Task<Result<Descriptor>> openDisplay();
    /// Carries out one of Machine's other commands.
    Task<Result<QJsonObject>> perform(QString command, QJsonObject arguments);
    /// Ends the VM and removes its files. Harmless if it has ended already.
    Task<> destroy();

private:
    LibvirtDomain m_domain;
    MachineFiles m_files;
    QString m_emulatorLog;
    qint64 m_process;
    Worker m_worker;
};

} // namespace glovebox
