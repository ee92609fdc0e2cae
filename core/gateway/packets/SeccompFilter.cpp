#include "gateway/packets/SeccompFilter.h"

#include <QScopeGuard>

#include <cerrno>

#include <fcntl.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

namespace glovebox {

Result<> confineToOwnDescriptors()
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    const auto release = qScopeGuard([filter] { seccomp_release(filter); });
    bool built = filter != nullptr;
    const auto add = [&](quint32 action, const char *call, std::initializer_list<scmp_arg_cmp> conditions = {}) {
        built = built && seccomp_rule_add_array(filter, action, seccomp_syscall_resolve_name(call),
                                                static_cast<unsigned>(conditions.size()), conditions.begin()) == 0;
    };

    for (const char *call :
         {"brk",          "clock_gettime", "close",   "dup2",       "dup3",     "exit_group", "futex",
          "getrandom",    "getsockopt",    "madvise", "mmap",       "mprotect", "mremap",     "munmap",
          "poll",         "ppoll",         "pread64", "read",       "readv",    "recvfrom",   "restart_syscall",
          "rt_sigreturn", "sendmsg",       "sendto",  "setsockopt", "shutdown", "write",      "writev"})
        add(SCMP_ACT_ALLOW, call);
    for (const scmp_datum_t command : {F_GETFD, F_SETFD, F_GETFL, F_SETFL})
        add(SCMP_ACT_ALLOW, "fcntl", {{1, SCMP_CMP_EQ, command}});
    add(SCMP_ACT_ALLOW, "ioctl", {{1, SCMP_CMP_EQ, FIONREAD}});
    // A datagram socket could send to a path without connecting.
    constexpr scmp_datum_t typeWithoutFlags = 0xf;
    for (const char *call : {"socket", "socketpair"})
        add(SCMP_ACT_ALLOW, call, {{0, SCMP_CMP_EQ, AF_UNIX}, {1, SCMP_CMP_MASKED_EQ, typeWithoutFlags, SOCK_STREAM}});
    add(SCMP_ACT_ERRNO(0), "connect");

    if (!built || seccomp_load(filter) != 0)
        return failure("The kernel refused the seccomp filter that confines the packet stack.");
    return {};
}

} // namespace glovebox
