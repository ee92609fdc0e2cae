#include "launch/Vm.h"

#include "base/DiskFiles.h"
#include "gateway/packets/Packets.h"
#include "image/ImportedDisk.h"

#include <QDir>

namespace glovebox {

namespace {

/// When KVM cannot run a guest, QEMU pauses it and lives on. Ending it spares the wait for a desktop.
Task<> endIfStalled(std::shared_ptr<Machine> machine, std::shared_ptr<QString> stall, CancelToken booted)
{
    while (co_await sleepFor(1s, booted)) {
        if (const auto state = co_await machine->runState(); state && *state != "running" && !booted.isCancelled()) {
            *stall = *state;
            co_return co_await machine->destroy();
        }
    }
}

} // namespace

MachineSpec VmShape::spec(const QString &name) const
{
    return {.name = name,
            .memory = memory,
            .cpus = cpus,
            .screen = screen,
            .kernel = image->kernel,
            .initrd = image->initrd,
            .kernelArguments = image->kernelArguments,
            .baseDisk = image->disk,
            .mtu = guestMtu,
            .hardware = hardwareIn(image->session)};
}

bool VmShape::operator==(const VmShape &other) const
{
    return image->folder == other.image->folder && memory == other.memory && cpus == other.cpus &&
           screen == other.screen;
}

Task<Vm::Started> Vm::boot(EngineClient *engine, QString name, VmShape shape, QString memoryFile, CancelToken cancel)
{
    MachineSpec spec = shape.spec(name);
    spec.memoryFile = memoryFile;
    std::shared_ptr<Vm> vm;
    const auto attempt = [&](bool kvm) { return bootWithRetry(&vm, engine, shape, spec, kvm, cancel); };
    GB_CO_TRY(co_await engine->acceleration().boot(attempt, cancel));
    co_return vm;
}

// QEMU 7.2 now and then crashes while it emulates a boot on several CPUs. Nobody has used the VM yet.
Task<Result<>> Vm::bootWithRetry(std::shared_ptr<Vm> *into, EngineClient *engine, VmShape shape, MachineSpec spec,
                                 bool kvm, CancelToken cancel)
{
    for (bool isFirst = true;; isFirst = false) {
        const auto vm = std::make_shared<Vm>(shape);
        *into = vm;
        const Result<> booted = co_await vm->bootOnce(engine, spec, kvm, cancel);
        if (booted || !isFirst || !vm->m_endedInBoot || cancel.isCancelled())
            co_return booted;
        qWarning("QEMU ended while %s booted, so it boots again. %s", qPrintable(spec.name),
                 qPrintable(booted.error().message));
    }
}

Task<Result<>> Vm::bootOnce(EngineClient *engine, MachineSpec spec, bool kvm, CancelToken cancel)
{
    Result<> result = co_await start(engine, spec, kvm, nullptr);
    if (result) {
        const CancelToken booted;
        const auto stall = std::make_shared<QString>();
        auto watching = endIfStalled(m_machine, stall, booted);
        result = co_await m_desktop->waitUntilReady(cancel);
        // A first frame does not show that KVM can run the guest.
        if (result && spec.hardware && kvm && !engine->acceleration().hasWorked) {
            co_await sleepFor(3s, cancel);
            result = (co_await m_machine->runState()).map([](const QString &) {});
        }
        booted.cancel();
        if (!stall->isEmpty()) {
            co_await watching;
            result = failure("QEMU stopped the VM as it booted, in the state %1.", inQuotes(*stall));
        } else if (!result && !cancel.isCancelled() && !m_desktop->helper().isConnected()) {
            m_endedInBoot = !(co_await m_machine->runState()).has_value();
        }
    }
    if (!result)
        co_await destroy();
    co_return result;
}

Task<Vm::Started> Vm::restore(EngineClient *engine, QString name, std::shared_ptr<const Snapshot> snapshot,
                              Renewal renewal, CancelToken cancel)
{
    const auto vm = std::make_shared<Vm>(snapshot->shape);
    MachineSpec spec = snapshot->shape.spec(name);
    spec.awaitsState = true;
    spec.startingOverlay = snapshot->overlayFile();
    if (snapshot->hasMemoryFile) {
        spec.memoryFile = snapshot->memoryFile();
        vm->m_memoryHold = snapshot->lock;
    }
    Acceleration &acceleration = engine->acceleration();
    Result<> result = co_await vm->start(engine, spec, acceleration.kvm, snapshot);
    if (result)
        result = co_await vm->runOn(snapshot, renewal, cancel);
    if (!result) {
        co_await vm->destroy();
        co_return Failure(result.error());
    }
    acceleration.hasWorked = acceleration.kvm;
    co_return vm;
}

Task<Result<>> Vm::start(EngineClient *engine, MachineSpec spec, bool kvm, std::shared_ptr<const Snapshot> snapshot)
{
    GB_CO_LET(const MachineFiles files, co_await engine->prepareMachine(spec.name));
    auto link = PacketLink::listen(files.networkSocket(), snapshot ? snapshot->names : QByteArrayList());
    if (!link)
        QDir(files.folder).removeRecursively();
    GB_CO_LET(m_link, std::move(link));
    GB_CO_LET(m_machine, co_await engine->startMachine(spec, files, kvm));
    GB_CO_LET(m_desktop,
              co_await Desktop::attach(m_machine, spec.screen, snapshot ? snapshot->stateFile() : QString()));
    if (spec.hardware)
        m_desktop->helper().makeOptional();
    co_return {};
}

Task<Result<>> Vm::runOn(std::shared_ptr<const Snapshot> snapshot, Renewal renewal, CancelToken cancel)
{
    GB_CO_TRY(co_await m_machine->resume());
    GB_CO_TRY(co_await m_desktop->renew(renewal, cancel));
    if (snapshot->input) {
        InputDriver &input = m_desktop->input();
        input.assume(*snapshot->input);
        // Letting go of the button is a click that nobody has judged, so it happens where there is nothing to press.
        if (snapshot->input->buttonHeld) {
            const gesture::Move toCorner{{0, 0}};
            co_await input.begin(m_desktop->viewport().screen, cancel);
            GB_CO_TRY(co_await input.perform(toCorner));
        }
        co_await input.releaseAll();
    }
    co_return {};
}

Task<Result<>> Vm::trust(QByteArray certificate, CancelToken cancel)
{
    if (m_desktop->helper().isOptional())
        co_return {};
    GB_CO_TRY(co_await m_desktop->helper().call("trust", {}, {.blob = certificate, .timeout = 60s, .cancel = cancel}));
    co_return {};
}

Task<Result<>> Vm::saveTo(Snapshot *snapshot)
{
    const auto self = shared_from_this();
    GB_CO_TRY(co_await m_desktop->helper().freeze(false, 30s));
    GB_CO_TRY(co_await m_machine->pause());
    m_isPaused = true;
    GB_CO_TRY(co_await m_machine->saveState(snapshot->stateFile()));
    GB_CO_TRY(
        co_await runBlocking([&] { return copySparseFile(m_machine->files().overlay(), snapshot->overlayFile()); }));
    if (!m_link)
        co_return failure("The VM has ended.");
    snapshot->names = m_link->names();
    snapshot->input = m_desktop->input().state();
    co_return {};
}

Task<Result<>> Vm::settleDisk(Milliseconds timeout)
{
    const auto self = shared_from_this();
    const Result<> frozen = co_await m_desktop->helper().freeze(true, timeout);
    GB_CO_TRY(co_await m_machine->pause());
    m_isPaused = true;
    co_return frozen;
}

Task<Result<>> Vm::carryOn()
{
    const auto self = shared_from_this();
    if (m_isStoppedForGood)
        co_return failure("The sandbox is ending.");
    Result<> resumed;
    if (std::exchange(m_isPaused, false))
        resumed = co_await m_machine->resume();
    // A helper that does not answer has the wrong time, and nothing worse.
    std::ignore = co_await m_desktop->helper().thaw();
    co_return resumed;
}

Task<> Vm::stopForGood(Milliseconds timeout)
{
    const auto self = shared_from_this();
    if (!std::exchange(m_isStoppedForGood, true))
        m_stopped.complete((co_await settleDisk(timeout)).has_value());
    std::ignore = co_await m_stopped.wait();
}

void Vm::moveInto(const std::shared_ptr<Desktop> &desktop)
{
    desktop->takeOver(*m_desktop);
    m_desktop = desktop;
}

Task<> Vm::destroy()
{
    const auto self = shared_from_this();
    cutLink();
    if (m_machine)
        co_await m_machine->destroy();
    m_memoryHold.reset();
    m_shape.image.reset();
}

} // namespace glovebox
