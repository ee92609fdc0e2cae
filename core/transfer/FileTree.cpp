#include "transfer/FileTree.h"

#include <QDataStream>
#include <QIODevice>

#include <algorithm>

namespace glovebox {

qint64 FileTree::bytes() const
{
    qint64 total = 0;
    for (const FileEntry &entry : entries)
        total += entry.content.size();
    return total;
}

qsizetype FileTree::fileCount() const
{
    return std::ranges::count(entries, false, &FileEntry::isFolder);
}

void FileTree::renameTop(const QString &name)
{
    for (FileEntry &entry : entries)
        entry.path = name + entry.path.mid(entry.path.section('/', 0, 0).size());
}

QByteArray FileTree::pack() const
{
    QByteArray packed;
    QDataStream stream(&packed, QIODevice::WriteOnly);
    stream.setVersion(QDataStream::Qt_6_0);
    stream << leftOut.join('\n');
    for (const FileEntry &entry : entries)
        stream << entry.path << entry.isFolder << entry.isExecutable << entry.content;
    return packed;
}

Result<FileTree> FileTree::unpack(const QByteArray &untrusted)
{
    QDataStream stream(untrusted);
    stream.setVersion(QDataStream::Qt_6_0);
    QString leftOut;
    stream >> leftOut;
    FileTree tree{.leftOut = leftOut.split('\n', Qt::SkipEmptyParts)};
    while (!stream.atEnd() && stream.status() == QDataStream::Ok && tree.entries.size() < maxFilesInTransfer) {
        FileEntry &entry = tree.entries.emplace_back();
        stream >> entry.path >> entry.isFolder >> entry.isExecutable >> entry.content;
        if (!isSafeRelativePath(entry.path))
            return badInput("%1 is not a name that can be transferred.", inQuotes(entry.path));
    }
    if (!stream.atEnd() || stream.status() != QDataStream::Ok)
        return badInput("The list of files is damaged, or longer than %1.", maxFilesInTransfer);
    return tree;
}

bool isSafeRelativePath(const QString &untrusted)
{
    constexpr qsizetype maxPathLength = 2048;
    constexpr qsizetype maxNameLength = 255;
    const auto isDeceptive = [](QChar c) {
        const bool changesDirection = (c >= u'\u202a' && c <= u'\u202e') || (c >= u'\u2066' && c <= u'\u2069');
        return c.category() == QChar::Other_Control || changesDirection;
    };
    const auto isName = [](const QString &name) {
        return !name.isEmpty() && name != "." && name != ".." && name.toUtf8().size() <= maxNameLength;
    };
    return untrusted.size() <= maxPathLength && untrusted.isValidUtf16() &&
           std::ranges::none_of(untrusted, isDeceptive) && std::ranges::all_of(untrusted.split('/'), isName);
}

} // namespace glovebox
