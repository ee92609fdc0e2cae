#include "vm/VmNeeds.h"

#include "base/Account.h"
#include "base/Home.h"
#include "base/Packages.h"
#include "base/Process.h"

#include <QFileInfo>

#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

namespace glovebox {

std::vector<VmNeed> vmNeeds()
{
    return {
        {"qemu-system-x86_64", !findProgram("qemu-system-x86_64").isEmpty(),
         installCommand("qemu-system-x86", "qemu-system-x86")},
        {"qemu-img", !findProgram("qemu-img").isEmpty(), installCommand("qemu-utils", "qemu-img")},
        {"libvirt's QEMU driver", QFileInfo::exists(GLOVEBOX_LIBVIRT_DRIVER),
         installCommand("libvirt-daemon-driver-qemu", "libvirt-daemon-driver-qemu")},
    };
}

QString libvirtVersion()
{
    // Version 11.3.0 is libvirt.so.0.11003.0.
    const QString folder = QString(GLOVEBOX_LIBVIRT_DRIVER).section('/', 0, -4);
    const QStringList parts = QFileInfo(folder + "/libvirt.so.0").canonicalFilePath().section(".so.0.", 1).split('.');
    if (parts.size() != 2)
        return {};
    return formatted("%1.%2.%3", parts[0].toInt() / 1000, parts[0].toInt() % 1000, parts[1]);
}

KvmAccess KvmAccess::ofThisProcess()
{
    KvmAccess access{.account = accountName(geteuid())};
    const group *kvm = getgrnam("kvm");
    if (!kvm)
        return access;
    constexpr mode_t readAndWrite = S_IRGRP | S_IWGRP;
    struct stat device{};
    access.hasGroup = true;
    access.groupMayOpen = stat("/dev/kvm", &device) == 0 && device.st_gid == kvm->gr_gid &&
                          (device.st_mode & readAndWrite) == readAndWrite;
    for (char **member = kvm->gr_mem; *member; ++member)
        access.isListed = access.isListed || access.account == *member;
    access.isInEffect = group_member(kvm->gr_gid) != 0;
    return access;
}

QString KvmAccess::remedy() const
{
    QStringList commands;
    if (!hasGroup)
        commands += "sudo groupadd --system kvm";
    // As in WSL and in containers, where no udev sets the device up.
    if (!groupMayOpen)
        commands += "sudo chgrp kvm /dev/kvm && sudo chmod g+rw /dev/kvm";
    if (!isListed && !isInEffect)
        commands += "sudo usermod -aG kvm " + shellLine({account});
    // The service account gets its groups anew with each engine.
    const bool needsLogin = !isInEffect && account != serviceAccountName;
    const QString restart = needsLogin ? "`glovebox stop`, and log out and in again" : "`glovebox stop`";
    if (!commands.isEmpty())
        return formatted("Run `%1`, then %2.", commands.join(" && "), restart);
    if (isInEffect)
        return "It is in the kvm group, so a container or a security module must be in the way.";
    return formatted("It joined the kvm group after this session began. Run %1.", restart);
}

} // namespace glovebox
