// The engine, which `glovebox serve` starts under its supervisor, with the home's lock held.

#include "base/Clock.h"
#include "engine/Engine.h"

#include <QCoreApplication>
#include <QSocketNotifier>

#include <csignal>

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

using namespace glovebox;

namespace {

enum Argument { Config = 1, Data, Cache, Runtime, ListenAddress, ListenPort, Lock, Report, ArgumentCount };

/// A descriptor that becomes readable when the process is asked to stop.
int watchStopSignals()
{
    static const int event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    for (const int number : {SIGTERM, SIGINT, SIGHUP})
        signal(number, [](int) { eventfd_write(event, 1); }); // NOLINT(bugprone-signal-handler): it only calls write().
    signal(SIGPIPE, SIG_IGN);
    // A limit on the size of files then fails a write, as a full disk does.
    signal(SIGXFSZ, SIG_IGN);
    return event;
}

/// A sandbox takes several here, and in its own process two for each connection. The usual soft limit is 1,024.
void raiseDescriptorLimit()
{
    constexpr rlim_t enough = 65536;
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, enough));
    setrlimit(RLIMIT_NOFILE, &limit);
}

} // namespace

int main(int argc, char *argv[]) // NOLINT(bugprone-exception-escape): an exception here is a fault, and aborts.
{
    // Else Qt would write to the journal when there is no terminal.
    qputenv("QT_FORCE_STDERR_LOGGING", "1");
    QCoreApplication application(argc, argv);
    const QStringList words = QCoreApplication::arguments();
    if (words.size() != ArgumentCount) {
        qWarning("`glovebox serve` starts this program.");
        return EXIT_FAILURE;
    }
    for (const Argument inherited : {Lock, Report})
        fcntl(words[inherited].toInt(), F_SETFD, FD_CLOEXEC);
    raiseDescriptorLimit();
    QSocketNotifier stopSignal(watchStopSignals(), QSocketNotifier::Read);
    Engine engine({words[Config], words[Data], words[Cache], words[Runtime]});
    Result<> listening;
    if (!words[ListenAddress].isEmpty())
        listening = engine.agentServer().listen(QHostAddress(words[ListenAddress]), words[ListenPort].toUShort());
    listening = listening.and_then([&engine] { return engine.listen(); });

    // In the background, its starter waits on a pipe for an empty line, or else the problem.
    if (const Descriptor report(words[Report].toInt()); report.isOpen()) {
        dprintf(report.number(), "%s\n", listening ? "" : qUtf8Printable(listening.error().message));
        engine.stopWhenIdleFor(10min);
    }
    if (listening)
        qInfo("%s The engine runs as process %d.", qPrintable(timestampNow()), getpid());
    else
        qWarning("glovebox: %s", qUtf8Printable(listening.error().message));
    QObject::connect(&engine, &Engine::stopped, &QCoreApplication::quit);
    QObject::connect(&stopSignal, &QSocketNotifier::activated, &engine, [&] {
        stopSignal.setEnabled(false);
        detach(engine.stop());
    });
    // Nothing is destroyed, since threads of libvirt may be running.
    _exit(listening ? QCoreApplication::exec() : EXIT_FAILURE);
}
