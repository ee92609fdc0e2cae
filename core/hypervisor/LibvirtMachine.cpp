#include "hypervisor/LibvirtMachine.h"

#include "hypervisor/Monitor.h"

#include <QDir>

namespace glovebox {

LibvirtMachine::LibvirtMachine(LibvirtDomain domain, MachineFiles files, QString emulatorLog, qint64 process)
    : m_domain(std::move(domain)), m_files(std::move(files)), m_emulatorLog(std::move(emulatorLog)), m_process(process)
{
}

Task<Result<Descriptor>> LibvirtMachine::openDisplay()
{
    const auto self = shared_from_this();
    co_return co_await m_worker.run([this]() -> Result<Descriptor> {
        Descriptor display(virDomainOpenGraphicsFD(m_domain.get(), 0, VIR_DOMAIN_OPEN_GRAPHICS_SKIPAUTH));
        if (!display.isOpen())
            return libvirtFailure("Cannot open the VM's display");
        return display;
    });
}

Task<Result<QJsonObject>> LibvirtMachine::perform(QString command, QJsonObject arguments)
{
    const auto self = shared_from_this();
    co_return co_await m_worker.run([&]() -> Result<QJsonObject> {
        if (command == "input")
            return askMonitor(m_domain, "input-send-event", arguments);
        if (command == "status")
            return askMonitor(m_domain, "query-status");
        if (command == "save" || command == "load")
            GB_TRY((command == "save" ? saveMachineState : loadMachineState)(m_domain, arguments["path"].toString()));
        else if ((command == "resume" ? virDomainResume : virDomainSuspend)(m_domain.get()) != 0)
            return libvirtFailure(formatted("Cannot %1 the VM", command));
        return {};
    });
}

Task<> LibvirtMachine::destroy()
{
    const auto self = shared_from_this();
    // Not on m_worker, which may be waiting for the very QEMU that has to go.
    co_await runBlocking([this] {
        virDomainDestroy(m_domain.get());
        QDir(m_files.folder).removeRecursively();
        QFile::remove(m_emulatorLog);
    });
}

} // namespace glovebox
