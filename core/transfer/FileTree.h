#pragma once

#include "base/Result.h"
#include "base/Units.h"

#include <vector>

namespace glovebox {

inline constexpr auto guestDownloads = "/home/user/Downloads";

// A transfer is held in memory, so that exactly the bytes that were judged are the ones delivered.
inline constexpr qint64 largestFileTransfer = 256 * MiB;
inline constexpr qint64 largestClipboardTransfer = 960 * KiB;
inline constexpr size_t maxFilesInTransfer = 10'000;

struct FileEntry {
    /// Relative, with "/" between names.
    QString path;
    bool isFolder = false;
    bool isExecutable = false;
    QByteArray content;
};

/// Plain files and folders on their way in or out. A folder comes before what it holds.
struct FileTree {
    std::vector<FileEntry> entries;
    /// What was passed over, such as a link: a sentence each.
    QStringList leftOut;

    qint64 bytes() const;
    qsizetype fileCount() const;

    /// For a tree with one top entry.
    void renameTop(const QString &name);

    QByteArray pack() const;
    /// Checks every path.
    static Result<FileTree> unpack(const QByteArray &untrusted);
};

/// Whether the path stays below where it starts, and holds nothing that a person could not see.
bool isSafeRelativePath(const QString &untrusted);

} // namespace glovebox
