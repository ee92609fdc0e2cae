#include "HeldDownloads.h"

#include "base/Files.h"
#include "base/Ids.h"
#include "record/StateFiles.h"

#include <QDir>

namespace glovebox {

namespace {

QString heldDownloadsFolder(const Home &home)
{
    return home.data + "/downloads";
}

} // namespace

QStringList HeldDownloads::sandboxesIn(const Home &home)
{
    QStringList names = QDir(heldDownloadsFolder(home)).entryList(QDir::Files);
    names.removeIf([](const QString &name) { return !isPlainName(name); });
    return names;
}

bool HeldDownloads::exists() const
{
    return isPlainName(m_sandbox) && QFile::exists(path());
}

Result<> HeldDownloads::store(const QString &folder, const QByteArray &packedTree) const
{
    const QString next = path() + ".next";
    GB_TRY(makeStateFolder(m_home, heldDownloadsFolder(m_home)));
    QFile::remove(next);
    GB_TRY(makeStateFile(next, folder.toUtf8() + '\0' + packedTree));
    if (rename(QFile::encodeName(next).constData(), QFile::encodeName(path()).constData()) != 0)
        return systemFailure("Cannot write " + visibleText(path()));
    return {};
}

Result<HeldDownloads::Copy> HeldDownloads::read() const
{
    GB_LET(const QByteArray bytes, readFile(path(), 3 * largestFileTransfer));
    const qsizetype end = bytes.indexOf('\0');
    GB_LET(FileTree tree, FileTree::unpack(bytes.mid(end + 1)));
    return Copy{QString::fromUtf8(bytes.left(end)), std::move(tree)};
}

void HeldDownloads::remove() const
{
    if (exists())
        QFile::remove(path());
}

QString HeldDownloads::path() const
{
    return heldDownloadsFolder(m_home) + '/' + m_sandbox;
}

} // namespace glovebox
