#include "image/DiskBuild.h"

#include "base/DiskFiles.h"
#include "base/Files.h"
#include "base/Process.h"
#include "base/Units.h"
#include "image/BuildMonitor.h"
#include "image/BuildNeeds.h"

#include <QDir>
#include <QProcess>
#include <QStorageInfo>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace glovebox {

namespace {

/// Padded, so that the script's globs list them in order.
QString ordinal(size_t index)
{
    return QString::number(index).rightJustified(4, '0');
}

Result<> setMode(const QString &path, mode_t mode)
{
    if (chmod(QFile::encodeName(path), mode) != 0)
        return systemFailure(formatted("Cannot prepare %1", visibleText(path)));
    return {};
}

Result<> stageFolder(const QString &path, mode_t mode = 0755)
{
    QDir().mkdir(path);
    return setMode(path, mode);
}

Result<> stageFile(const QString &path, const QByteArray &content, mode_t mode = 0644)
{
    QFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(content) != content.size() || !file.flush())
        return failure("Cannot write %1: %2.", visibleText(path), file.errorString());
    return setMode(path, mode);
}

/// Made here, so that the engine's account owns what the script writes into it.
Result<> stageOutput(const QString &path)
{
    return stageFile(path, {}, 0666);
}

Result<> stageTemplateFile(const TemplateFile &file, const QString &path)
{
    using Kind = TemplateFile::Kind;
    const mode_t mode = file.kind == Kind::File ? 0644 : 0755;
    if (file.kind == Kind::Folder)
        return stageFolder(path);
    if (file.repaired)
        return stageFile(path, *file.repaired, mode);
    QFile source(file.source);
    if (!(file.kind == Kind::Link ? source.link(path) : source.copy(path)))
        return failure("Cannot copy %1: %2.", visibleText(file.source), source.errorString());
    return file.kind == Kind::Link ? Result<>() : setMode(path, mode);
}

Result<> stageTemplate(const Template &source, const QString &folder)
{
    GB_TRY(stageFolder(folder));
    GB_TRY(stageFolder(folder + "/files"));
    for (const TemplateFile &file : source.files)
        GB_TRY(stageTemplateFile(file, folder + "/files/" + file.path));
    if (source.builtIn)
        GB_TRY(stageFile(folder + "/built-in", {}));
    if (source.setupNeedsNetwork)
        GB_TRY(stageFile(folder + "/network", {}));
    return source.setupScript.isEmpty() ? Result<>() : stageFile(folder + "/setup.sh", source.setupScript);
}

/// Subordinate ids write here, so it is open to all, inside a folder that is open to none.
QString buildFolderOf(const ImageCache &cache)
{
    return cache.workFolder() + "/open";
}

void clearBuildFolder(const QString &folder)
{
    // The tree belongs to subordinate ids, so only the script can delete it.
    for (const char *subfolder : {"/choices", "/layers", "/templates"})
        QDir(folder + subfolder).removeRecursively();
    for (const QFileInfo &file : QDir(folder).entryInfoList(QDir::Files | QDir::System))
        QFile::remove(file.filePath());
}

QString likelyCauses(const QString &folder)
{
    QString causes;
    for (const MissingBuildNeed &need : missingBuildNeeds())
        causes += formatted("\nMissing: %1. %2", need.name, need.remedy);
    if (const qint64 room = QStorageInfo(folder).bytesAvailable(); room >= 0 && room < 3 * GiB)
        causes += formatted("\nOnly %1 is free in %2.", describeSize(room), visibleText(folder));
    return causes;
}

} // namespace

Task<Result<std::shared_ptr<const Image>>> DiskBuild::run(Worker *worker) const
{
    Result<> outcome;
    if (const auto cachedLayers = co_await worker->run([this] { return stage(); })) {
        BuildMonitor monitor(recipe, *cachedLayers);
        outcome = co_await runScript(&monitor);
        co_await worker->run([&] { keepLayers(*cachedLayers, monitor.finishedLayers()); });
        // A cached layer that does not unpack is damaged, and the next build must not meet it again.
        if (!outcome && !cancel.isCancelled() && monitor.isUnpacking())
            QFile::remove(cache.layerFile(recipe.layers[*cachedLayers - 1]));
    } else {
        outcome = Failure(cachedLayers.error());
    }
    co_return co_await worker->run([&] {
        auto image = outcome.and_then([this] {
            for (const char *part : {"/disk", "/kernel", "/modules", "/mirrors"})
                std::ignore = flushFile(folder() + part);
            return cache.add(recipe, folder());
        });
        clearBuildFolder(folder());
        return image;
    });
}

QString DiskBuild::folder() const
{
    return buildFolderOf(cache);
}

QString DiskBuild::newLayerFile(size_t index) const
{
    return folder() + "/layers/" + ordinal(index) + ".tar";
}

Result<size_t> DiskBuild::stage() const
{
    GB_TRY(stageFolder(folder(), 0777));
    clearBuildFolder(folder());
    GB_TRY(stageFile(folder() + "/build-disk", builtInFile("build-disk")));
    for (const char *part : {"/disk", "/kernel", "/modules", "/mirrors"})
        GB_TRY(stageOutput(folder() + part));
    GB_TRY(stageFolder(folder() + "/choices"));
    for (const auto &[key, value] : recipe.choices.asKeyValueRange())
        GB_TRY(stageFile(folder() + "/choices/" + key, value.toUtf8()));

    const auto startFrom = [this](const PackageLayer &layer) {
        return link(QFile::encodeName(cache.layerFile(layer)), QFile::encodeName(folder() + "/start.tar")) == 0;
    };
    size_t cached = useCachedLayers ? recipe.layers.size() : 0;
    while (cached > 0 && !startFrom(recipe.layers[cached - 1]))
        --cached;
    GB_TRY(stageFolder(folder() + "/layers"));
    for (size_t i = cached; i < recipe.layers.size(); ++i) {
        const QString stem = folder() + "/layers/" + ordinal(i);
        GB_TRY(stageFile(stem + ".packages", recipe.layers[i].packages.join('\n').toUtf8()));
        GB_TRY(stageOutput(newLayerFile(i)));
        if (recipe.layers[i].builtIn)
            GB_TRY(stageFile(stem + ".lean", {}));
    }
    GB_TRY(stageFolder(folder() + "/templates"));
    for (size_t i = 0; i < recipe.templates.size(); ++i)
        GB_TRY(stageTemplate(recipe.templates[i], folder() + "/templates/" + ordinal(i)));
    return cached;
}

Task<Result<>> DiskBuild::runScript(BuildMonitor *monitor) const
{
    std::shared_ptr<QObject> proxy;
    if (setupNetwork && std::ranges::any_of(recipe.templates, &Template::setupNeedsNetwork)) {
        GB_CO_LET(proxy, setupNetwork(folder() + "/proxy.sock"));
    }
    QProcess process;
    const Notifier changed;
    BuildProgress reported = monitor->progress();
    onProgress(reported);
    QObject::connect(&process, &QProcess::stateChanged, &process, [changed] { changed.notify(); });
    QObject::connect(&process, &QProcess::readyRead, &process, [&] {
        while (process.canReadLine() || process.bytesAvailable() > 64 * KiB)
            monitor->feed(QString::fromUtf8(process.readLine(64 * KiB)).trimmed());
        const BuildProgress now = monitor->progress();
        if (now.step != reported.step || now.fraction >= reported.fraction + 0.005)
            onProgress(reported = now);
    });
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.setWorkingDirectory(folder());
    // The script clears up after an engine that dies. It keeps the lock until then, and a terminal's Ctrl-C spares it.
    process.setChildProcessModifier([descriptor = lock->descriptor()] {
        constexpr int aboveTheScriptsOwn = 100;
        fcntl(descriptor, F_DUPFD, aboveTheScriptsOwn);
        setsid();
    });
    process.start(findProgram("mmdebstrap"), {"--unshare-helper", "/bin/bash", "build-disk"});

    const auto hasEnded = [&process] { return process.state() == QProcess::NotRunning; };
    if (!co_await changed.waitUntil(hasEnded, noTimeout, cancel)) {
        process.closeWriteChannel();
        co_await changed.waitUntil(hasEnded);
        co_return failure(ErrorKind::Cancelled, "The build of %1 was cancelled.", recipe.name);
    }
    if (process.error() != QProcess::FailedToStart && process.exitStatus() == QProcess::NormalExit &&
        process.exitCode() == 0)
        co_return Result<>();
    monitor->feed(QString::fromUtf8(process.readAll()).trimmed());
    co_return failure("The build of %1 failed at the step \"%2\".%3\n%4", recipe.name, monitor->progress().step,
                      likelyCauses(folder()), monitor->recentOutput());
}

void DiskBuild::keepLayers(size_t first, size_t end) const
{
    for (size_t i = first; i < end; ++i) {
        std::ignore = flushFile(newLayerFile(i));
        if (setMode(newLayerFile(i), 0444))
            rename(QFile::encodeName(newLayerFile(i)), QFile::encodeName(cache.layerFile(recipe.layers[i])));
    }
}

void clearAbandonedBuild(const Home &home)
{
    const ImageCache cache(home.images());
    const QString folder = buildFolderOf(cache);
    if (QDir(folder).isEmpty(QDir::AllEntries | QDir::System | QDir::NoDotAndDotDot))
        return;
    const auto lock = FileLock::tryAcquire(cache.workFolder(), FileLock::Mode::Exclusive);
    if (!lock)
        return;
    QProcess remover;
    remover.setWorkingDirectory(folder);
    remover.start(findProgram("mmdebstrap"), {"--unshare-helper", "/bin/rm", "-rf", "tree"});
    remover.waitForFinished(-1);
    clearBuildFolder(folder);
}

} // namespace glovebox
