#include "Boot.h"

#include "Renewal.h"
#include "Spawn.h"

#include <bit>
#include <filesystem>
#include <thread>

#include <arpa/inet.h>
#include <fcntl.h>
#include <net/if.h>
#include <net/route.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace glovebox::helper {

namespace {

void mountAt(const std::string &target, const char *type, unsigned long flags, const char *options = "")
{
    mkdir(target.c_str(), 0755);
    checked(mount(type, target.c_str(), type, flags | MS_NOSUID, options), "mount " + target);
}

/// The file holds, for each module, a line "NAME SIZE" and then its bytes.
void loadModules()
{
    const Fd file(checked(open("/modules", O_RDONLY | O_CLOEXEC), "open the kernel's modules"));
    const std::string all = readSome(file.get(), std::filesystem::file_size("/modules"));
    unlink("/modules");
    for (std::string_view rest = all; !rest.empty();) {
        const std::string name(rest.substr(0, rest.find(' ')));
        const auto size = static_cast<size_t>(numberAfter(rest, " "));
        rest.remove_prefix(rest.find('\n') + 1);
        // Nobody looks at a text console, and drawing one is slow.
        const char *options = name == "drm_kms_helper" ? "fbdev_emulation=0" : "";
        // Apt has checked the package. Without its last byte the signature goes unnoticed, and is not checked again.
        const size_t unsignedSize = size - (rest.substr(0, size).ends_with("~Module signature appended~\n") ? 1 : 0);
        checked(syscall(SYS_init_module, &rest.front(), unsignedSize, options), "load the module " + name);
        rest.remove_prefix(size);
    }
}

void switchRoot()
{
    mkdir("/root", 0755);
    for (int tries = 0; access("/dev/vda", F_OK) != 0 && tries < 500; ++tries)
        std::this_thread::sleep_for(10ms);
    checked(mount("/dev/vda", "/root", "ext4", MS_NOATIME, "noinit_itable,nobarrier"), "mount the root disk");
    checked(mount("/dev", "/root/dev", nullptr, MS_MOVE, nullptr), "move /dev");
    checked(chdir("/root"), "enter the root disk");
    checked(mount(".", "/", nullptr, MS_MOVE, nullptr), "move the root disk");
    checked(chroot("."), "change the root");
}

void mountSystemFolders()
{
    mountAt("/proc", "proc", MS_NODEV | MS_NOEXEC);
    mountAt("/sys", "sysfs", MS_NODEV | MS_NOEXEC);
    mountAt("/sys/fs/cgroup", "cgroup2", MS_NODEV | MS_NOEXEC);
    mountAt("/dev/pts", "devpts", MS_NOEXEC, "gid=5,mode=620,ptmxmode=666");
    mountAt("/dev/shm", "tmpfs", MS_NODEV);
    mountAt("/run", "tmpfs", MS_NODEV, "mode=755");
    for (const auto &[name, target] : {std::pair{"fd", ""}, {"stdin", "/0"}, {"stdout", "/1"}, {"stderr", "/2"}})
        std::filesystem::create_symlink(std::string("/proc/self/fd") + target, std::string("/dev/") + name);
    mkdir("/run/lock", 0755);
    mkdir("/run/user", 0700);
    checked(chown("/run/user", desktopUser, desktopUser), "make the user's runtime folder");
}

/// Gives the input devices the names that the X configuration uses.
void nameInputDevices()
{
    for (const auto &entry : std::filesystem::directory_iterator("/sys/class/input")) {
        const std::string node = entry.path().filename();
        const std::string name = node.starts_with("event") ? fileContent(entry.path() / "device/name") : "";
        std::error_code secondOfItsKind;
        if (name.starts_with("QEMU Virtio Keyboard"))
            std::filesystem::create_symlink(node, "/dev/input/keyboard", secondOfItsKind);
        else if (name.starts_with("QEMU Virtio Tablet"))
            std::filesystem::create_symlink(node, "/dev/input/tablet", secondOfItsKind);
    }
}

/// What an X server needs that is not root.
void prepareForDisplayServer()
{
    std::vector<std::filesystem::path> devices{"/dev/tty1"};
    for (const char *folder : {"/dev/dri", "/dev/input"}) {
        std::error_code noSuchDevices;
        for (const auto &entry : std::filesystem::directory_iterator(folder, noSuchDevices))
            devices.push_back(entry);
    }
    for (const auto &device : devices) {
        checked(chown(device.c_str(), 0, displayGroup), "hand over " + device.string());
        checked(chmod(device.c_str(), 0660), "hand over " + device.string());
    }
    mkdir("/run/xorg", 0755);
    checked(chown("/run/xorg", desktopUser, displayGroup), "make the X server's folder");
    // A saved disk may hold the socket of a server that was root.
    std::filesystem::remove_all("/tmp/.X11-unix");
    checked(mkdir("/tmp/.X11-unix", 0755), "make the folder of X's socket");
    checked(chmod("/tmp/.X11-unix", 01777), "open the folder of X's socket");
}

sockaddr internetAddress(const char *text)
{
    return std::bit_cast<sockaddr>(sockaddr_in{.sin_family = AF_INET, .sin_addr = {inet_addr(text)}});
}

void setUpNetwork()
{
    const Fd control(checked(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), "open a socket"));
    const auto configure = [&](std::string_view device, unsigned long command, ifreq request) {
        device.copy(request.ifr_name, IFNAMSIZ - 1);
        checked(ioctl(control.get(), command, &request), "configure " + std::string(device));
    };
    configure("lo", SIOCSIFFLAGS, {.ifr_ifru = {.ifru_flags = IFF_UP}});
    if (if_nametoindex("eth0") == 0)
        return;
    configure("eth0", SIOCSIFADDR, {.ifr_ifru = {.ifru_addr = internetAddress("10.64.0.2")}});
    configure("eth0", SIOCSIFNETMASK, {.ifr_ifru = {.ifru_netmask = internetAddress("255.192.0.0")}});
    configure("eth0", SIOCSIFFLAGS, {.ifr_ifru = {.ifru_flags = IFF_UP | IFF_MULTICAST}});
    rtentry route{.rt_dst = internetAddress("0.0.0.0"),
                  .rt_gateway = internetAddress("10.64.0.1"),
                  .rt_genmask = internetAddress("0.0.0.0"),
                  .rt_flags = RTF_UP | RTF_GATEWAY};
    checked(ioctl(control.get(), SIOCADDRT, &route), "add the default route");
}

void setUpIdentity()
{
    putFile("/proc/sys/kernel/hostname", "glovebox");
    makeMachineId();
}

} // namespace

void bootSystem()
{
    mountAt("/dev", "devtmpfs", 0, "mode=755");
    loadModules();
    switchRoot();
    mountSystemFolders();
    putFile("/proc/self/oom_score_adj", "-1000");
    putFile("/proc/sys/kernel/sysrq", "0");
    // A process that starts later then has a greater number.
    putFile("/proc/sys/kernel/pid_max", "4194304");
    // A huge allocation then meets a jail's memory limit, which can be named, and not a refusal, which cannot.
    putFile("/proc/sys/vm/overcommit_memory", "1");
    setUpIdentity();
    prepareForDisplayServer();
    nameInputDevices();
    setUpNetwork();
}

int openHostChannel()
{
    for (int tries = 0; tries < 1000; ++tries, std::this_thread::sleep_for(10ms)) {
        for (const auto &port : std::filesystem::directory_iterator("/sys/class/virtio-ports")) {
            const std::string device = "/dev" / port.path().filename();
            if (fileContent(port.path() / "name") == "org.glovebox.helper\n")
                return checked(open(device.c_str(), O_RDWR | O_CLOEXEC), "open " + device);
        }
    }
    throw Problem("The VM has no port named org.glovebox.helper.");
}

} // namespace glovebox::helper
