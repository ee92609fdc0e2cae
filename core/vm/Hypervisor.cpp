#include "vm/Hypervisor.h"

#include "base/Files.h"
#include "base/Process.h"

#include <QDir>
#include <QScopeGuard>

#include <libvirt/libvirt.h>

#include <fcntl.h>
#include <unistd.h>

namespace glovebox {

namespace {

void destroyLeftovers(virConnectPtr connection, const QString &folder)
{
    virDomainPtr *domains = nullptr;
    const int count = virConnectListAllDomains(connection, &domains, 0);
    for (int i = 0; i < count; ++i) {
        virDomainDestroy(domains[i]);
        virDomainFree(domains[i]);
    }
    free(static_cast<void *>(domains));
    removeMachineFiles(folder);
}

} // namespace

void removeMachineFiles(const QString &folder)
{
    // libvirt clears its part only for VMs that it can still reach. A process id left there might later be another's.
    static const QList<std::pair<QString, QStringList>> leftovers{
        {"", {"vm-*"}},
        {"/libvirt/log/qemu", {"*.log"}},
        {"/libvirt/lib/qemu", {"domain-*"}},
        {"/libvirt/lib/qemu/channel/target", {"domain-*"}},
        {"/libvirt/run/qemu/channel", {"*-*"}},
        {"/libvirt/run/qemu", {"*.xml", "*.pid"}},
    };
    for (const auto &[place, names] : leftovers) {
        for (const QFileInfo &entry :
             QDir(folder + place).entryInfoList(names, QDir::AllEntries | QDir::NoDotAndDotDot)) {
            if (entry.isDir())
                QDir(entry.filePath()).removeRecursively();
            else if (entry.fileName() != "driver.pid")
                QFile::remove(entry.filePath());
        }
    }
}

Hypervisor::Hypervisor(const QString &folder) : m_folder(folder), m_acceleration(Acceleration::detect())
{
    // libvirt puts sockets up to 60 bytes below the folder, and a socket's path holds 107.
    constexpr qsizetype longestFolder = 45;
    const QByteArray path = QFile::encodeName(folder);
    if (makePrivateFolder(folder) && path.size() > longestFolder) {
        m_folderDescriptor = open(path.constData(), O_PATH | O_DIRECTORY | O_CLOEXEC);
        m_folder = formatted("/proc/%1/fd/%2", getpid(), m_folderDescriptor);
    }
    detach(m_worker.run([this] { return connection(); }));
}

Hypervisor::~Hypervisor()
{
    if (m_folderDescriptor >= 0)
        close(m_folderDescriptor);
}

Task<Result<MachineFiles>> Hypervisor::prepare(QString name)
{
    GB_CO_TRY(co_await m_worker.run([this] { return connection(); }));
    const MachineFiles files{m_folder + "/vm-" + name};
    GB_CO_TRY(makePrivateFolder(files.folder));
    co_return files;
}

Task<Result<std::shared_ptr<Machine>>> Hypervisor::start(MachineSpec spec)
{
    GB_CO_LET(const MachineFiles files, co_await prepare(spec.name));
    const QString emulatorLog = formatted("%1/log/qemu/%2.log", driverRoot(), spec.name);
    auto cleanUp = qScopeGuard([&] {
        QDir(files.folder).removeRecursively();
        QFile::remove(emulatorLog);
    });
    GB_CO_TRY(co_await runProgram(
        "qemu-img", {"create", "-q", "-f", "qcow2", "-F", "raw", "-b", spec.baseDisk, files.overlay()}, 60s));

    const auto create = [&](bool kvm) {
        return m_worker.run([this, xml = domainXml(spec, files, kvm)] { return createDomain(xml); });
    };
    auto domain = co_await create(m_acceleration.kvm);
    if (!domain && m_acceleration.kvm) {
        const QString kvmProblem = domain.error().message;
        domain = co_await create(false);
        if (domain)
            m_acceleration = {false, "KVM is present but did not work. " + kvmProblem};
    }
    GB_CO_TRY(domain);
    cleanUp.dismiss();
    co_return std::make_shared<Machine>(*domain, files, emulatorLog);
}

Result<LibvirtConnection> Hypervisor::connection()
{
    if (!m_connection) {
        GB_LET(m_connection, openEmbeddedLibvirt(driverRoot()));
        destroyLeftovers(m_connection.get(), m_folder);
    }
    return m_connection;
}

Result<LibvirtDomain> Hypervisor::createDomain(const QString &xml)
{
    virDomainPtr domain = virDomainCreateXML(m_connection.get(), xml.toUtf8().constData(), 0);
    if (!domain)
        return libvirtFailure("Cannot start the VM");
    return LibvirtDomain(domain, virDomainFree);
}

} // namespace glovebox
