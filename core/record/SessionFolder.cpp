#include "record/SessionFolder.h"

#include <QFile>

#include <functional>
#include <memory>

#include <dirent.h>
#include <sys/stat.h>

namespace glovebox {

namespace {

void forEachPlainFile(const QString &folder, const std::function<void(std::string_view, const struct stat &)> &visit)
{
    const std::unique_ptr<DIR, int (*)(DIR *)> listing(opendir(QFile::encodeName(folder).constData()), closedir);
    const int descriptor = listing ? dirfd(listing.get()) : -1;
    while (const dirent *entry = descriptor >= 0 ? readdir(listing.get()) : nullptr) {
        struct stat state{};
        if (entry->d_name[0] != '.' && fstatat(descriptor, entry->d_name, &state, 0) == 0 && S_ISREG(state.st_mode))
            visit(entry->d_name, state);
    }
}

} // namespace

QHash<QString, SessionStamp> sessionStamps(const QString &folder)
{
    QHash<QString, SessionStamp> stamps;
    QHash<QString, SessionStamp> logs;
    forEachPlainFile(folder, [&](std::string_view name, const struct stat &state) {
        const bool isLog = name.ends_with(".sqlite-wal");
        if (!isLog && !name.ends_with(".sqlite"))
            return;
        // Root's reading changes the owner, and so the ctime, of a log.
        const timespec changed = isLog ? state.st_mtim : state.st_ctim;
        const std::string_view id = name.substr(0, name.rfind('.'));
        (isLog ? logs : stamps)[QFile::decodeName(QByteArray(id.data(), qsizetype(id.size())))] = {
            QString::number(state.st_size) + '@' + QString::number(changed.tv_sec * 1'000'000'000 + changed.tv_nsec),
            state.st_size == 0};
    });
    for (const auto &[id, log] : logs.asKeyValueRange()) {
        const auto stamp = stamps.find(id);
        if (stamp == stamps.end())
            continue;
        stamp->hasLog = true;
        if (!log.isEmpty)
            stamp->text += ' ' + log.text;
    }
    return stamps;
}

qint64 sizeOfSessionFolder(const QString &folder)
{
    qint64 size = 0;
    forEachPlainFile(folder, [&size](std::string_view, const struct stat &state) { size += state.st_size; });
    return size;
}

} // namespace glovebox
