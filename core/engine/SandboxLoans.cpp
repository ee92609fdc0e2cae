#include "engine/SandboxLoans.h"

#include "base/Clock.h"
#include "base/DiskFiles.h"
#include "base/Ids.h"
#include "image/KeptDisks.h"
#include "vm/EngineSettings.h"

#include <QDir>

namespace glovebox {

Task<Result<QJsonObject>> SandboxLoans::answer(RpcCall call)
{
    if (m_isClosed)
        co_return failure("The sandbox has ended.");
    ++m_running;
    Result<QJsonObject> result = co_await lend(call);
    --m_running;
    m_answered.notify();
    co_return result;
}

Task<Result<QJsonObject>> SandboxLoans::lend(RpcCall call)
{
    const QString &method = call.method;
    if (method.startsWith("memory."))
        co_return co_await lendMemory(call);
    if (method.startsWith("start."))
        co_return co_await planStart(call);
    if (method == "machine.start")
        co_return co_await startMachine(call);
    if (method == "machine.command")
        co_return co_await commandMachine(call);
    if (method == "machine.prepare" && isPlainName(call.text("name"))) {
        GB_CO_LET(const MachineFiles files, co_await m_resources->hypervisor.prepare(call.text("name")));
        m_machineFolders += files.folder;
        co_return QJsonObject{{"folder", files.folder}};
    }
    if (method == "image.ensure") {
        const auto onProgress = [call](const BuildProgress &progress) {
            call.update({{"step", progress.step}, {"fraction", progress.fraction}});
        };
        GB_CO_LET(const auto image,
                  co_await m_resources->images.ensure(call.text("template"), onProgress, call.cancel));
        m_images.push_back(image);
        co_return image->toJson();
    }
    if (method == "scratch.make") {
        GB_CO_LET(const auto folder, co_await m_resources->hypervisor.makeScratchFolder());
        co_return addFolder(folder);
    }
    if (method == "template.save") {
        GB_CO_LET(const auto folder, findFolder(call.params["folder"].toObject()));
        const DiskFolder disk{*folder};
        GB_CO_TRY(co_await disk.saveAsTemplate(&m_resources->images, call.text("name"), *folder));
    } else if (method == "lease.end") {
        m_leases.erase(call.params["lease"].toInteger());
        if (auto folder = m_folders.extract(call.params["lease"].toInteger()))
            co_await runBlocking([&folder] { folder.mapped().reset(); });
    } else {
        co_return failure("The engine does not lend %1.", inQuotes(method));
    }
    co_return {};
}

Task<Result<QJsonObject>> SandboxLoans::lendMemory(RpcCall call)
{
    MemoryQueue &memory = m_resources->memory;
    const qint64 bytes = call.params["bytes"].toInteger();
    if (call.method == "memory.borrow") {
        GB_CO_LET(const auto room, co_await memory.borrow(bytes, call.cancel));
        co_return addLease(room);
    }
    GB_CO_LET(const EngineSettings settings, EngineSettings::load(m_resources->home));
    memory.setBudget(settings.memoryBudget);
    const auto onWait = [&call](qint64 ahead) {
        const QString place = ahead == 0 ? "next in line" : formatted("%1 ahead", ahead);
        call.update({{"step", "Waiting for memory: " + place}, {"fraction", 0}});
    };
    GB_CO_LET(m_share, co_await memory.admit(bytes, onWait, call.cancel));
    if (!m_machines.empty())
        m_share->process = m_machines.begin()->second->process();
    co_return m_resources->hypervisor.acceleration().toJson();
}

Task<Result<QJsonObject>> SandboxLoans::planStart(RpcCall call)
{
    constexpr Milliseconds pauseAfterFailure = 10min;
    EngineResources *resources = m_resources;
    Acceleration &acceleration = resources->hypervisor.acceleration();
    const QString kind = call.text("kind");
    const auto hasFailed = [&] {
        return uptime() < resources->cloningFailed.value(kind, -pauseAfterFailure) + pauseAfterFailure;
    };
    if (call.method == "start.turn") {
        const auto isFree = [&] { return !resources->startsInMaking.contains(kind); };
        if (!co_await resources->startMade.waitUntil(isFree, noTimeout, call.cancel) || hasFailed())
            co_return failure("Saving its start has just failed.");
        resources->startsInMaking += kind;
        co_return addLease({nullptr, [resources, kind](void *) {
                                resources->startsInMaking -= kind;
                                resources->startMade.notify();
                            }});
    }
    if (call.method == "start.failed")
        resources->cloningFailed[kind] = uptime();
    if (call.method == "start.ended" && acceleration.kvm && !acceleration.hasWorked)
        acceleration = Acceleration::fromJson(call.params);
    QJsonObject plan = acceleration.toJson();
    plan["from_memory"] =
        EngineSettings::load(resources->home).value_or(EngineSettings()).startsFromMemory && !hasFailed();
    co_return plan;
}

Task<Result<QJsonObject>> SandboxLoans::startMachine(RpcCall call)
{
    const MachineSpec spec = MachineSpec::fromJson(call.params["spec"].toObject());
    if (!isPlainName(spec.name))
        co_return badInput("%1 cannot name a VM.", inQuotes(spec.name));
    GB_CO_LET(const auto machine, co_await m_resources->hypervisor.start(spec, call.params["kvm"].toBool()));
    m_machines[spec.name] = machine;
    if (m_share) {
        m_share->process = machine->process();
        m_share->inherited = spec.awaitsState ? allocatedSize(spec.memoryFile) : 0;
    }
    co_return QJsonObject{{"log", machine->emulatorLog()}, {"process", machine->process()}};
}

Task<Result<QJsonObject>> SandboxLoans::commandMachine(RpcCall call)
{
    const auto found = m_machines.find(call.text("name"));
    if (found == m_machines.end())
        co_return failure("The VM has ended.");
    const auto machine = found->second;
    const QString command = call.text("command");
    if (command == "destroy") {
        co_await machine->destroy();
        m_machines.erase(call.text("name"));
    } else if (command == "display") {
        GB_CO_LET(const Descriptor display, co_await machine->openDisplay());
        GB_CO_TRY(m_send("display", display.number()));
    } else {
        co_return co_await machine->perform(command, call.params["arguments"].toObject());
    }
    co_return {};
}

Result<QJsonObject> SandboxLoans::inherit(const SandboxLoans &parent, const QJsonObject &folder)
{
    m_images = parent.m_images;
    return parent.findFolder(folder).map([this](const auto &shared) { return addFolder(shared); });
}

Task<> SandboxLoans::takeBack()
{
    m_isClosed = true;
    // The first round frees a call that waits for a stuck QEMU, and the second ends a VM that was just starting.
    for (const bool isLast : {false, true}) {
        for (const auto &[name, machine] : std::exchange(m_machines, {}))
            co_await machine->destroy();
        if (!isLast)
            co_await m_answered.waitUntil([this] { return m_running == 0; });
    }
    m_share.reset();
    m_images.clear();
    m_leases.clear();
    co_await runBlocking(
        [folders = std::exchange(m_folders, {}), prepared = std::exchange(m_machineFolders, {})]() mutable {
            folders.clear();
            for (const QString &folder : prepared)
                QDir(folder).removeRecursively();
        });
}

Result<std::shared_ptr<const QString>> SandboxLoans::findFolder(const QJsonObject &lease) const
{
    const auto found = m_folders.find(lease["lease"].toInteger());
    if (found == m_folders.end())
        return failure("The sandbox has no such folder.");
    return found->second;
}

QJsonObject SandboxLoans::addFolder(std::shared_ptr<const QString> folder)
{
    const QString &path = *(m_folders[++m_lastLease] = std::move(folder));
    return {{"lease", m_lastLease}, {"folder", path}};
}

QJsonObject SandboxLoans::addLease(std::shared_ptr<void> lent)
{
    m_leases[++m_lastLease] = std::move(lent);
    return {{"lease", m_lastLease}};
}

} // namespace glovebox
