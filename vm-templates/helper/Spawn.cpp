#include "Spawn.h"

#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace glovebox::helper {

namespace {

std::vector<char *> pointersTo(std::vector<std::string> &strings)
{
    std::vector<char *> pointers;
    pointers.reserve(strings.size() + 1);
    for (std::string &text : strings)
        pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers;
}

/// Runs between fork() and exec in a process that had threads, so it allocates nothing.
[[noreturn]] void becomeProgram(Launch &launch, char **arguments, char **environment)
{
    constexpr int outOfTheWay = 100;
    bool prepared = setsid() >= 0 && (launch.cgroup < 0 || writeAll(launch.cgroup, "0"));
    for (int &fd : launch.descriptors)
        fd = fcntl(fd < 0 ? open("/dev/null", O_RDWR | O_CLOEXEC) : fd, F_DUPFD_CLOEXEC, outOfTheWay);
    for (int target = 0; const int fd : launch.descriptors)
        prepared &= dup2(fd, target++) >= 0;
    signal(SIGPIPE, SIG_DFL);
    // The helper is exempt from the out-of-memory killer; what it starts is not.
    writeAll(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC), "0");
    // An unprivileged helper has one user and one folder to offer: its own.
    const bool isPrivileged = geteuid() == 0;
    if (isPrivileged && !launch.asRoot) {
        // So that the program can open /dev/stdout and its kin.
        for (int fd = 0; fd < 3; ++fd) {
            if (fcntl(fd, F_GETPIPE_SZ) > 0)
                prepared &= fchown(fd, desktopUser, desktopUser) == 0;
        }
        prepared &= setgid(launch.group) == 0 && setuid(desktopUser) == 0;
    }
    if (prepared && (!isPrivileged || chdir(desktopHome) == 0 || chdir("/") == 0)) {
        environ = environment;
        execvp(arguments[0], arguments);
    }
    const bool missing = errno == ENOENT;
    const char *reason = missing ? "command not found" : strerrordesc_np(errno);
    for (const char *part : std::initializer_list<const char *>{arguments[0], ": ", reason, "\n"})
        writeAll(STDERR_FILENO, part);
    _exit(missing ? 127 : 126);
}

} // namespace

Environment desktopEnvironment(const Environment &fromTemplate)
{
    Environment environment = fromTemplate;
    environment.insert({{"DISPLAY", ":0"},
                        {"HOME", desktopHome},
                        {"LANG", "C.UTF-8"},
                        {"LOGNAME", "user"},
                        {"PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"},
                        {"SHELL", "/bin/bash"},
                        {"USER", "user"},
                        {"XDG_RUNTIME_DIR", "/run/user"}});
    return environment;
}

Child::Child(Launch launch)
{
    if (launch.arguments.empty())
        throw badInput("There is no program to run.");
    if (launch.asRoot) {
        if (geteuid() != 0)
            throw badInput("The helper in this guest is not root.");
        launch.environment["HOME"] = "/root";
        launch.environment["USER"] = launch.environment["LOGNAME"] = "root";
    }
    std::vector<std::string> variables;
    for (const auto &[name, value] : launch.environment)
        variables.push_back(std::string(name).append("=").append(value));
    launch.descriptors.resize(std::max<size_t>(launch.descriptors.size(), 3), -1);
    std::vector<char *> arguments = pointersTo(launch.arguments);
    std::vector<char *> environment = pointersTo(variables);

    m_pid = checked(fork(), "start a process");
    if (m_pid == 0)
        becomeProgram(launch, arguments.data(), environment.data());
    m_ending = Fd(checked(syscall(SYS_pidfd_open, m_pid, 0), "watch a process"));
}

int Child::wait()
{
    if (int status = 0; m_status < 0) {
        TEMP_FAILURE_RETRY(waitpid(m_pid, &status, 0));
        m_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    }
    return m_status;
}

void Child::killGroup() const
{
    if (m_status >= 0)
        return;
    // A process that was only just forked has no group of its own yet.
    kill(m_pid, SIGKILL);
    kill(-m_pid, SIGKILL);
}

void restrictThreadToDesktopUser()
{
    setfsgid(desktopUser);
    setfsuid(desktopUser);
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3]{};
    checked(syscall(SYS_capset, &header, none), "give up root's rights");
}

} // namespace glovebox::helper
