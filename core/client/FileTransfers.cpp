#include "client/FileTransfers.h"

#include "base/Worker.h"
#include "rpc/OperatorProtocol.h"

#include <QDir>

namespace glovebox {

namespace {

/// Gathers the parts of a tree, and completes `whole` with them.
RpcOptions receivingTree(const FileTransfers &transfers, const Completion<QByteArray> &whole)
{
    const auto onUpdate = [transfers, whole, packed = std::make_shared<QByteArray>()](const Message &update) {
        if (update.json.contains("message") && transfers.onHeld)
            transfers.onHeld(update.json);
        if (packed->size() <= 2 * largestFileTransfer)
            *packed += update.blob;
        if (update.json["remaining"] == 0)
            whole.complete(*packed);
    };
    return {.cancel = transfers.cancel, .onUpdate = onUpdate};
}

/// The engine may be another machine's, and must not choose the name of what the user asked for by name.
Result<> checkIsOnly(const FileTree &untrusted, const QString &guestPath)
{
    const bool startsAtHome = guestPath.section('/', 0, 0) == "~";
    const QString name = QDir::cleanPath("/home/user/" + guestPath.mid(startsAtHome ? 1 : 0)).section('/', -1);
    for (const FileEntry &entry : untrusted.entries) {
        if (entry.path.section('/', 0, 0) != name)
            return failure("The engine sent %1 instead of %2. Nothing was written.", inQuotes(entry.path),
                           inQuotes(name));
    }
    return {};
}

} // namespace

Task<Result<QJsonObject>> copyIntoSandbox(FileTransfers transfers, Home home, QStringList hostPaths, QString guestPath,
                                          bool readOnly)
{
    GB_CO_LET(const QByteArray packed,
              co_await runBlocking([&] { return readHostFiles(hostPaths, home).map(&FileTree::pack); }));
    for (qsizetype offset = 0; offset < packed.size(); offset += largestFilePart) {
        GB_CO_TRY(
            co_await transfers.engine->call("files.stage", {{"first", offset == 0}},
                                            {.blob = packed.mid(offset, largestFilePart), .cancel = transfers.cancel}));
    }
    GB_CO_LET(const Message result,
              co_await transfers.engine->call("files.write",
                                              {{"id", transfers.sandbox}, {"path", guestPath}, {"read_only", readOnly}},
                                              receivingTree(transfers, {})));
    co_return result.json;
}

Task<Result<FileTree>> fetchFromSandbox(FileTransfers transfers, std::optional<QString> guestPath)
{
    QJsonObject params{{"id", transfers.sandbox}};
    if (guestPath)
        params["path"] = *guestPath;
    const Completion<QByteArray> whole;
    GB_CO_TRY(co_await transfers.engine->call("files.read", params, receivingTree(transfers, whole)));
    GB_CO_LET(FileTree tree, FileTree::unpack((co_await whole.waitFor(0ms)).value_or(QByteArray())));
    if (guestPath)
        GB_CO_TRY(checkIsOnly(tree, *guestPath));
    co_return std::move(tree);
}

} // namespace glovebox
