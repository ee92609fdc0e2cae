#include "hypervisor/Libvirt.h"

#include "base/Files.h"

#include <QUrl>

#include <mutex>
#include <thread>

namespace glovebox {

namespace {

/// libvirt has one event loop for the whole process, which the embedded driver needs and which cannot be stopped.
void startLibvirtEventLoop()
{
    virInitialize();
    virSetErrorFunc(nullptr, [](void *, virErrorPtr) {});
    virEventRegisterDefaultImpl();
    std::thread([] {
        while (virEventRunDefaultImpl() == 0) {
        }
    }).detach();
}

} // namespace

Result<LibvirtConnection> openEmbeddedLibvirt(const QString &root)
{
    static std::once_flag started;
    std::call_once(started, startLibvirtEventLoop);

    GB_TRY(makePrivateFolder(root + "/etc"));
    // Without the first line, libvirt starts a virtlogd that outlives the engine. Without the last, an SELinux host
    // would refuse to run the jail, which is what confines QEMU.
    GB_TRY(writeFile(root + "/etc/qemu.conf", "stdio_handler = \"file\"\nseccomp_sandbox = 1\nmax_core = 0\n"
                                              "security_driver = \"none\"\n"));
    const QByteArray uri = "qemu:///embed?root=" + QUrl::toPercentEncoding(root, "/");
    virConnectPtr connection = virConnectOpen(uri.constData());
    if (!connection)
        return libvirtFailure("Cannot start libvirt's QEMU driver (`glovebox doctor` may say why)");
    return LibvirtConnection(connection, virConnectClose);
}

Failure libvirtFailure(const QString &what)
{
    const QString cause = visibleText(virGetLastErrorMessage(), LineBreaks::Keep);
    // libvirt forgets why it could not probe QEMU, having only logged it.
    return failure("%1: %2%3", what, cause, cause.endsWith("cause is unknown") ? ". See the engine's log." : "");
}

} // namespace glovebox
