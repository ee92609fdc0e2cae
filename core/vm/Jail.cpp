#include "vm/Jail.h"

#include "base/Files.h"
#include "base/Process.h"
#include "base/Units.h"
#include "vm/jail/Landlock.h"

#include <QDateTime>
#include <QFileInfo>

#include <fcntl.h>
#include <linux/seccomp.h>
#include <sys/mman.h>

// Q_INIT_RESOURCE does not work inside a namespace.
static QByteArray jailProgram()
{
    Q_INIT_RESOURCE(jail);
    return glovebox::resourceBytes(":/vm/glovebox-jail");
}

namespace glovebox {

namespace {

/// For a folder from which nothing may be run. libvirt then asks QEMU for its features at each start of the engine.
Result<QString> jailInMemory(const QByteArray &program)
{
    const int file = memfd_create("glovebox-jail", MFD_CLOEXEC);
    const bool isWritten = file >= 0 && write(file, program.constData(), program.size()) == program.size();
    // A file that is open for writing cannot be run.
    const int kept = isWritten ? open(qPrintable(formatted("/proc/self/fd/%1", file)), O_RDONLY | O_CLOEXEC) : -1;
    const Result<QString> path = kept >= 0 ? Result<QString>(formatted("/proc/%1/fd/%2", getpid(), kept))
                                           : systemFailure("Cannot set up the program that confines QEMU");
    if (file >= 0)
        close(file);
    return path;
}

} // namespace

QStringList JailPlan::arguments() const
{
    const std::initializer_list<std::pair<QString, QStringList>> options{
        {"run", {program}},    {"read", readable},       {"write", writable}, {"memory", {memoryFile}},
        {"connect", {socket}}, {"alias", {folderAlias}}, {"tpm", tpm}};
    QStringList all;
    for (const auto &[name, values] : options) {
        for (const QString &value : values) {
            if (!value.isEmpty() || name == "run")
                all += {"-jail-" + name, value};
        }
    }
    return all;
}

Result<QString> installJail(const QString &folder)
{
    static const QByteArray program = jailProgram();
    QString path = folder + "/glovebox-jail";
    // libvirt keeps what it has learnt of QEMU until this file changes.
    const bool isOlderThanQemu =
        QFileInfo(path).metadataChangeTime() < QFileInfo(findProgram("qemu-system-x86_64")).metadataChangeTime();
    if (isOlderThanQemu || readFile(path, 16 * MiB).value_or("") != program)
        GB_TRY(writeFile(path, program));
    if (!QFile::permissions(path).testFlag(QFile::ExeOwner))
        QFile::setPermissions(path, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    if (access(QFile::encodeName(path).constData(), X_OK) == 0)
        return path;
    static const Result<QString> inMemory = jailInMemory(program);
    return inMemory;
}

std::vector<JailLayer> jailLayers()
{
    const quint32 action = SECCOMP_RET_ERRNO;
    const bool hasSeccomp = syscall(SYS_seccomp, SECCOMP_GET_ACTION_AVAIL, 0, &action) == 0;
    const QString noSeccomp = "This kernel has no seccomp filters, so no VM can start.";
    const bool hasLandlock = jail::hasLandlock();
    return {
        {"QEMU's seccomp filter", hasSeccomp, hasSeccomp ? "It cannot start programs or gain privileges." : noSeccomp},
        {"QEMU without sockets", hasSeccomp,
         hasSeccomp ? "It cannot reach the network, the operator socket or other processes." : noSeccomp},
        {"QEMU's file view", hasLandlock,
         hasLandlock ? "Landlock leaves it its own disks and the system's libraries."
                     : "Without Landlock (Linux 5.13, and in the lsm= list), a guest that breaks out of QEMU can read "
                       "and write this account's files."}};
}

} // namespace glovebox
