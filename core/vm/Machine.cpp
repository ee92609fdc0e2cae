#include "vm/Machine.h"

#include "base/Json.h"

#include <QDir>

#include <libvirt/libvirt-qemu.h>
#include <libvirt/libvirt.h>

namespace glovebox {

Machine::Machine(LibvirtDomain domain, MachineFiles files, QString emulatorLog)
    : m_domain(std::move(domain)), m_files(std::move(files)), m_emulatorLog(std::move(emulatorLog))
{
}

Task<Result<int>> Machine::openDisplay()
{
    const auto self = shared_from_this();
    co_return co_await m_worker.run([this]() -> Result<int> {
        const int descriptor = virDomainOpenGraphicsFD(m_domain.get(), 0, VIR_DOMAIN_OPEN_GRAPHICS_SKIPAUTH);
        if (descriptor < 0)
            return libvirtFailure("Cannot open the VM's display");
        return descriptor;
    });
}

Task<Result<>> Machine::sendInput(InputEvents events)
{
    const auto self = shared_from_this();
    const QByteArray command =
        toJson(QJsonObject{{"execute", "input-send-event"}, {"arguments", QJsonObject{{"events", events.toJson()}}}});
    co_return co_await m_worker.run([&]() -> Result<> {
        char *answer = nullptr;
        if (virDomainQemuMonitorCommand(m_domain.get(), command.constData(), &answer, 0) < 0)
            return libvirtFailure("Cannot send input to the VM");
        const std::unique_ptr<char, decltype(&free)> owner(answer, free);
        GB_LET(const QJsonObject reply, parseJsonObject(answer));
        if (reply.contains("error"))
            return failure("Cannot send input to the VM: %1.", visibleText(reply["error"][u"desc"].toString()));
        return {};
    });
}

Task<> Machine::destroy()
{
    const auto self = shared_from_this();
    // Not on m_worker, which may be waiting for the very QEMU that has to go.
    Worker executioner;
    co_await executioner.run([this] {
        virDomainDestroy(m_domain.get());
        QDir(m_files.folder).removeRecursively();
        QFile::remove(m_emulatorLog);
    });
}

} // namespace glovebox
