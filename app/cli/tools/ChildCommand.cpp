#include "ChildCommand.h"

#include "AgentSocket.h"
#include "Output.h"
#include "base/Descriptor.h"
#include "confine/Keeper.h"

#include <QProcess>
#include <QSocketNotifier>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace glovebox {

namespace {

/// While it exists, the signals that would end this process go to `pass` instead, so that we can clean up.
class SignalRelay {
public:
    explicit SignalRelay(const std::function<void(int)> &pass)
    {
        struct sigaction action{};
        action.sa_flags = SA_SIGINFO | SA_RESTART;
        action.sa_sigaction = [](int number, siginfo_t *origin, void *) {
            // The terminal signals the whole process group, but tells only its session's leader of a hang-up.
            if (origin->si_code != SI_KERNEL || (number == SIGHUP && getsid(0) == getpid()))
                std::ignore = write(ends()[1], &number, sizeof number);
        };
        for (size_t index = 0; index < passedSignals.size(); ++index) {
            sigaction(passedSignals[index], nullptr, &m_before[index]);
            if (m_before[index].sa_handler != SIG_IGN)
                sigaction(passedSignals[index], &action, nullptr);
        }
        QObject::connect(&m_notifier, &QSocketNotifier::activated, &m_notifier, [pass] {
            if (int number = 0; read(ends()[0], &number, sizeof number) > 0)
                pass(number);
        });
    }

    ~SignalRelay()
    {
        for (size_t index = 0; index < passedSignals.size(); ++index)
            sigaction(passedSignals[index], &m_before[index], nullptr);
    }

    SignalRelay(const SignalRelay &) = delete;
    SignalRelay &operator=(const SignalRelay &) = delete;

private:
    static const std::array<int, 2> &ends()
    {
        static const std::array<int, 2> descriptors = [] {
            std::array<int, 2> made{-1, -1};
            std::ignore = pipe2(made.data(), O_CLOEXEC | O_NONBLOCK);
            return made;
        }();
        return descriptors;
    }

    QSocketNotifier m_notifier{ends()[0], QSocketNotifier::Read};
    std::array<struct sigaction, passedSignals.size()> m_before{};
};

Task<int> runToEnd(QProcess *child, QStringList words, std::function<void(int)> passSignal)
{
    const Notifier changed;
    QObject::connect(child, &QProcess::stateChanged, child, [changed] { changed.notify(); });
    const SignalRelay relay(passSignal);
    child->start(words.first(), words.sliced(1));
    co_await changed.waitUntil([child] { return child->state() == QProcess::NotRunning; });
    if (child->error() == QProcess::FailedToStart) {
        printError(formatted("Cannot start %1: %2", inQuotes(words.first()), child->errorString()));
        co_return exitCannotRun;
    }
    co_return child->exitCode() + (child->exitStatus() == QProcess::CrashExit ? exitBySignal : 0);
}

Task<int> runUnconfined(QProcess *child, QStringList words)
{
    // If we are killed, the engine ends the sandbox, and this ends the command.
    child->setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGTERM); });
    co_return co_await runToEnd(child, words, [child](int number) {
        if (child->processId() > 0)
            kill(static_cast<pid_t>(child->processId()), number);
    });
}

Task<int> runConfined(QProcess *child, ChildCommand command, View view)
{
    std::array<int, 2> ends{};
    const Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (!listener.isOpen() || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        printError(systemFailure("Cannot make a socket").value().message);
        co_return exitCannotRun;
    }
    const Descriptor ours(ends[0]);
    const Descriptor theirs(ends[1]);
    AgentSocket agents(command.invocation, command.endpoint["sandbox"].toString());
    QSocketNotifier listens(ours.number(), QSocketNotifier::Read);
    QObject::connect(&listens, &QSocketNotifier::activated, &agents, [&] {
        listens.setEnabled(false);
        agents.serve(fcntl(listener.number(), F_DUPFD_CLOEXEC, 0));
    });
    child->setChildProcessModifier([&] {
        fcntl(theirs.number(), F_SETFD, 0);
        fcntl(listener.number(), F_SETFD, 0);
    });
    const QStringList keeper{"/proc/self/exe", keeperCommand, view.toText(), QString::number(theirs.number()),
                             QString::number(listener.number())};
    co_return co_await runToEnd(child, keeper + command.invocation.trailing, [&ours](int number) {
        const char byte = static_cast<char>(number);
        send(ours.number(), &byte, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
    });
}

} // namespace

Task<int> runChild(ChildCommand command)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const QString key : {"url", "mcp_url", "cdp_url", "token", "sandbox"})
        environment.insert("GLOVEBOX_" + key.toUpper(), command.endpoint[key].toString());
    QProcess child;
    child.setProcessEnvironment(environment);
    child.setProcessChannelMode(QProcess::ForwardedChannels);
    child.setInputChannelMode(QProcess::ForwardedInputChannel);
    co_return co_await (command.view ? runConfined(&child, command, *command.view)
                                     : runUnconfined(&child, command.invocation.trailing));
}

} // namespace glovebox
