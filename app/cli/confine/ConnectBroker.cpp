#include "confine/ConnectBroker.h"

#include "base/Descriptor.h"
#include "base/Files.h"
#include "base/Units.h"
#include "confine/MountView.h"

#include <QFile>

#include <cstring>
#include <thread>

#include <fcntl.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

namespace glovebox {

namespace {

pid_t processOfThread(pid_t thread)
{
    const QByteArray status = readFile(formatted("/proc/%1/status", thread), MiB).value_or(QByteArray());
    return status.mid(status.indexOf("\nTgid:") + 1).split('\n').first().split('\t').last().toInt();
}

/// These two return 0 or an errno.
int connectUnix(int socket, const sockaddr_un &untrusted, pid_t thread, const OpenSockets &allowed)
{
    const QByteArray path(untrusted.sun_path, qsizetype(strnlen(untrusted.sun_path, sizeof untrusted.sun_path)));
    // An abstract name, which could be anyone's.
    if (path.isEmpty())
        return EACCES;
    // To the caller, /proc/self is itself.
    const QByteArray caller = "/proc/" + QByteArray::number(thread) + '/';
    const QByteArray self = "/proc/self/";
    const QByteArray whole = path.startsWith(self)  ? caller + path.mid(self.size())
                             : path.startsWith('/') ? path
                                                    : caller + "cwd/" + path;
    const Descriptor file(open(whole.constData(), O_PATH | O_CLOEXEC));
    struct stat state{};
    if (!file.isOpen() || fstat(file.number(), &state) != 0)
        return errno;
    if (!allowed.has(state))
        return EACCES;
    sockaddr_un checked{.sun_family = AF_UNIX};
    qstrncpy(checked.sun_path, qPrintable(formatted("/proc/self/fd/%1", file.number())), sizeof checked.sun_path);
    return connect(socket, reinterpret_cast<const sockaddr *>(&checked), sizeof checked) == 0 ? 0 : errno;
}

int connectFor(int listener, const seccomp_notif &call, const OpenSockets &allowed)
{
    const auto thread = static_cast<pid_t>(call.pid);
    const auto size = static_cast<socklen_t>(call.data.args[2]);
    sockaddr_storage address{};
    if (size > sizeof address)
        return EINVAL;
    const iovec here{&address, size};
    const iovec there{reinterpret_cast<void *>(call.data.args[1]), size}; // NOLINT(performance-no-int-to-ptr)
    if (process_vm_readv(thread, &here, 1, &there, 1, 0) != size)
        return EFAULT;
    const Descriptor process(syscall(SYS_pidfd_open, processOfThread(thread), 0));
    const Descriptor socket(syscall(SYS_pidfd_getfd, process.number(), static_cast<int>(call.data.args[0]), 0));
    int family = 0;
    socklen_t familySize = sizeof family;
    // The call still waits, so the thread's id has not passed to another.
    if (!socket.isOpen() || getsockopt(socket.number(), SOL_SOCKET, SO_DOMAIN, &family, &familySize) != 0 ||
        ioctl(listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &call.id) != 0)
        return errno;
    if (family == AF_UNIX)
        return connectUnix(socket.number(), reinterpret_cast<const sockaddr_un &>(address), thread, allowed);
    if (connect(socket.number(), reinterpret_cast<const sockaddr *>(&address), size) == 0)
        return 0;
    // A signal makes the caller repeat a call that it believes has not begun.
    return errno == EALREADY ? EINPROGRESS : errno;
}

void answerCall(int listener, quint64 id, int error)
{
    seccomp_notif_resp answer{.id = id, .error = -error};
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

} // namespace

OpenSockets::OpenSockets(const QStringList &named)
{
    struct stat state{};
    if (stat(privateTemporaryFolder, &state) == 0)
        m_privateDevice = state.st_dev;
    for (const QString &path : named) {
        if (stat(QFile::encodeName(path).constData(), &state) == 0 && S_ISSOCK(state.st_mode))
            m_named.emplace_back(state.st_dev, state.st_ino);
    }
}

bool OpenSockets::has(const struct stat &file) const
{
    return file.st_dev == m_privateDevice || std::ranges::count(m_named, std::pair(file.st_dev, file.st_ino)) > 0;
}

void brokerConnections(int listener, const OpenSockets &allowed)
{
    while (true) {
        seccomp_notif call{};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
            continue;
        // A connection can take minutes.
        try {
            std::thread([listener, call, &allowed] {
                answerCall(listener, call.id, connectFor(listener, call, allowed));
            }).detach();
        } catch (const std::system_error &) {
            answerCall(listener, call.id, EAGAIN);
        }
    }
}

} // namespace glovebox
