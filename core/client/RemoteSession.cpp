#include "client/RemoteSession.h"

#include "base/Ids.h"
#include "base/Unfinished.h"
#include "base/Units.h"
#include "base/Worker.h"
#include "client/SshLink.h"

#include <QFile>
#include <QStorageInfo>
#include <QTemporaryDir>

namespace glovebox {

Task<Result<SessionCopy>> fetchSession(SshHost host, QString id)
{
    constexpr qint64 largestSession = 4 * GiB;
    if (!isPlainName(id))
        co_return badInput("%1 is not the id of a session on %2.", inQuotes(id), host.destination);
    GB_CO_LET(const auto link, co_await SshLink::open(host, {"--session", id}));
    link->compareVersion(link->greeting()["version"].toString());
    const auto files = std::make_shared<Unfinished>();
    QTemporaryDir folder;
    QFile file(folder.filePath(id + ".sqlite"));
    if (folder.isValid()) {
        folder.setAutoRemove(false);
        files->adopt(folder.path());
        for (const char *suffix : {"", "-wal", "-shm", "-journal"})
            files->expect(file.fileName() + suffix);
    }
    if (!folder.isValid() || !file.open(QIODevice::WriteOnly | QIODevice::Unbuffered))
        co_return failure("Cannot make a temporary file for session %1.", id);
    const qint64 size = link->greeting()["size"].toInteger();
    if (const qint64 room = std::min(largestSession, QStorageInfo(folder.path()).bytesAvailable()); size > room)
        co_return failure("Session %1 takes %2, and there is room for %3.", id, describeSize(size), describeSize(room));

    Worker writer;
    for (qint64 missing = size; missing > 0;) {
        GB_CO_LET(QByteArray piece, co_await link->readSome(60s));
        if (piece.isEmpty())
            co_return failure("The link to %1 was lost before session %2 had arrived.", host.destination, id);
        piece.truncate(missing);
        if (co_await writer.run([&] { return file.write(piece); }) != piece.size())
            co_return failure("Cannot write %1: %2.", file.fileName(), file.errorString());
        missing -= piece.size();
    }
    co_return SessionCopy{file.fileName(), files};
}

Task<Result<QJsonObject>> fetchSessionSummary(SshHost host, QString id)
{
    GB_CO_LET(const auto link, co_await SshLink::open(host, {"--summary", id}));
    co_return link->greeting()["summary"].toObject();
}

} // namespace glovebox
