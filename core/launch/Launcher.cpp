#include "launch/Launcher.h"

#include "base/Ids.h"
#include "launch/SavedStarts.h"

namespace glovebox {

Task<Result<VmShape>> Launcher::shapeOf(VmKind kind, ProgressHandler onProgress, CancelToken cancel)
{
    GB_CO_LET(const QJsonObject image, co_await m_engine->call("image.ensure", kind.toJson(), onProgress, cancel));
    co_return VmShape{std::make_shared<Image>(Image::fromJson(image)), kind.memory, kind.cpus, kind.screen};
}

Task<Result<>> Launcher::admit(qint64 memory, ProgressHandler onProgress, CancelToken cancel)
{
    GB_CO_LET(const QJsonObject used, co_await m_engine->call("memory.admit", {{"bytes", memory}}, onProgress, cancel));
    m_engine->acceleration() = Acceleration::fromJson(used);
    co_return {};
}

Task<Result<Launcher::Launched>> Launcher::launch(VmShape shape, QString name, ProgressHandler onProgress,
                                                  CancelToken cancel)
{
    if (const auto spare = std::exchange(m_spare, nullptr)) {
        if (spare->shape() == shape && co_await spare->machine().resume() &&
            co_await spare->desktop()->helper().setClock(30s))
            co_return Launched{spare, "spare"};
        co_await spare->destroy();
    }
    const bool hadKvm = m_engine->acceleration().kvm;
    auto launched = co_await startAnew(shape, name, onProgress, cancel);
    if (hadKvm && m_engine->acceleration().hasFailed)
        m_notices += m_engine->acceleration().reason;
    std::ignore = co_await m_engine->call("start.ended", m_engine->acceleration().toJson());
    co_return launched;
}

Task<Result<>> Launcher::prepareSpare(VmKind kind, CancelToken cancel)
{
    GB_CO_LET(const VmShape shape, co_await shapeOf(kind, {}, cancel));
    GB_CO_LET(const QJsonObject plan, co_await m_engine->call("start.plan"));
    m_engine->acceleration() = Acceleration::fromJson(plan);
    const auto snapshot = findSavedStart(shape, formatOf(shape));
    if (!snapshot)
        co_return failure("The template has no saved start.");
    const Vm::Started restored =
        co_await Vm::restore(m_engine, "spare-" + randomId(), snapshot, {.identity = true}, cancel);
    GB_CO_LET(m_spare, co_await withTrust(restored, cancel));
    // Never in a saved start: its random generators would be the same in every clone. And with cookies, the browser
    // would hold some back from a page that it is redirected to.
    if (kind.hasBrowser && !shape.image->holdsCredentials)
        GB_CO_TRY(
            co_await m_spare->desktop()->helper().call("browser.prepare", {}, {.timeout = 5min, .cancel = cancel}));
    // An emulated CPU is slow at whatever it does for the first time, and this is what waking a spare takes.
    std::ignore = co_await m_spare->desktop()->helper().setClock(30s);
    co_return co_await m_spare->machine().pause();
}

Task<Result<Launcher::Launched>> Launcher::startAnew(VmShape shape, QString name, ProgressHandler onProgress,
                                                     CancelToken cancel)
{
    const QJsonObject kind{{"kind", shape.image->hash + formatOf(shape)}};
    GB_CO_LET(const QJsonObject plan, co_await m_engine->call("start.plan", kind));
    onProgress({"Starting the VM", 1});
    if (plan["from_memory"].toBool() && shape.image->startsFromMemory) {
        const Vm::Started cloned = co_await clone(shape, name, onProgress, cancel);
        if (cloned || cancel.isCancelled())
            co_return cloned.map([](const auto &vm) { return Launched{vm, "memory"}; });
        qWarning("Booting %s instead of starting it from memory. %s", qPrintable(shape.image->name),
                 qPrintable(cloned.error().message));
        detach(m_engine->call("start.failed", kind));
        constexpr qsizetype maxProblemLength = 500;
        m_notices += formatted("The template %1 could not start from memory, so it was booted, which is slower. %2",
                               shape.image->name, elided(cloned.error().message.simplified(), maxProblemLength));
    }
    const Vm::Started booted = co_await Vm::boot(m_engine, name, shape, {}, cancel);
    GB_CO_LET(const auto vm, co_await withTrust(booted, cancel));
    co_return Launched{vm, "boot"};
}

Task<Vm::Started> Launcher::clone(VmShape shape, QString name, ProgressHandler onProgress, CancelToken cancel)
{
    // The first failure may be the host's. After a second, the start has stopped fitting in a way that its format does
    // not tell, and the third try makes it again.
    constexpr int lastTry = 3;
    for (int number = 1;; ++number) {
        auto snapshot = findSavedStart(shape, formatOf(shape));
        if (!snapshot) {
            onProgress({"Booting the template, to start from its memory next time", 1});
            // Those who want the same wait for the first.
            GB_CO_LET(const Lease turn,
                      co_await m_engine->borrow("start.turn", {{"kind", shape.image->hash + formatOf(shape)}}, cancel));
            snapshot = findSavedStart(shape, formatOf(shape));
            if (!snapshot) {
                GB_CO_LET(snapshot, co_await makeSavedStart(m_engine, shape, cancel));
            }
        }
        const Vm::Started restored = co_await Vm::restore(m_engine, name, snapshot, {.identity = true}, cancel);
        if (restored || cancel.isCancelled())
            co_return co_await withTrust(restored, cancel);
        if (number == lastTry)
            co_return restored;
        if (number == lastTry - 1)
            discardSavedStart(*snapshot);
    }
}

Task<Vm::Started> Launcher::withTrust(Vm::Started started, CancelToken cancel)
{
    GB_CO_LET(const auto vm, started);
    const auto certificate = co_await runBlocking([this] { return m_engine->keys().authorityCertificate(); });
    Result<> trusted = certificate.map([](const auto &) {});
    if (trusted)
        trusted = co_await vm->trust(*certificate, cancel);
    if (trusted)
        co_return vm;
    co_await vm->destroy();
    co_return Failure(trusted.error());
}

} // namespace glovebox
