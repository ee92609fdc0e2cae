#include "launch/SavedStarts.h"

#include "base/DiskFiles.h"
#include "base/Files.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "base/Units.h"
#include "image/FileLock.h"

#include <QDir>

#include <utime.h>

namespace glovebox {

namespace {

QString shelfOf(const VmShape &shape)
{
    return shape.image->folder + "/starts";
}

/// The most recently used first.
QFileInfoList startsOf(const VmShape &shape)
{
    return QDir(shelfOf(shape)).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Time);
}

QString manifestIn(const QString &folder)
{
    return folder + "/start.json";
}

QStringList filesOf(const Snapshot &snapshot)
{
    return {snapshot.memoryFile(), snapshot.stateFile(), snapshot.overlayFile()};
}

/// Also notices a file that is missing or cut short.
QByteArray manifestOf(const Snapshot &snapshot, const QString &format)
{
    QJsonArray sizes;
    for (const QString &file : filesOf(snapshot))
        sizes += QFileInfo(file).size();
    return toJson(QJsonObject{{"format", format}, {"sizes", sizes}});
}

/// Deletes, unless they are in use, those that were never finished and those that have been idle longest.
void trimStarts(const VmShape &shape)
{
    constexpr int maxKept = 6;
    int kept = 0;
    for (const QFileInfo &folder : startsOf(shape)) {
        if (QFileInfo::exists(manifestIn(folder.filePath())) && ++kept <= maxKept)
            continue;
        if (const auto lock = FileLock::tryAcquire(folder.filePath(), FileLock::Mode::Exclusive))
            QDir(folder.filePath()).removeRecursively();
    }
}

} // namespace

std::shared_ptr<const Snapshot> findSavedStart(const VmShape &shape, const QString &format)
{
    for (const QFileInfo &folder : startsOf(shape)) {
        Snapshot snapshot{.shape = shape, .folder = folder.filePath(), .hasMemoryFile = true};
        snapshot.lock = FileLock::tryAcquire(snapshot.folder, FileLock::Mode::Shared).value_or(nullptr);
        if (snapshot.lock && readFile(manifestIn(snapshot.folder), KiB).value_or("") == manifestOf(snapshot, format)) {
            utime(QFile::encodeName(snapshot.folder).constData(), nullptr);
            return std::make_shared<Snapshot>(std::move(snapshot));
        }
    }
    return nullptr;
}

Task<Result<std::shared_ptr<const Snapshot>>> makeSavedStart(EngineClient *engine, VmShape shape, CancelToken cancel)
{
    const auto snapshot = std::make_shared<Snapshot>(
        Snapshot{.shape = shape, .folder = shelfOf(shape) + '/' + randomId(), .hasMemoryFile = true});
    GB_CO_TRY(makePrivateFolder(snapshot->folder));
    GB_CO_LET(snapshot->lock, FileLock::tryAcquire(snapshot->folder, FileLock::Mode::Shared));
    const Vm::Started vm = co_await Vm::boot(engine, "first-" + randomId(), shape, snapshot->memoryFile(), cancel);
    Result<> saved = vm.map([](const auto &) {});
    if (vm) {
        saved = co_await (*vm)->saveTo(snapshot.get());
        co_await (*vm)->destroy();
    }
    if (!saved)
        snapshot->lock.reset();
    co_await runBlocking([&, format = stateFormat(shape.spec({}), engine->acceleration())] {
        const auto isFlushed = [](const QString &file) { return flushFile(file).has_value(); };
        if (saved && std::ranges::all_of(filesOf(*snapshot), isFlushed))
            std::ignore = writeFile(manifestIn(snapshot->folder), manifestOf(*snapshot, format));
        trimStarts(shape);
    });
    GB_CO_TRY(saved);
    co_return snapshot;
}

void discardSavedStart(const Snapshot &snapshot)
{
    QFile::remove(manifestIn(snapshot.folder));
}

} // namespace glovebox
