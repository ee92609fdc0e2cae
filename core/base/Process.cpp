#include "base/Process.h"

#include "base/Units.h"

#include <QFileInfo>
#include <QProcess>
#include <QStandardPaths>

namespace glovebox {

Task<Result<QByteArray>> runProgram(QString program, QStringList arguments, Milliseconds timeout)
{
    const QString path = findProgram(program);
    if (path.isEmpty())
        co_return failure("%1 is not installed. Run `glovebox doctor` for the remedy.", program);

    QProcess process;
    const Notifier changed;
    QObject::connect(&process, &QProcess::stateChanged, &process, [changed] { changed.notify(); });
    process.setStandardInputFile(QProcess::nullDevice());
    process.start(path, arguments);
    const auto hasEnded = [&process] { return process.state() == QProcess::NotRunning; };
    if (!co_await changed.waitUntil(hasEnded, timeout)) {
        process.kill();
        co_await changed.waitUntil(hasEnded);
        co_return failure(ErrorKind::TimedOut, "%1 did not finish in %2.", program, describeDuration(timeout));
    }
    if (process.error() == QProcess::FailedToStart)
        co_return failure("Cannot start %1: %2.", program, process.errorString());
    if (process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0) {
        const QString complaint = QString::fromUtf8(process.readAllStandardError().right(KiB)).trimmed();
        co_return failure("%1 failed: %2", program, visibleText(complaint, LineBreaks::Keep));
    }
    co_return process.readAllStandardOutput();
}

QString lastGloveboxError(const QString &printed)
{
    return printed.section("glovebox: ", -1);
}

Result<> startDetached(const QString &program, const QStringList &arguments)
{
    QProcess process;
    process.setProgram(program);
    process.setArguments(arguments);
    process.setStandardInputFile(QProcess::nullDevice());
    process.setStandardOutputFile(QProcess::nullDevice());
    process.setStandardErrorFile(QProcess::nullDevice());
    return process.startDetached() ? Result<>() : failure("Cannot start %1.", program);
}

QString installedProgram(const QString &name)
{
    return qEnvironmentVariable(programFolderVariable, QFileInfo(QFile::symLinkTarget("/proc/self/exe")).path()) + '/' +
           name;
}

QString findProgram(const QString &name)
{
    const QString path = QStandardPaths::findExecutable(name);
    return path.isEmpty() ? QStandardPaths::findExecutable(name, {"/usr/sbin", "/usr/bin", "/sbin", "/bin"}) : path;
}

} // namespace glovebox
