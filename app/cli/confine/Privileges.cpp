#include "confine/Privileges.h"

#include "base/Descriptor.h"

#include <array>

#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace glovebox {

namespace {

Result<> writeOwnSetting(const QByteArray &name, const QString &value)
{
    const QByteArray bytes = value.toLatin1();
    const Descriptor file(open(("/proc/self/" + name).constData(), O_WRONLY | O_CLOEXEC));
    if (!file.isOpen() || write(file.number(), bytes.constData(), bytes.size()) != bytes.size())
        return systemFailure("Cannot set up a user namespace");
    return {};
}

} // namespace

Result<> enterNamespaces()
{
    constexpr int kinds = CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC;
    const uid_t user = geteuid();
    const gid_t group = getegid();
    // In a user namespace, root could no longer use other accounts' files, such as a working folder.
    if (user == 0 && unshare(kinds) == 0)
        return {};
    if (unshare(CLONE_NEWUSER | kinds) != 0)
        return systemFailure("Cannot make a user namespace");
    GB_TRY(writeOwnSetting("setgroups", "deny"));
    GB_TRY(writeOwnSetting("gid_map", formatted("%1 %1 1", group)));
    return writeOwnSetting("uid_map", formatted("%1 %1 1", user));
}

Result<> dropCapabilities()
{
    constexpr quint64 overFiles = 1U << CAP_CHOWN | 1U << CAP_DAC_OVERRIDE | 1U << CAP_FOWNER;
    for (int capability = 0; prctl(PR_CAPBSET_READ, capability) >= 0; ++capability) {
        if ((overFiles >> capability & 1) == 0 && prctl(PR_CAPBSET_DROP, capability) != 0)
            return systemFailure("Cannot drop capabilities");
    }
    __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
    std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
    syscall(SYS_capget, &header, sets.data());
    const auto kept = static_cast<quint32>(sets[0].permitted & (overFiles | 1U << CAP_SYS_PTRACE));
    sets = {{{.effective = kept, .permitted = kept}}};
    // Not dumpable, so that its descendants cannot look into it in turn.
    if (syscall(SYS_capset, &header, sets.data()) != 0 || prctl(PR_SET_DUMPABLE, 0) != 0)
        return systemFailure("Cannot drop capabilities");
    return {};
}

Result<int> filterSystemCalls()
{
    const std::unique_ptr<void, decltype(&seccomp_release)> filter(seccomp_init(SCMP_ACT_ALLOW), seccomp_release);
    int problem = seccomp_rule_add(filter.get(), SCMP_ACT_NOTIFY, SCMP_SYS(connect), 0);
    const auto refuse = [&](int error, int call, std::initializer_list<scmp_arg_cmp> conditions = {}) {
        if (problem == 0) {
            problem = seccomp_rule_add_array(filter.get(), SCMP_ACT_ERRNO(error), call,
                                             static_cast<unsigned>(conditions.size()), conditions.begin());
        }
    };
    // The kernel ignores the upper half of an int argument, so a rule must too.
    const auto is = [](unsigned argument, scmp_datum_t value, scmp_datum_t mask = 0xffffffff) {
        return scmp_arg_cmp{argument, SCMP_CMP_MASKED_EQ, mask, value};
    };
    // These can send to an address without connecting.
    constexpr scmp_datum_t typeWithoutFlags = 0xf;
    for (const int call : {SCMP_SYS(socket), SCMP_SYS(socketpair)}) {
        for (const int type : {SOCK_DGRAM, SOCK_RAW})
            refuse(EACCES, call, {is(0, AF_UNIX), is(1, type, typeWithoutFlags)});
    }
    // These type into the operator's terminal.
    for (const int request : {TIOCSTI, TIOCLINUX})
        refuse(EPERM, SCMP_SYS(ioctl), {is(1, request)});
    for (const int call : {SCMP_SYS(add_key), SCMP_SYS(keyctl), SCMP_SYS(request_key), SCMP_SYS(bpf)})
        refuse(EPERM, call);
    for (const int call : {SCMP_SYS(unshare), SCMP_SYS(clone)})
        refuse(EPERM, call, {is(0, CLONE_NEWUSER, CLONE_NEWUSER)});
    // A filter cannot see what these do. Programs do without them.
    for (const int call : {SCMP_SYS(io_uring_setup), SCMP_SYS(clone3)})
        refuse(ENOSYS, call);

    if (problem == 0)
        problem = seccomp_load(filter.get());
    if (problem != 0)
        return failure("Cannot filter system calls: %1.", qt_error_string(-problem));
    return seccomp_notify_fd(filter.get());
}

} // namespace glovebox
