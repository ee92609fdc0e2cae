#include "hypervisor/Hypervisor.h"

#include "base/DiskFiles.h"
#include "base/Files.h"
#include "base/Ids.h"
#include "base/Process.h"
#include "base/Units.h"
#include "vm/Jail.h"

#include <QDir>
#include <QScopeGuard>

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

/// Also makes the files that it writes, which it could not do in the jail. A saved state brings their content.
Result<Firmware> prepareFirmware(const Hardware &hardware, const MachineFiles &files)
{
    GB_LET(Firmware firmware, Firmware::find(hardware));
    if (hardware.uefi)
        GB_TRY(copySparseFile(firmware.uefiVariables, files.uefiVariables()));
    if (hardware.tpm)
        GB_TRY(writeFile(files.tpmState(), {}));
    return firmware;
}

} // namespace

Hypervisor::Hypervisor(const QString &folder)
    : m_realFolder(folder), m_folder(folder), m_acceleration(Acceleration::detect())
{
    // libvirt puts sockets up to 60 bytes below the folder, and a socket's path holds 107.
    constexpr qsizetype maxFolderLength = 45;
    const QByteArray path = QFile::encodeName(folder);
    if (makePrivateFolder(folder) && path.size() > maxFolderLength) {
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

Task<Result<std::shared_ptr<LibvirtMachine>>> Hypervisor::start(MachineSpec spec, bool kvm)
{
    GB_CO_LET(const MachineFiles files, co_await prepare(spec.name));
    const QString emulatorLog = formatted("%1/log/qemu/%2.log", driverRoot(), spec.name);
    auto cleanUp = qScopeGuard([&] {
        QDir(files.folder).removeRecursively();
        QFile::remove(emulatorLog);
    });
    GB_CO_TRY(co_await makeOverlay(spec, files.overlay()));
    // The jail lets QEMU make no file.
    if (!spec.memoryFile.isEmpty() && !spec.awaitsState)
        GB_CO_TRY(writeFile(spec.memoryFile, {}));
    GB_CO_LET(Emulator emulator, co_await m_worker.run([this] { return findEmulator(); }));
    if (spec.hardware) {
        GB_CO_LET(emulator.firmware, co_await m_copier.run([&] { return prepareFirmware(*spec.hardware, files); }));
    }

    const QString xml = domainXml(spec, files, emulator, kvm);
    GB_CO_LET(const LibvirtDomain domain, co_await m_worker.run([&] { return createDomain(xml, spec.awaitsState); }));
    cleanUp.dismiss();
    const auto process = readFile(formatted("%1/run/qemu/%2.pid", driverRoot(), spec.name), KiB);
    co_return std::make_shared<LibvirtMachine>(domain, files, emulatorLog, process.value_or("").trimmed().toLongLong());
}

Task<Result<std::shared_ptr<const QString>>> Hypervisor::makeScratchFolder()
{
    GB_CO_TRY(co_await m_worker.run([this] { return connection(); }));
    const QString folder = m_folder + "/scratch-" + randomId();
    GB_CO_TRY(makePrivateFolder(folder));
    co_return std::shared_ptr<const QString>(new QString(folder), [](const QString *path) {
        QDir(*path).removeRecursively();
        delete path;
    });
}

Task<Result<>> Hypervisor::makeOverlay(MachineSpec spec, QString path)
{
    if (!spec.startingOverlay.isEmpty())
        co_return co_await m_copier.run([&] { return copySparseFile(spec.startingOverlay, path); });
    const QString size = QString::number(QFileInfo(spec.baseDisk).size());
    GB_CO_TRY(co_await runProgram(
        "qemu-img", {"create", "-q", "-f", "qcow2", "-u", "-F", "raw", "-b", baseDiskName, path, size}, 60s));
    co_return {};
}

Result<LibvirtConnection> Hypervisor::connection()
{
    if (!m_connection) {
        GB_LET(m_connection, openEmbeddedLibvirt(driverRoot()));
        destroyLeftovers(m_connection.get(), m_folder);
    }
    return m_connection;
}

Result<Emulator> Hypervisor::findEmulator() const
{
    const QString qemu = QFileInfo(findProgram("qemu-system-x86_64")).canonicalFilePath();
    if (qemu.isEmpty())
        return failure("qemu-system-x86_64 is not installed. Run `glovebox doctor` for the remedy.");
    GB_LET(const QString jail, installJail(m_realFolder));
    return Emulator{qemu, jail, m_folder == m_realFolder ? QString() : m_folder};
}

Result<LibvirtDomain> Hypervisor::createDomain(const QString &xml, bool paused)
{
    virDomainPtr domain =
        virDomainCreateXML(m_connection.get(), xml.toUtf8().constData(), paused ? VIR_DOMAIN_START_PAUSED : 0);
    if (!domain)
        return libvirtFailure("Cannot start the VM");
    return LibvirtDomain(domain, virDomainFree);
}

} // namespace glovebox
