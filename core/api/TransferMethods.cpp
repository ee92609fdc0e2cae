#include "api/Engine.h"
#include "api/OperatorSession.h"
#include "api/SafetyCopies.h"
#include "sandbox/OperatorTransfer.h"

namespace glovebox {

namespace {

Task<Result<Cargo>> carry(const OperatorRequest &request, const std::shared_ptr<Sandbox> &sandbox, Cargo cargo)
{
    const auto onHeld = [request](const Approval &approval) {
        request.update({{"message", formatted("Held by rule \"%1\": it waits for a person.", approval.request.rule)},
                        {"request", approval.id}});
    };
    return runOperatorTransfer(sandbox->context(),
                               {std::move(cargo), request.session->operatorName(), request.cancel, onHeld});
}

Task<Result<Cargo>> carryNow(OperatorRequest request, Cargo cargo)
{
    GB_CO_LET(const auto sandbox, co_await request.runningSandbox());
    co_return co_await carry(request, sandbox, cargo);
}

Task<Result<Message>> writeClipboard(OperatorRequest request)
{
    GB_CO_TRY(co_await carryNow(request, {.tree = {.entries = {{.content = request.blob}}}}));
    co_return Message();
}

Task<Result<Message>> readClipboard(OperatorRequest request)
{
    GB_CO_LET(const Cargo cargo, co_await carryNow(request, {.direction = Direction::FromGuest}));
    co_return Message{{}, cargo.tree.entries.front().content};
}

Task<Result<Message>> stageFiles(OperatorRequest request)
{
    QByteArray &staged = request.session->stagedFiles;
    if (request.params["first"].toBool())
        staged.clear();
    if (staged.size() > 2 * largestFileTransfer)
        co_return badInput("One transfer holds at most %1.", describeSize(largestFileTransfer));
    staged += request.blob;
    co_return Message();
}

/// As with cp: into `destination` if that is a folder, and otherwise under that name.
Task<Result<>> aimAt(GuestHelper *helper, QString destination, Cargo *cargo)
{
    cargo->guestPath = destination.isEmpty() ? guestDownloads : absoluteGuestPath(destination);
    const auto isTop = [](const FileEntry &entry) { return !entry.path.contains('/'); };
    if (destination.isEmpty() || destination.endsWith('/') || std::ranges::count_if(cargo->tree.entries, isTop) != 1)
        co_return {};
    const auto existing = co_await listGuestFiles(helper, cargo->guestPath, false);
    if (!existing && existing.error().kind != ErrorKind::BadInput)
        co_return Failure(existing.error());
    if (existing && existing->front().type == "folder")
        co_return {};
    cargo->topName = cargo->guestPath.section('/', -1);
    cargo->guestPath = cargo->guestPath.section('/', 0, -2);
    co_return {};
}

Task<Result<Message>> writeFiles(OperatorRequest request)
{
    Cargo cargo{.kind = Transfer::Kind::File, .readOnly = request.params["read_only"].toBool()};
    GB_CO_LET(cargo.tree, FileTree::unpack(std::exchange(request.session->stagedFiles, {})));
    GB_CO_LET(const auto sandbox, co_await request.runningSandbox());
    GB_CO_TRY(co_await aimAt(&sandbox->context()->desktop->helper(), request.text("path"), &cargo));
    GB_CO_LET(const Cargo delivered, co_await carry(request, sandbox, cargo));
    co_return Message{{{"folder", delivered.guestPath},
                       {"files", delivered.tree.fileCount()},
                       {"left_out", QJsonArray::fromStringList(delivered.tree.leftOut)}}};
}

Task<Result<Message>> readFiles(OperatorRequest request)
{
    const Cargo named{Transfer::Kind::File, Direction::FromGuest, absoluteGuestPath(request.text("path"))};
    GB_CO_LET(const Cargo cargo,
              co_await carryNow(request, request.params.contains("path") ? named : downloadsCargo()));
    co_await sendTree(request, cargo.tree);
    co_return Message();
}

Task<Result<Message>> listDownloads(OperatorRequest request)
{
    GB_CO_LET(const auto sandbox, co_await request.runningSandbox());
    GB_CO_LET(const auto files, co_await listGuestFiles(&sandbox->context()->desktop->helper(), guestDownloads, true));
    QJsonArray downloads;
    for (const GuestFile &file : files) {
        if (file.type == "file" && isSafeRelativePath(file.path.raw()))
            downloads.append(QJsonObject{
                {"name", file.path.raw()}, {"path", guestDownloads + ('/' + file.path.raw())}, {"size", file.size}});
    }
    co_return Message{{{"downloads", downloads}}};
}

/// Returns a sentence for the sandbox's ending.
Task<QString> handOverDownloads(OperatorRequest request, std::shared_ptr<Sandbox> sandbox,
                                std::shared_ptr<SafetyCopies> copies)
{
    if (copies)
        co_await copies->finish();
    const auto cargo = co_await carry(request, sandbox, downloadsCargo());
    // A stop withdraws the question, which is no answer to it.
    if (copies && !cargo && cargo.error().kind == ErrorKind::Refused && !request.engine->isStopping())
        copies->withdraw();
    if (!cargo)
        co_return "Its downloads were not collected. " + cargo.error().message;
    co_await sendTree(request, cargo->tree);
    // The client reports once the files are on its disk.
    const auto problem = co_await request.session->collected.waitFor(2min, request.cancel);
    if (problem != QString())
        co_return "Its downloads were not collected. " + problem.value_or("The collecting program did not answer.");
    co_return formatted("Files collected: %1. %2", cargo->tree.fileCount(), elided(cargo->tree.leftOut.join(' '), KiB))
        .trimmed();
}

Task<Result<Message>> collectAtEnd(OperatorRequest request)
{
    GB_CO_LET(const auto sandbox, request.sandbox());
    const Notifier changed;
    const QObject subscription;
    QObject::connect(sandbox.get(), &Sandbox::changed, &subscription, [changed] { changed.notify(); });
    const auto copies =
        request.params["safety_copies"].toBool() ? std::make_shared<SafetyCopies>(request, sandbox) : nullptr;
    GB_CO_TRY(sandbox->setLastErrand(
        [request, weak = std::weak_ptr(sandbox), copies] { return handOverDownloads(request, weak.lock(), copies); }));
    if (copies)
        detach(copies->watch());
    co_await changed.waitUntil([&sandbox] { return sandbox->state() == Sandbox::State::Ended; }, noTimeout,
                               request.cancel);
    if (copies)
        copies->stop();
    GB_CO_TRY(sandbox->setLastErrand({}));
    co_return Message{{{"message", sandbox->ending().message}}};
}

Task<Result<Message>> reportCollected(OperatorRequest request)
{
    request.session->collected.complete(request.text("problem"));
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
