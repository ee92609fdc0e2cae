#include "sandbox/lifecycle/Checkpoints.h"

#include "base/DiskFiles.h"
#include "base/Ids.h"
#include "sandbox/network/SandboxNetwork.h"
#include "vm/MigrationStream.h"

namespace glovebox {

namespace {

constexpr auto outsideWorldNotice =
    " Whatever was sent to the outside since then has still happened, and open connections were reset. Take a "
    "screenshot before you go on.";

Event operatorEvent(EventKind::Known kind, const Principal &by, const QString &summary, QJsonObject facts = {})
{
    facts["by"] = by.name();
    return {.kind = kind, .facts = facts, .texts = {{"summary", summary}}};
}

Failure forkDuringTakeover()
{
    return failure("A person has taken over, and a fork would record their screen. Hand the sandbox back first.");
}

} // namespace

Task<Result<QJsonObject>> Checkpoints::take(QString name, Principal by)
{
    constexpr size_t maxCheckpoints = 100;
    if (!name.isEmpty() && !isPlainName(name))
        co_return badInput("%1 cannot name a checkpoint. Use only a-z, 0-9, \"-\" and \"_\".", inQuotes(name));
    GB_CO_LET(const Turn turn, co_await takeTurn("checkpoint"));
    if (!name.isEmpty() && find(name))
        co_return badInput("Sandbox %1 has a checkpoint named %2 already.", m_context->id, name);
    if (m_checkpoints.size() >= maxCheckpoints)
        co_return failure("A sandbox has at most %1 checkpoints. `glovebox checkpoints --rm` makes room.",
                          maxCheckpoints);
    GB_CO_LET(Checkpoint checkpoint, co_await capture());
    while (name.isEmpty() || find(name))
        name = QString::number(++m_lastNumber);
    checkpoint.name = name;
    GB_CO_TRY(co_await m_context->log->append(operatorEvent(EventKind::Checkpoint, by, "Checkpoint " + name,
                                                            {{"name", name}, {"actions", checkpoint.actions}})));
    m_checkpoints.push_back(checkpoint);
    co_return checkpoint.toJson();
}

Task<Result<>> Checkpoints::remove(QString name)
{
    if (name.isEmpty())
        co_return badInput("Name the checkpoint to delete.");
    GB_CO_LET(const Turn turn, co_await takeTurn("checkpoint"));
    GB_CO_TRY(find(name));
    std::erase_if(m_checkpoints, [&name](const Checkpoint &checkpoint) { return checkpoint.name == name; });
    co_await m_vm->engine().waitForReturns();
    co_return {};
}

Task<Result<QJsonObject>> Checkpoints::rewind(QString name, Principal by)
{
    GB_CO_LET(const Turn turn, co_await takeTurn("rewind"));
    GB_CO_LET(const Checkpoint checkpoint, find(name));
    GB_CO_LET(const Lease room, co_await m_vm->engine().borrow(
                                    "memory.borrow", {{"bytes", checkpoint.snapshot->shape.memory}}, m_closed));
    // The present VM goes on until the other has started, so a failure loses nothing.
    GB_CO_LET(const auto vm, co_await Vm::restore(&m_vm->engine(), nextMachineName(), checkpoint.snapshot,
                                                  {.connections = true}, m_closed));
    const Event event = operatorEvent(EventKind::Rewind, by, "Rewound to checkpoint " + checkpoint.name,
                                      {{"name", checkpoint.name}, {"actions", checkpoint.actions}});
    const QString notice =
        formatted("The operator took the desktop back to how it was after the first %1 actions.", checkpoint.actions);
    GB_CO_TRY(co_await goBack(vm, checkpoint, event, notice));
    co_return checkpoint.toJson();
}

Task<Result<>> Checkpoints::reset(Principal by)
{
    GB_CO_LET(const Turn turn, co_await takeTurn("reset"));
    GB_CO_LET(const Lease room,
              co_await m_vm->engine().borrow("memory.borrow", {{"bytes", m_vm->current()->shape().memory}}, m_closed));
    GB_CO_LET(const Launcher::Launched fresh,
              co_await m_vm->launcher().launch(
                  m_vm->current()->shape(), nextMachineName(), [](const BuildProgress &) {}, m_closed));
    GB_CO_TRY(co_await goBack(fresh.vm, {}, operatorEvent(EventKind::Reset, by, "Reset to a fresh desktop"),
                              "The operator replaced the desktop with a fresh one."));
    if (!m_vm->opensBrowser())
        co_return {};
    const auto gap = co_await m_calls->takeGap();
    co_return co_await m_vm->openBrowser(m_closed);
}

Task<Result<QString>> Checkpoints::fork(QString name, Principal by)
{
    GB_CO_LET(const Turn turn, co_await takeTurn("fork"));
    if (name.isEmpty() && m_context->control->isPrivate())
        co_return forkDuringTakeover();
    Result<Checkpoint> checkpoint = find(name);
    if (name.isEmpty())
        checkpoint = co_await capture();
    GB_CO_TRY(checkpoint);
    if (name.isEmpty() && m_context->control->isPrivate())
        co_return forkDuringTakeover();
    GB_CO_TRY(co_await runBlocking([&checkpoint] { return checkpoint->writeForForks(); }));
    const QString id = randomId();
    GB_CO_TRY(co_await m_context->log->append(
        operatorEvent(EventKind::Fork, by, "Forked as " + id, {{"fork", id}, {"name", checkpoint->name}})));
    GB_CO_TRY(co_await m_vm->engine().call(
        "sandbox.fork",
        {{"id", id}, {"options", m_context->options.forFork()}, {"folder", *checkpoint->snapshot->lease}}));
    co_return id;
}

Task<Result<>> Checkpoints::saveTemplate(QString name, Principal by)
{
    GB_CO_LET(const Turn turn, co_await takeTurn("template"));
    GB_CO_LET(const Lease scratch, co_await m_vm->engine().borrow("scratch.make"));
    const DiskFolder disk{scratch->value("folder").toString()};
    const auto image = m_vm->current()->shape().image;
    GB_CO_TRY(co_await copyDisk(disk.overlay()));
    GB_CO_TRY(co_await runBlocking([&] { return disk.furnish(m_context->id, *image); }));
    GB_CO_TRY(co_await m_vm->engine().call("template.save", {{"name", name}, {"folder", *scratch}}));
    GB_CO_TRY(co_await m_context->log->append(
        operatorEvent(EventKind::TemplateSaved, by, "Saved as the template " + name, {{"name", name}})));
    co_return {};
}

Task<Result<>> Checkpoints::setKept(bool kept, Principal by)
{
    GB_CO_LET(const Turn turn, co_await takeTurn("keep"));
    GB_CO_TRY(co_await m_vm->setKept(kept));
    // A log that has failed is a good reason to keep the disk, so this does not depend on it.
    std::ignore = co_await m_context->log->append(operatorEvent(
        EventKind::Keep, by, kept ? "The disk will be kept" : "The disk will not be kept", {{"keep", kept}}));
    co_return {};
}

Task<> Checkpoints::close()
{
    m_closed.cancel();
    co_await m_turnEnded.waitUntil([this] { return m_activity.isEmpty(); });
    m_checkpoints.clear();
}

void Checkpoints::describe(QJsonObject &json) const
{
    QJsonArray checkpoints;
    for (const Checkpoint &checkpoint : m_checkpoints)
        checkpoints += checkpoint.toJson();
    json["checkpoints"] = checkpoints;
    json["busy"] = m_activity;
}

Task<Result<Checkpoints::Turn>> Checkpoints::takeTurn(QString activity)
{
    co_await m_turnEnded.waitUntil([this] { return m_activity.isEmpty(); }, noTimeout, m_closed);
    if (m_closed.isCancelled())
        co_return failure("Sandbox %1 has ended.", m_context->id);
    m_activity = activity;
    Q_EMIT changed();
    co_return Turn(nullptr, [this](void *) {
        m_activity.clear();
        m_turnEnded.notify();
        Q_EMIT changed();
    });
}

Result<Checkpoint> Checkpoints::find(const QString &name) const
{
    if (m_checkpoints.empty())
        return failure(ErrorKind::NotFound, "Sandbox %1 has no checkpoints. `glovebox checkpoint %1` takes one.",
                       m_context->id);
    QStringList names;
    for (const Checkpoint &checkpoint : m_checkpoints)
        names += checkpoint.name;
    if (const qsizetype index = name.isEmpty() ? names.size() - 1 : names.indexOf(name); index >= 0)
        return m_checkpoints[index];
    return failure(ErrorKind::NotFound, "Sandbox %1 has no checkpoint %2. It has: %3.", m_context->id, inQuotes(name),
                   names.join(", "));
}

Task<Result<Checkpoint>> Checkpoints::capture()
{
    GB_CO_LET(const Lease scratch, co_await m_vm->engine().borrow("scratch.make"));
    const auto snapshot = std::make_shared<Snapshot>(
        Snapshot{.shape = m_vm->current()->shape(), .folder = scratch->value("folder").toString(), .lease = scratch});
    auto gap = co_await m_calls->takeGap();
    Checkpoint checkpoint{.created = timestampNow(),
                          .actions = m_pipeline->actionCount(),
                          .snapshot = snapshot,
                          .forwardedPorts = m_context->network->forwardedPorts(),
                          .memory = m_pipeline->memory()};
    const Result<> saved = co_await m_vm->current()->saveTo(snapshot.get());
    const Result<> resumed = co_await m_vm->current()->carryOn();
    GB_CO_TRY(saved ? resumed : saved);
    auto noted = m_context->origins->saveTo(checkpoint.originsFile());
    gap.reset();
    GB_CO_TRY(co_await noted);
    const Result<> separated = co_await runBlocking(
        [&] { return separateMemory(snapshot->stateFile(), snapshot->memoryFile(), snapshot->shape.memory); });
    snapshot->hasMemoryFile = separated.has_value();
    if (!separated)
        qWarning("A checkpoint's forks will not share its memory. %s", qPrintable(separated.error().message));
    for (const QString &file : {snapshot->stateFile(), snapshot->overlayFile(), snapshot->memoryFile()})
        checkpoint.size += allocatedSize(file);
    co_return checkpoint;
}

Task<Result<>> Checkpoints::copyDisk(QString path)
{
    const auto gap = co_await m_calls->takeGap();
    const auto vm = m_vm->current();
    Result<> copied = co_await vm->settleDisk(2min);
    if (copied)
        copied = co_await runBlocking([&] { return copySparseFile(vm->machine().files().overlay(), path); });
    const Result<> resumed = co_await vm->carryOn();
    co_return copied ? resumed : copied;
}

Task<Result<>> Checkpoints::goBack(std::shared_ptr<Vm> vm, Checkpoint state, Event event, QString notice)
{
    if (const auto recorded = co_await m_context->log->append(std::move(event)); !recorded) {
        co_await vm->destroy();
        co_return Failure(recorded.error());
    }
    stopAgent();
    const auto gap = co_await m_calls->takeGap();
    // Again, for what came while the last call was ending.
    stopAgent();
    m_pipeline->noteDesktopChanged(notice + outsideWorldNotice, state.memory);
    co_return co_await m_vm->replaceWith(vm, state.forwardedPorts, m_closed);
}

void Checkpoints::stopAgent()
{
    m_context->approvals->cancelAll("The operator took the desktop back to an earlier state.");
    m_calls->startOver();
}

QString Checkpoints::nextMachineName()
{
    return formatted("%1-%2", m_context->id, ++m_machines);
}

} // namespace glovebox
