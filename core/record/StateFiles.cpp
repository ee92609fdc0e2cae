#include "record/StateFiles.h"

#include "base/Descriptor.h"
#include "base/Ids.h"
#include "base/ServiceLayout.h"

#include <QDir>
#include <QScopeGuard>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace glovebox {

namespace {

bool giveToOwnerOf(int folder, int descriptor)
{
    struct stat state{};
    return geteuid() != 0 || (fstat(folder, &state) == 0 && fchown(descriptor, state.st_uid, state.st_gid) == 0);
}

/// A service's operator reads the sessions by their folder's default ACL, which a file's bits for its group limit.
mode_t modeOfFileIn(const QString &folder)
{
    const bool isShared = folder == Home::under(serviceAccountFolder).sessions() && operatorOfService();
    return S_IRUSR | S_IWUSR | (isShared ? S_IRGRP : 0);
}

} // namespace

Result<> makeStateFolder(const Home &home, const QString &folder)
{
    const QByteArray name = QFile::encodeName(QFileInfo(folder).fileName());
    QDir().mkpath(home.data);
    const Descriptor parent(open(QFile::encodeName(home.data).constData(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!parent.isOpen() || mkdirat(parent.number(), name.constData(), S_IRWXU) != 0)
        return errno == EEXIST ? Result<>() : systemFailure("Cannot make the folder " + visibleText(folder));
    const Descriptor made(openat(parent.number(), name.constData(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (!made.isOpen() || !giveToOwnerOf(parent.number(), made.number()))
        return systemFailure("Cannot hand over the folder " + visibleText(folder));
    return {};
}

Result<> makeStateFile(const QString &path, const QByteArray &content)
{
    const QFileInfo file(path);
    if (file.exists())
        return {};
    const QString problem = "Cannot write " + visibleText(path);
    const int folder = open(QFile::encodeName(file.absolutePath()).constData(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return systemFailure(problem);
    const QByteArray draft = ".draft-" + randomId().toLatin1();
    const int made =
        openat(folder, draft.constData(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, modeOfFileIn(file.absolutePath()));
    const auto tidy = qScopeGuard([&] {
        close(made);
        unlinkat(folder, draft.constData(), 0);
        close(folder);
    });
    const bool isWritten =
        made >= 0 && giveToOwnerOf(folder, made) &&
        (content.isEmpty() || (write(made, content.constData(), content.size()) == content.size() && fsync(made) == 0));
    if (!isWritten ||
        (linkat(folder, draft.constData(), folder, QFile::encodeName(file.fileName()).constData(), 0) != 0 &&
         errno != EEXIST))
        return systemFailure(problem);
    // Else a power cut could take the name, and with it a key that has signed already.
    if (!content.isEmpty())
        fsync(folder);
    return {};
}

void removeDatabase(const QString &path)
{
    for (const char *suffix : {"", "-wal", "-shm", "-journal"})
        QFile::remove(path + suffix);
}

DraftFile::DraftFile(const QString &destination)
    : m_destination(QFileInfo(destination).isFile() ? QFileInfo(destination).canonicalFilePath() : destination),
      m_path(QFileInfo(m_destination).absoluteDir().filePath(".draft-" + randomId()))
{
    for (const char *suffix : {"", "-wal", "-shm", "-journal"})
        m_files.expect(m_path + suffix);
}

Result<> DraftFile::create() const
{
    if (const QFileInfo present(m_destination); m_destination.isEmpty() || (present.exists() && !present.isFile()))
        return badInput("A session can only be written to a regular file, which %1 is not.", inQuotes(m_destination));
    QFile file(m_path);
    if (!file.open(QIODevice::WriteOnly | QIODevice::NewOnly))
        return failure("Cannot write %1: %2.", visibleText(m_destination), file.errorString());
    if (QFile::exists(m_destination))
        file.setPermissions(QFile::permissions(m_destination) | QFile::ReadOwner | QFile::WriteOwner);
    return {};
}

Result<> DraftFile::putInPlace() const
{
    // The journals of an earlier database of that name would be applied to this one.
    for (const char *suffix : {"-wal", "-shm", "-journal"})
        QFile::remove(m_destination + suffix);
    if (rename(QFile::encodeName(m_path).constData(), QFile::encodeName(m_destination).constData()) != 0)
        return systemFailure("Cannot write " + visibleText(m_destination));
    return {};
}

void removeAbandonedDrafts(const QString &folder)
{
    // An import that is under way writes far more often, though perhaps only to its draft's journal.
    constexpr qint64 secondsIdle = 3600;
    const QFileInfoList drafts = QDir(folder).entryInfoList({".draft-*"}, QDir::Files | QDir::Hidden, QDir::Time);
    if (drafts.isEmpty() || drafts.first().lastModified().secsTo(QDateTime::currentDateTime()) < secondsIdle)
        return;
    for (const QFileInfo &draft : drafts)
        QFile::remove(draft.filePath());
}

} // namespace glovebox
