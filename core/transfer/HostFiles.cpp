#include "transfer/HostFiles.h"

#include "base/Descriptor.h"
#include "base/Files.h"

#include <QDir>
#include <QHash>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace glovebox {

namespace {

bool liesIn(const QString &path, const QString &folder)
{
    return !path.isEmpty() && !folder.isEmpty() &&
           (path + '/').startsWith(folder.endsWith('/') ? folder : folder + '/');
}

Result<> checkIsNotOwnState(const QFileInfo &source, const Home &home)
{
    const QString path = source.canonicalFilePath();
    for (const QString &folder : {home.config, home.data, home.cache, home.runtime}) {
        const QString state = QFileInfo(folder).canonicalFilePath();
        if (liesIn(state, path) || liesIn(path, state)) {
            return failure(ErrorKind::Refused, "%1 overlaps Glovebox's own state in %2, which never enters a sandbox.",
                           visibleText(source.filePath()), folder);
        }
    }
    return {};
}

Result<> addToTree(FileTree &tree, const QFileInfo &source, const QString &path, qint64 &room)
{
    if (tree.entries.size() >= maxFilesInTransfer)
        return badInput("One transfer holds at most %1 files and folders.", maxFilesInTransfer);
    if (!isSafeRelativePath(path) || !(source.isDir() || source.isFile())) {
        tree.leftOut += formatted("%1 is not a plain file or folder with a plain name.", inQuotes(path));
    } else if (source.isFile()) {
        if (source.size() > room)
            return badInput("One transfer holds at most %1.", describeSize(largestFileTransfer));
        GB_LET(const QByteArray content, readFile(source.filePath(), room));
        room -= content.size();
        tree.entries.push_back({path, false, source.permission(QFile::ExeOwner), content});
    } else {
        if (!source.isReadable())
            return failure("Cannot read the folder %1.", visibleText(source.filePath()));
        tree.entries.push_back({path, true});
        const auto everything = QDir::AllEntries | QDir::Hidden | QDir::System | QDir::NoDotAndDotDot;
        for (const QFileInfo &child : QDir(source.filePath()).entryInfoList(everything, QDir::Name)) {
            const QString childPath = path + '/' + child.fileName();
            if (child.isSymbolicLink())
                tree.leftOut += formatted("%1 is a link.", inQuotes(childPath));
            else
                GB_TRY(addToTree(tree, child, childPath, room));
        }
    }
    return {};
}

/// Follows no link, since an agent that may write there could swap a folder for one meanwhile.
Descriptor openFolderBelow(const Descriptor &folder, const QStringList &names)
{
    Descriptor next(openat(folder.number(), QFile::encodeName(names.value(0, ".")).constData(),
                           O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    return names.size() <= 1 || !next.isOpen() ? std::move(next) : openFolderBelow(next, names.sliced(1));
}

/// `path` lies below `top`. Fails if anything, even a link that leads nowhere, has that name already.
Result<> createNew(const QString &top, const QString &path, const FileEntry &entry)
{
    QStringList names = path.mid(top.size()).split('/', Qt::SkipEmptyParts);
    const QByteArray name = QFile::encodeName(names.takeLast());
    const Descriptor parent =
        openFolderBelow(Descriptor(open(QFile::encodeName(top).constData(), O_PATH | O_DIRECTORY | O_CLOEXEC)), names);
    if (!parent.isOpen() || (entry.isFolder && mkdirat(parent.number(), name.constData(), ACCESSPERMS) != 0))
        return systemFailure("Cannot make " + visibleText(path));
    if (entry.isFolder)
        return {};
    const Descriptor made(
        openat(parent.number(), name.constData(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE));
    if (!made.isOpen())
        return systemFailure("Cannot write " + visibleText(path));
    QFile file;
    if (!file.open(made.number(), QIODevice::WriteOnly) || file.write(entry.content) != entry.content.size() ||
        !file.flush())
        return failure("Cannot write %1: %2.", visibleText(path), file.errorString());
    return {};
}

QString freePath(const QDir &folder, const QString &name)
{
    const qsizetype dot = name.indexOf('.', 1) < 0 ? name.size() : name.indexOf('.', 1);
    QString path = folder.path() + '/' + name;
    for (int number = 2; QFileInfo::exists(path) || QFileInfo(path).isSymbolicLink(); ++number)
        path = formatted("%1/%2 (%3)%4", folder.path(), name.left(dot), number, name.mid(dot));
    return path;
}

} // namespace

Result<FileTree> readHostFiles(const QStringList &paths, const Home &home)
{
    FileTree tree;
    qint64 room = largestFileTransfer;
    for (const QString &path : paths) {
        const QFileInfo source(QDir::cleanPath(QFileInfo(path).absoluteFilePath()));
        if (!source.exists())
            return failure(ErrorKind::NotFound, "There is no file %1.", visibleText(path));
        GB_TRY(checkIsNotOwnState(source, home));
        GB_TRY(addToTree(tree, source, source.fileName(), room));
    }
    return tree;
}

Result<QStringList> writeHostFiles(const FileTree &untrusted, const QString &folder)
{
    if (!QDir().mkpath(folder))
        return systemFailure("Cannot make the folder " + visibleText(folder));
    QStringList tops;
    QHash<QString, QString> madeFolders;
    for (const FileEntry &entry : untrusted.entries) {
        const QString parent = entry.path.section('/', 0, -2);
        const QString name = entry.path.section('/', -1);
        if (!isSafeRelativePath(entry.path) || (!parent.isEmpty() && !madeFolders.contains(parent)))
            return badInput("%1 is not a name that can be transferred.", inQuotes(entry.path));
        const QString path = parent.isEmpty() ? freePath(folder, name) : madeFolders[parent] + '/' + name;
        GB_TRY(createNew(QDir(folder).path(), path, entry));
        if (entry.isFolder)
            madeFolders[entry.path] = path;
        if (parent.isEmpty())
            tops += path;
    }
    return tops;
}

} // namespace glovebox
