#pragma once

#include "guest/GuestHelper.h"
#include "transfer/FileTree.h"

namespace glovebox {

/// Relative paths and "~" start at the desktop user's home.
QString absoluteGuestPath(const QString &path);

/// The guest's word on one of its files.
struct GuestFile {
    /// Relative to what was listed, and empty for that itself.
    UntrustedText path;
    /// file, folder, or other.
    QString type;
    qint64 size = 0;
};

/// `path` itself, then all that it holds if `recursive`.
Task<Result<std::vector<GuestFile>>> listGuestFiles(GuestHelper *helper, QString path, bool recursive);

/// Reads a file or a folder, as the tree's one top entry; or what a folder holds, as its top entries.
/// Links, unsafe names and files that do not fit within `limit` bytes in all are left out.
enum class FolderPart { Whole, Contents };
Task<Result<FileTree>> readGuestFiles(GuestHelper *helper, QString path, FolderPart part, qint64 limit,
                                      CancelToken cancel);

/// A read-only copy belongs to the guest's root.
Task<Result<>> writeGuestFiles(GuestHelper *helper, FileTree tree, QString folder, bool readOnly, CancelToken cancel);

Task<Result<QByteArray>> readGuestClipboard(GuestHelper *helper);
Task<Result<>> writeGuestClipboard(GuestHelper *helper, QByteArray text);

} // namespace glovebox
