#include "Serve.h"

#include "Output.h"
#include "ServiceAccount.h"
#include "Supervisor.h"
#include "base/Files.h"
#include "base/Process.h"
#include "base/ServiceLayout.h"
#include "base/Units.h"
#include "models/ApiKey.h"

#include <QDir>
#include <QHostAddress>
#include <QUrl>

#include <array>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace glovebox {

namespace {

struct ServeOptions {
    Home home;
    std::pair<QHostAddress, quint16> http;
    bool isOnDemand = false;
    int lock = -1;
    /// In the background, the pipe on which the starter waits: "" once the engine listens, else the problem.
    int report = -1;
};

Result<int> superviseEngine(const ServeOptions &options)
{
    const auto becomeEngine = [&options] {
        const Home &home = options.home;
        for (const int inherited : {options.lock, options.report})
            fcntl(inherited, F_SETFD, 0);
        const Failure problem =
            becomeProgram("glovebox-engine", {home.config, home.data, home.cache, home.runtime,
                                              options.http.first.toString(), QString::number(options.http.second),
                                              QString::number(options.lock), QString::number(options.report)});
        printError(problem.value().message);
        return ExitFailed;
    };
    return supervise(options.home, becomeEngine, [&options] { close(options.report); });
}

/// The variable names a descriptor of the process that forked this one, which is about to end.
void moveProgramFolderHere()
{
    if (const QString folder = qEnvironmentVariable(programFolderVariable); folder.startsWith("/proc/"))
        qputenv(programFolderVariable, formatted("/proc/%1/%2", getpid(), folder.section('/', 3)).toUtf8());
}

void redirectOutputToLog(const Home &home)
{
    const QByteArray path = QFile::encodeName(home.engineLog());
    const int truncate = QFileInfo(home.engineLog()).size() < MiB ? 0 : O_TRUNC;
    const auto redirect = [](int stream, const char *file, int flags) {
        const int opened = open(file, flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (opened >= 0) {
            dup2(opened, stream);
            close(opened);
        }
    };
    redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
        redirect(stream, "/dev/null", O_WRONLY);
        redirect(stream, path.constData(), O_WRONLY | O_CREAT | O_APPEND | truncate);
    }
}

Result<int> startInBackground(ServeOptions options)
{
    std::array<int, 2> ends{};
    const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        return systemFailure("Cannot start the engine");
    if (child == 0) {
        close(ends[0]);
        setsid();
        moveProgramFolderHere();
        redirectOutputToLog(options.home);
        options.report = ends[1];
        return superviseEngine(options);
    }
    close(ends[1]);
    QFile pipe;
    const QByteArray report = pipe.open(ends[0], QIODevice::ReadOnly) ? pipe.readLine() : QByteArray();
    if (report.isEmpty())
        return failure("The engine ended at once. See %1.", options.home.engineLog());
    return report == "\n" ? Result<int>(ExitDone) : failure(QString(report.trimmed()));
}

int openHomeLock(const Home &home, int flags)
{
    return open(QFile::encodeName(home.engineLock()).constData(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | flags,
                S_IRUSR | S_IWUSR);
}

} // namespace

Result<std::pair<QHostAddress, quint16>> parseListenAddress(const QString &text)
{
    const QUrl url("http://" + (text.contains(':') ? text : "127.0.0.1:" + text), QUrl::StrictMode);
    const QHostAddress address(url.host() == "localhost" ? "127.0.0.1" : url.host());
    if (address.isNull() || url.port() < 0)
        return badInput("%1 is neither a port nor an address with a port, such as 127.0.0.1:8700.", inQuotes(text));
    return std::pair(address, static_cast<quint16>(url.port()));
}

Result<int> serve(const Invocation &invocation)
{
    if (isOperatorsHome(invocation.home))
        return failure("It runs as a service, which root starts: `sudo systemctl start glovebox`, or without systemd "
                       "`sudo glovebox serve --on-demand`.");
    ServeOptions options{.home = invocation.home, .isOnDemand = invocation.has("--on-demand")};
    if (invocation.has("--listen")) {
        GB_LET(options.http, parseListenAddress(invocation.value("--listen")));
    }
    // A pipe or a lock of whoever started us must not stay open for as long as the engine lives.
    closefrom(STDERR_FILENO + 1);
    forgetApiKeys();
    umask(S_IWGRP | S_IWOTH);
    if (geteuid() == 0) {
        GB_LET(options.home, enterServiceAccount(options.home));
    }
    // Errors only: libvirt's warnings would add several lines to the engine's log for every VM.
    if (!qEnvironmentVariableIsSet("LIBVIRT_DEBUG"))
        qputenv("LIBVIRT_DEBUG", "4");
    if (chdir("/") != 0)
        return systemFailure("Cannot leave the current folder");
    GB_TRY(makePrivateFolder(options.home.runtime));
    QDir().mkpath(options.home.data);

    const int lock = options.lock = openHomeLock(options.home, O_CREAT);
    if (lock < 0)
        return systemFailure("Cannot open " + options.home.engineLock());
    if (flock(lock, LOCK_EX | LOCK_NB) != 0)
        return options.isOnDemand ? Result<int>(ExitDone)
                                  : failure("An engine is running already. `glovebox stop` ends it.");
    return options.isOnDemand ? startInBackground(options) : superviseEngine(options);
}

bool isHomeLocked(const Home &home)
{
    const int lock = openHomeLock(home, 0);
    const bool isLocked = lock >= 0 && flock(lock, LOCK_SH | LOCK_NB) != 0;
    if (lock >= 0)
        close(lock);
    return isLocked;
}

} // namespace glovebox
