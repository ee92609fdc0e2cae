#include "sandbox/transfers/OperatorTransfer.h"
#include "service/operator/OperatorRequest.h"
#include "service/operator/SafetyCopies.h"

namespace glovebox {

namespace {

Task<Result<TransferPayload>> carry(const OperatorRequest &request, TransferPayload payload)
{
    const auto onHeld = [request](const Approval &approval) { request.sayHeld(approval, {{"request", approval.id}}); };
    return runOperatorTransfer(request.sandbox->context(), {std::move(payload), request.by, request.cancel, onHeld});
}

Task<Result<TransferPayload>> carryNow(OperatorRequest request, TransferPayload payload)
{
    GB_CO_TRY(co_await request.running());
    co_return co_await carry(request, payload);
}

Task<Result<Message>> writeClipboard(OperatorRequest request)
{
    GB_CO_TRY(co_await carryNow(request, {.tree = {.entries = {{.content = request.blob}}}}));
    co_return Message();
}

Task<Result<Message>> readClipboard(OperatorRequest request)
{
    GB_CO_LET(const TransferPayload payload, co_await carryNow(request, {.direction = Direction::FromGuest}));
    co_return Message{{}, payload.tree.entries.front().content};
}

Task<Result<Message>> stageFiles(OperatorRequest request)
{
    request.link->stagedFiles += request.blob;
    co_return Message();
}

/// As with cp: into `destination` if that is a folder, and otherwise under that name.
Task<Result<>> aimAt(GuestHelper *helper, QString destination, TransferPayload *payload)
{
    payload->guestPath = destination.isEmpty() ? guestDownloads : absoluteGuestPath(destination);
    const auto isTop = [](const FileEntry &entry) { return !entry.path.contains('/'); };
    if (destination.isEmpty() || destination.endsWith('/') || std::ranges::count_if(payload->tree.entries, isTop) != 1)
        co_return {};
    const auto existing = co_await listGuestFiles(helper, payload->guestPath, false);
    if (!existing && existing.error().kind != ErrorKind::BadInput)
        co_return Failure(existing.error());
    if (existing && existing->front().type == "folder")
        co_return {};
    payload->topName = payload->guestPath.section('/', -1);
    payload->guestPath = payload->guestPath.section('/', 0, -2);
    co_return {};
}

Task<Result<Message>> writeFiles(OperatorRequest request)
{
    TransferPayload payload{.kind = Transfer::Kind::File, .readOnly = request.params["read_only"].toBool()};
    GB_CO_LET(payload.tree, FileTree::unpack(std::exchange(request.link->stagedFiles, {})));
    GB_CO_TRY(co_await request.running());
    GB_CO_TRY(co_await aimAt(&request.sandbox->context()->desktop->helper(), request.text("path"), &payload));
    GB_CO_LET(const TransferPayload delivered, co_await carry(request, payload));
    co_return Message{{{"folder", delivered.guestPath},
                       {"files", delivered.tree.fileCount()},
                       {"left_out", QJsonArray::fromStringList(delivered.tree.leftOut)}}};
}

Task<Result<Message>> readFiles(OperatorRequest request)
{
    const TransferPayload named{Transfer::Kind::File, Direction::FromGuest, absoluteGuestPath(request.text("path"))};
    GB_CO_LET(const TransferPayload payload,
              co_await carryNow(request, request.params.contains("path") ? named : downloadsPayload()));
    co_await sendTree(request, payload.tree);
    co_return Message();
}

Task<Result<Message>> listDownloads(OperatorRequest request)
{
    GB_CO_TRY(co_await request.running());
    GB_CO_LET(const auto files,
              co_await listGuestFiles(&request.sandbox->context()->desktop->helper(), guestDownloads, true));
    QJsonArray downloads;
    for (const GuestFile &file : files) {
        if (file.type == "file" && isSafeRelativePath(file.path.raw()))
            downloads.append(QJsonObject{
                {"name", file.path.raw()}, {"path", guestDownloads + ('/' + file.path.raw())}, {"size", file.size}});
    }
    co_return Message{{{"downloads", downloads}}};
}

/// Returns a sentence for the sandbox's ending.
Task<QString> handOverDownloads(OperatorRequest request, std::shared_ptr<SafetyCopies> copies)
{
    if (copies)
        co_await copies->finish();
    const auto payload = co_await carry(request, downloadsPayload());
    // A stop withdraws the question, which is no answer to it.
    if (copies && !payload && payload.error().kind == ErrorKind::Refused && !request.sandbox->isEngineStopping())
        copies->withdraw();
    if (!payload)
        co_return "Its downloads were not collected. " + payload.error().message;
    co_await sendTree(request, payload->tree);
    // The client reports once the files are on its disk.
    const auto problem = co_await request.link->collected.waitFor(2min, request.cancel);
    if (problem != QString())
        co_return "Its downloads were not collected. " + problem.value_or("The collecting program did not answer.");
    co_return formatted("Files collected: %1. %2", payload->tree.fileCount(),
                        elided(payload->tree.leftOut.join(' '), KiB))
        .trimmed();
}

Task<Result<Message>> collectAtEnd(OperatorRequest request)
{
    const auto copies = request.params["safety_copies"].toBool() ? std::make_shared<SafetyCopies>(request) : nullptr;
    GB_CO_TRY(request.sandbox->setShutdownHook([request, copies] { return handOverDownloads(request, copies); }));
    if (copies)
        detach(copies->watch());
    co_await request.waitFor([&request] { return request.sandbox->state() == Sandbox::State::Ended; });
    if (copies)
        copies->stop();
    GB_CO_TRY(request.sandbox->setShutdownHook({}));
    co_return Message{{{"message", request.sandbox->ending().message}}};
}

Task<Result<Message>> reportCollected(OperatorRequest request)
{
    request.link->collected.complete(request.text("problem"));
    co_return Message();
}

} // namespace

OperatorMethods transferMethods()
{
    return {{"clipboard.write", writeClipboard}, {"clipboard.read", readClipboard},
            {"files.stage", stageFiles},         {"files.write", writeFiles},
            {"files.read", readFiles},           {"downloads.list", listDownloads},
            {"downloads.collect", collectAtEnd}, {"downloads.collected", reportCollected}};
}

} // namespace glovebox
