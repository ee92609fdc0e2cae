#include "confine/Keeper.h"

#include "confine/ConnectBroker.h"
#include "confine/MountView.h"
#include "confine/Privileges.h"
#include "rpc/OperatorProtocol.h"

#include <QDir>

#include <future>
#include <thread>

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

namespace glovebox {

namespace {

struct Charge {
    View view;
    int control = -1;
    int socket = -1;
    /// Null for a trial.
    char **command = nullptr;
    sigset_t blockedAtFirst{};
};

/// Reaps orphans meanwhile.
int waitForChild(pid_t child)
{
    int status = 0;
    for (pid_t ended = 0; ended != child;) {
        ended = wait(&status);
        if (ended < 0 && errno != EINTR)
            return exitCannotRun;
    }
    return WIFSIGNALED(status) ? exitBySignal + WTERMSIG(status) : WEXITSTATUS(status);
}

/// An open folder leads to the mounts outside, and a socket to whatever it is connected to. Files and pipes stay.
void keepBackDescriptors()
{
    for (const QString &name : QDir("/proc/self/fd").entryList({"[0-9]*"}, QDir::AllEntries | QDir::System)) {
        struct stat state{};
        if (const int number = name.toInt();
            number > STDERR_FILENO && fstat(number, &state) == 0 && !S_ISREG(state.st_mode) && !S_ISFIFO(state.st_mode))
            fcntl(number, F_SETFD, FD_CLOEXEC);
    }
}

Result<> openAgentSocket(const Charge &charge)
{
    sockaddr_un address{.sun_family = AF_UNIX};
    qstrncpy(address.sun_path, agentSocketPath, sizeof address.sun_path);
    if (bind(charge.socket, reinterpret_cast<const sockaddr *>(&address), sizeof address) != 0 ||
        listen(charge.socket, SOMAXCONN) != 0 || send(charge.control, "", 1, MSG_NOSIGNAL) != 1)
        return systemFailure("Cannot open the way to its sandbox");
    close(charge.socket);
    return {};
}

Result<pid_t> startCommand(const Charge &charge)
{
    posix_spawnattr_t attributes{};
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &charge.blockedAtFirst);
    pid_t child = 0;
    const int problem = posix_spawnp(&child, *charge.command, nullptr, &attributes, charge.command, environ);
    posix_spawnattr_destroy(&attributes);
    if (problem != 0)
        return failure("Cannot start %1: %2.", inQuotes(QFile::decodeName(*charge.command)), qt_error_string(problem));
    return child;
}

void passSignals(int control, pid_t command)
{
    for (char number = 0; read(control, &number, 1) == 1;)
        kill(command, number);
    kill(command, SIGTERM);
}

/// The first process of the namespace. When it ends, the kernel ends all the others.
Result<int> keepCommand(const Charge &charge)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    GB_TRY(enterView(charge.view));
    keepBackDescriptors();
    if (charge.command)
        GB_TRY(openAgentSocket(charge));
    qputenv("TMPDIR", privateTemporaryFolder);
    GB_TRY(dropCapabilities());

    // Started before there is a filter, so that its own calls pass.
    std::promise<int> listener;
    std::thread([filtered = listener.get_future().share(), allowed = OpenSockets(charge.view.writable)] {
        if (filtered.get() >= 0)
            brokerConnections(filtered.get(), allowed);
    }).detach();
    const Result<int> filtered = filterSystemCalls();
    listener.set_value(filtered.value_or(-1));
    GB_TRY(filtered);
    if (!charge.command)
        return EXIT_SUCCESS;
    GB_LET(const pid_t command, startCommand(charge));
    std::thread(passSignals, charge.control, command).detach();
    return waitForChild(command);
}

Result<int> confineCommand(int count, char **arguments)
{
    Charge charge;
    GB_LET(charge.view, View::fromText(QString::fromUtf8(arguments[0])));
    if (count > 3) {
        charge.control = QByteArray(arguments[1]).toInt();
        charge.socket = QByteArray(arguments[2]).toInt();
        charge.command = arguments + 3;
    }
    GB_TRY(enterNamespaces());
    sigset_t passed{};
    sigemptyset(&passed);
    for (const int number : passedSignals)
        sigaddset(&passed, number);
    sigprocmask(SIG_BLOCK, &passed, &charge.blockedAtFirst);
    const pid_t first = fork();
    if (first < 0)
        return systemFailure("Cannot start a process");
    return first == 0 ? keepCommand(charge) : waitForChild(first);
}

} // namespace

void runKeeper(int count, char **arguments)
{
    prctl(PR_SET_NAME, "gbx-keeper");
    const Result<int> status = confineCommand(count, arguments);
    if (!status)
        fputs(qPrintable("glovebox: " + status.error().message + '\n'), stderr);
    // Other threads still run.
    _exit(status.value_or(exitCannotRun));
}

} // namespace glovebox
