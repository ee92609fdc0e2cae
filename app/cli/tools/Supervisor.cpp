#include "Supervisor.h"

#include "base/Files.h"
#include "base/Units.h"
#include "image/DiskBuild.h"
#include "record/SessionStore.h"
#include "vm/MachineSpec.h"

#include <QDir>

#include <csignal>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace glovebox {

namespace {

std::vector<pid_t> ownChildren()
{
    std::vector<pid_t> children;
    for (const QString &name : QDir("/proc").entryList({"[0-9]*"}, QDir::Dirs)) {
        // The parent's id is the second field after the name, which is in parentheses and may hold anything.
        const QByteArray stat = readFile("/proc/" + name + "/stat", 4 * KiB).value_or(QByteArray());
        if (stat.mid(stat.lastIndexOf(')') + 2).split(' ').value(1).toInt() == getpid())
            children.push_back(name.toInt());
    }
    return children;
}

/// Each child that dies leaves its own children to us, so this goes on until there are none.
void endAllDescendants()
{
    do {
        for (const pid_t child : ownChildren())
            kill(child, SIGKILL);
    } while (wait(nullptr) > 0);
}

/// Passes on requests to stop, and reaps orphans, whose end libvirt waits for.
int waitForEngine(pid_t engine, const sigset_t &signals)
{
    while (true) {
        if (const int received = sigwaitinfo(&signals, nullptr); received > 0 && received != SIGCHLD)
            kill(engine, SIGTERM);
        int status = 0;
        for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == engine)
                return status;
        }
    }
}

} // namespace

Result<int> supervise(const Home &home, const std::function<int()> &engine, const std::function<void()> &afterFork)
{
    sigset_t signals{};
    sigemptyset(&signals);
    for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT})
        sigaddset(&signals, number);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        return systemFailure("Cannot supervise the engine");

    const pid_t supervisor = getpid();
    const pid_t child = fork();
    if (child < 0)
        return systemFailure("Cannot start the engine");
    if (child == 0) {
        sigprocmask(SIG_UNBLOCK, &signals, nullptr);
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        _exit(getppid() == supervisor ? engine() : EXIT_FAILURE);
    }

    // Under another name, `killall glovebox` leaves it to clean up.
    prctl(PR_SET_NAME, "gbx-supervisor");
    afterFork();
    const int status = waitForEngine(child, signals);
    endAllDescendants();
    QFile::remove(home.operatorSocket());
    removeMachineFiles(home.machines());
    // A search may be reading a session just now. An engine that ended in order has waited for that itself.
    SessionStore(home).mergeLeftovers(std::chrono::seconds(WIFSIGNALED(status) ? 3 : 0));
    if (WIFSIGNALED(status)) {
        sigprocmask(SIG_UNBLOCK, &signals, nullptr);
        clearAbandonedBuild(home);
        return failure("The engine died of signal %1. Its VMs have been ended.", WTERMSIG(status));
    }
    return WEXITSTATUS(status);
}

} // namespace glovebox
