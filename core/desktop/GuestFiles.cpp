#include "desktop/GuestFiles.h"

#include "base/Clock.h"

#include <QDir>
#include <QJsonArray>
#include <QSet>

namespace glovebox {

namespace {

constexpr Milliseconds filesTimeout = 60s;
/// For all parts together: a guest can answer as slowly as it likes.
constexpr Milliseconds maxFetchTime = 10min;

/// Empty if it turns out larger than `limit`: the size that the guest listed is only its word.
Task<Result<std::optional<QByteArray>>> readGuestFile(GuestHelper *helper, QString path, qint64 limit,
                                                      Milliseconds deadline, CancelToken cancel)
{
    QByteArray content;
    while (content.size() <= limit) {
        if (uptime() > deadline)
            co_return failure("The guest did not hand the files over within %1.", describeDuration(maxFetchTime));
        GB_CO_LET(const Message part, co_await helper->call("files.read", {{"path", path}, {"offset", content.size()}},
                                                            {.timeout = filesTimeout, .cancel = cancel}));
        content += part.blob;
        // Only the last part is short, so a guest cannot drag this out byte by byte.
        if (part.blob.size() < 512 * KiB && content.size() <= limit)
            co_return content;
    }
    co_return std::nullopt;
}

} // namespace

QString absoluteGuestPath(const QString &path)
{
    const QString home = "/home/user/";
    return QDir::cleanPath(path.startsWith('/') ? path
                                                : home + (path == "~" || path.startsWith("~/") ? path.mid(1) : path));
}

Task<Result<std::vector<GuestFile>>> listGuestFiles(GuestHelper *helper, QString path, bool recursive)
{
    GB_CO_LET(const Message listing, co_await helper->call("files.list", {{"path", path}, {"recursive", recursive}},
                                                           {.timeout = filesTimeout}));
    std::vector<GuestFile> files;
    for (const auto &entry : listing.json["entries"].toArray()) {
        const QString type = entry[u"type"].toString();
        files.push_back({UntrustedText(entry[u"path"].toString()), type == "file" || type == "folder" ? type : "other",
                         std::max<qint64>(entry[u"size"].toInteger(), 0)});
    }
    if (files.empty() || files.size() > maxFilesInTransfer)
        co_return failure("One transfer holds 1 to %1 files and folders.", maxFilesInTransfer);
    co_return files;
}

Task<Result<FileTree>> readGuestFiles(GuestHelper *helper, QString path, FolderPart part, qint64 limit,
                                      CancelToken cancel)
{
    GB_CO_LET(const auto files, co_await listGuestFiles(helper, path, true));
    FileTree tree;
    QSet<QString> folders{""};
    QSet<QString> seen;
    qint64 room = limit;
    const Milliseconds deadline = uptime() + maxFetchTime;
    for (const GuestFile &file : files) {
        const QString below = &file == &files.front() ? QString() : '/' + file.path.raw();
        const QString name = part == FolderPart::Whole ? path.section('/', -1) + below : below.mid(1);
        if (part == FolderPart::Contents && below.isEmpty())
            continue;
        if (file.type == "other" || !isSafeRelativePath(name) || !folders.contains(name.section('/', 0, -2)) ||
            seen.contains(name)) {
            tree.leftOut += formatted("%1 is not a plain file or folder with a plain name.", inQuotes(name));
            continue;
        }
        seen += name;
        if (file.type == "folder") {
            folders += name;
            tree.entries.push_back({name, true});
            continue;
        }
        auto content = file.size > room ? std::optional<QByteArray>()
                                        : co_await readGuestFile(helper, path + below, room, deadline, cancel);
        if (!content && (files.size() == 1 || cancel.isCancelled() || helper->isSilent() || uptime() > deadline))
            co_return Failure(content.error());
        if (!content) {
            tree.leftOut += formatted("%1 could not be read.", inQuotes(name));
        } else if (*content) {
            room -= (*content)->size();
            tree.entries.push_back({.path = name, .content = **content});
        } else if (files.size() == 1 || file.size <= room) {
            co_return failure(ErrorKind::Refused, "%1 is larger than the limit of %2.", inQuotes(name),
                              describeSize(limit));
        } else {
            tree.leftOut += formatted("%1 does not fit the limit of %2.", inQuotes(name), describeSize(limit));
        }
    }
    co_return tree;
}

Task<Result<>> writeGuestFiles(GuestHelper *helper, FileTree tree, QString folder, bool readOnly, CancelToken cancel)
{
    constexpr qsizetype partSize = 512 * KiB;
    for (const FileEntry &entry : tree.entries) {
        QJsonObject params{{"path", folder + '/' + entry.path},
                           {"folder", entry.isFolder},
                           {"executable", entry.isExecutable},
                           {"readOnly", readOnly}};
        for (qsizetype offset = 0; offset == 0 || offset < entry.content.size(); offset += partSize) {
            params["append"] = offset > 0;
            GB_CO_TRY(co_await helper->call(
                "files.write", params,
                {.blob = entry.content.mid(offset, partSize), .timeout = filesTimeout, .cancel = cancel}));
        }
    }
    co_return {};
}

Task<Result<QByteArray>> readGuestClipboard(GuestHelper *helper)
{
    GB_CO_LET(const Message clipboard, co_await helper->call("clipboard.read", {}, {.timeout = filesTimeout}));
    co_return clipboard.blob;
}

Task<Result<>> writeGuestClipboard(GuestHelper *helper, QByteArray text)
{
    GB_CO_TRY(co_await helper->call("clipboard.write", {}, {.blob = text, .timeout = filesTimeout}));
    co_return {};
}

} // namespace glovebox
