#include "BackgroundProcesses.h"

#include "base/Clock.h"
#include "base/Files.h"
#include "base/Units.h"

#include <QDir>

#include <csignal>

#include <unistd.h>

namespace glovebox {

namespace {

QStringList wordsOfProcess(const QString &process, const char *file)
{
    return QString::fromUtf8(readFile("/proc/" + process + '/' + file, 4 * MiB).value_or(QByteArray())).split(u'\0');
}

/// What Home::fromEnvironment() goes by.
QString homeOfProcess(const QString &process)
{
    QMap<QString, QString> variables;
    for (const QString &word : wordsOfProcess(process, "environ"))
        variables[word.section('=', 0, 0)] = word.section('=', 1);
    QString folder = variables["GLOVEBOX_HOME"];
    if (folder.isEmpty() && geteuid() == 0)
        folder = serviceAccountFolder;
    if (folder.isEmpty())
        folder = variables.value("XDG_DATA_HOME", variables["HOME"] + "/.local/share") + "/glovebox";
    return QFileInfo(QDir("/proc/" + process + "/cwd").filePath(folder)).canonicalFilePath();
}

using ArgumentTest = std::function<bool(const QStringList &)>;

std::vector<pid_t> ownProcesses(const ArgumentTest &isMeant)
{
    const QString home = homeOfProcess("self");
    std::vector<pid_t> found;
    for (const QFileInfo &process : QDir("/proc").entryInfoList({"[0-9]*"}, QDir::Dirs)) {
        if (process.ownerId() != geteuid() || process.fileName().toInt() == getpid() || home.isEmpty())
            continue;
        const QStringList words = wordsOfProcess(process.fileName(), "cmdline");
        if (words.first().endsWith("/glovebox") && isMeant(words.sliced(1)) &&
            homeOfProcess(process.fileName()) == home)
            found.push_back(process.fileName().toInt());
    }
    return found;
}

Task<> waitUntilGone(ArgumentTest isMeant)
{
    for (const Milliseconds deadline = uptime() + 30s; !ownProcesses(isMeant).empty() && uptime() < deadline;)
        co_await sleepFor(50ms);
}

bool readsScreens(const QStringList &arguments)
{
    return arguments.mid(0, 3) == QStringList{"sessions", "index", "--background"};
}

bool collectsHere(const QStringList &arguments)
{
    return arguments.value(0) == "downloads" && arguments.contains("--at-end") && !arguments.contains("--host");
}

} // namespace

Task<> endScreenReaders()
{
    for (const pid_t reader : ownProcesses(readsScreens))
        kill(reader, SIGTERM);
    return waitUntilGone(readsScreens);
}

Task<> waitForCollectors()
{
    return waitUntilGone(collectsHere);
}

bool isBeingCollected(const QString &sandbox)
{
    const auto collectsIt = [&](const QStringList &words) {
        return words.contains("--at-end") && words.contains(sandbox);
    };
    return !ownProcesses(collectsIt).empty();
}

} // namespace glovebox
