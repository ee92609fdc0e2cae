#include "SyscallFilter.h"

#include <memory>

#include <sched.h>
#include <seccomp.h>
#include <sys/socket.h>
#include <unistd.h>

namespace glovebox::helper {

namespace {

/// What an interpreter has no use for, and an attack on the kernel or on another process has.
constexpr std::string_view forbiddenCalls =
    "acct add_key bpf chroot clock_adjtime clock_settime delete_module fanotify_init finit_module fsconfig fsmount "
    "fsopen fspick init_module io_uring_enter io_uring_register io_uring_setup ioperm iopl kcmp kexec_file_load "
    "kexec_load keyctl migrate_pages modify_ldt mount mount_setattr move_mount move_pages name_to_handle_at "
    "open_by_handle_at open_tree perf_event_open personality pidfd_getfd pivot_root process_vm_readv "
    "process_vm_writev ptrace quotactl reboot request_key setns settimeofday swapoff swapon syslog umount2 unshare "
    "userfaultfd vmsplice ";

std::string compileFilter()
{
    // Calls of another architecture, such as 32-bit ones, kill the thread.
    const std::unique_ptr<void, decltype(&seccomp_release)> filter(seccomp_init(SCMP_ACT_ALLOW), seccomp_release);
    const auto refuse = [&](int call, int error, std::initializer_list<scmp_arg_cmp> conditions = {}) {
        if (seccomp_rule_add_array(filter.get(), SCMP_ACT_ERRNO(error), call, conditions.size(), conditions.begin()) <
            0)
            throw Problem("Cannot make the jail's filter for system call " + std::to_string(call) + ".");
    };
    for (std::string_view rest = forbiddenCalls; !rest.empty(); rest.remove_prefix(rest.find(' ') + 1))
        refuse(seccomp_syscall_resolve_name(std::string(rest.substr(0, rest.find(' '))).c_str()), EPERM);
    refuse(SCMP_SYS(clone), EPERM, {{0, SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER}});
    // A filter cannot read clone3's flags. Told that it does not exist, the C library falls back on clone.
    refuse(SCMP_SYS(clone3), ENOSYS);
    refuse(SCMP_SYS(socket), EAFNOSUPPORT, {{0, SCMP_CMP_GT, AF_INET, 0}});

    const Fd file = memoryFile({});
    if (seccomp_export_bpf(filter.get(), file.get()) < 0 || lseek(file.get(), 0, SEEK_SET) != 0)
        throw Problem("Cannot write out the jail's filter.");
    return readUpTo(file.get(), mebibyte);
}

} // namespace

Fd makeSyscallFilter()
{
    static const std::string program = compileFilter();
    return memoryFile(program);
}

} // namespace glovebox::helper
