#include "sandbox/lifecycle/SandboxVm.h"

#include "base/Json.h"
#include "base/Units.h"
#include "http/Dialer.h"
#include "sandbox/network/SandboxNetwork.h"
#include "sandbox/recording/Recorder.h"
#include "vm/EngineSettings.h"
#include "vm/HostFigures.h"

namespace glovebox {

namespace {

constexpr Milliseconds keptDiskTimeout = 10s;
// A full disk would stop every sandbox's log, so the one that is filling it ends first.
constexpr qint64 hostSpaceToWatch = 8 * GiB;
constexpr qint64 hostSpaceKeptFree = GiB;
constexpr qint64 growthOnShortHost = 256 * MiB;

Milliseconds hostClockOffset()
{
    return std::chrono::duration_cast<Milliseconds>(std::chrono::system_clock::now().time_since_epoch() -
                                                    std::chrono::steady_clock::now().time_since_epoch());
}

QJsonObject sessionOf(const Vm &vm)
{
    return parseJsonObject(vm.shape().image->session).value_or(QJsonObject());
}

bool hasUsLayout(const Vm &vm)
{
    return sessionOf(vm).value("keyboard").toString().isEmpty();
}

Result<> openMirrors(SandboxOptions &options, const Vm &vm, const NetworkConfig &config)
{
    options.mirrors = Mirrors::fromJson(sessionOf(vm).value("mirrors"));
    // A map would lead round the company's proxy.
    if (config.proxy)
        options.mirrors.mapped.clear();
    GB_LET(options.policy, withMirrors(*options.policy, options.mirrors));
    return {};
}

} // namespace

SandboxVm::SandboxVm(std::shared_ptr<SandboxContext> context, EngineClient *engine, Launcher *launcher,
                     std::shared_ptr<const OwnAddresses> ownAddresses)
    : m_context(std::move(context)),
      m_engine(engine),
      m_launcher(launcher),
      m_ownAddresses(std::move(ownAddresses)),
      m_clockOffset(hostClockOffset())
{
    connect(&m_usageCheck, &QTimer::timeout, this, &SandboxVm::sampleUsage);
    m_diskCheck.setInterval(100ms);
    connect(&m_diskCheck, &QTimer::timeout, this, &SandboxVm::checkDiskLimit);
}

Task<Result<>> SandboxVm::start(ProgressHandler onProgress, CancelToken cancel)
{
    GB_CO_LET(const NetworkConfig config, NetworkConfig::load(NetworkConfig::fileIn(m_engine->home())));
    GB_CO_LET(NetworkServices services, networkServices(config));
    GB_CO_TRY(co_await m_engine->call("secrets.unlock", {}, {}, cancel));
    GB_CO_LET(const Launcher::Launched launched, co_await obtain(onProgress, cancel));
    m_vm = launched.vm;
    m_source = launched.source;
    if (cancel.isCancelled())
        co_return failure(ErrorKind::Cancelled, "Cancelled.");

    GB_CO_TRY(openMirrors(m_context->options, *m_vm, config));
    m_context->desktop = m_vm->desktop();
    m_context->desktop->input().setUsLayout(hasUsLayout(*m_vm));
    m_context->desktop->setLargestPicture(m_context->options.largestPicture);
    connect(&m_context->desktop->screen(), &Screen::closed, this,
            [this](const QString &reason) { Q_EMIT lost("vm_stopped", reason); });
    services.loads = m_context->desktop->loads();
    services.origins = m_context->origins;
    m_context->network = SandboxNetwork::open(m_context, services);
    GB_CO_TRY(co_await m_context->network->serve(m_vm->link(), m_origin.checkpoint.forwardedPorts, cancel));
    if (m_context->options.keepsDisk)
        GB_CO_TRY(co_await keepDisk(false));
    sampleUsage();
    m_usageCheck.start(Usage::interval);
    GB_CO_TRY(
        co_await m_context->log->append({.kind = EventKind::SandboxReady,
                                         .facts = {{"image", m_vm->shape().image->hash},
                                                   {"acceleration", m_engine->acceleration().name()},
                                                   {"started_from", m_source},
                                                   {"mirrors", m_context->options.mirrors.toJson()},
                                                   {"secrets", QJsonArray::fromStringList(m_context->options.secrets)},
                                                   {"boot_ms", qint64((uptime() - m_launchedAt).count())}}}));
    co_return {};
}

Result<NetworkServices> SandboxVm::networkServices(NetworkConfig config) const
{
    config.staysOnMachine = m_context->options.standIn != nullptr;
    GB_LET(const auto dialer, Dialer::create(config, resolveWithSystem, m_ownAddresses));
    GB_LET(const auto counters, NetworkCounters::map(m_engine->takeDescriptor("counters")));
    return NetworkServices{
        std::make_shared<TlsServer>(std::bind_front(&KeyClient::issueCertificate, &m_engine->keys())), dialer,
        m_context->secrets, counters};
}

Task<Result<Launcher::Launched>> SandboxVm::obtain(ProgressHandler onProgress, CancelToken cancel)
{
    const auto snapshot = std::move(m_origin.checkpoint.snapshot);
    VmShape shape = snapshot ? snapshot->shape : VmShape();
    if (!snapshot) {
        GB_CO_LET(shape, co_await m_launcher->shapeOf(m_context->options.vmKind(), onProgress, cancel));
    }
    GB_CO_TRY(co_await m_launcher->admit(shape.memory, onProgress, cancel));
    m_launchedAt = uptime();
    if (!snapshot)
        co_return co_await m_launcher->launch(shape, m_context->id, onProgress, cancel);

    onProgress({"Starting the VM", 1});
    const Renewal renewal{.identity = true, .connections = true};
    GB_CO_LET(const auto vm, co_await Vm::restore(m_engine, m_context->id, snapshot, renewal, cancel));
    co_return Launcher::Launched{vm, "checkpoint"};
}

bool SandboxVm::opensBrowser() const
{
    return !m_context->options.startPage.isEmpty() ||
           sessionOf(*m_vm).value("environment")["GLOVEBOX_BROWSER"].isString();
}

Task<Result<>> SandboxVm::openBrowser(CancelToken cancel)
{
    const QUrl &page = m_context->options.startPage;
    return m_context->desktop->openPage(page.isEmpty() ? QUrl("about:blank") : page, std::move(cancel));
}

Task<QString> SandboxVm::stop()
{
    m_isStopping = true;
    m_diskCheck.stop();
    m_origin.checkpoint.snapshot.reset();
    QString report;
    if (m_vm && m_context->options.keepsDisk) {
        co_await m_vm->stopForGood(keptDiskTimeout);
        const Result<> kept = co_await keepDisk(true);
        report = kept ? "Its disk is kept." : "Its disk could not be kept. " + kept.error().message;
    }
    if (const auto vm = std::exchange(m_vm, nullptr))
        co_await vm->destroy();
    co_return report;
}

Task<Result<>> SandboxVm::replaceWith(std::shared_ptr<Vm> vm, QSet<quint16> forwardedPorts, CancelToken cancel)
{
    const auto old = std::exchange(m_vm, vm);
    old->cutLink();
    std::exchange(m_context->vmGone, {}).cancel();
    vm->moveInto(m_context->desktop);
    m_context->desktop->input().setUsLayout(hasUsLayout(*vm));
    Result<> result = co_await m_context->network->serve(vm->link(), std::move(forwardedPorts), cancel);
    m_context->recorder->restartGuestReports();
    if (result && m_context->options.keepsDisk)
        result = co_await keepDisk(false);
    co_await old->destroy();
    co_return result;
}

Task<Result<>> SandboxVm::setKept(bool kept)
{
    m_context->options.keepsDisk = kept;
    if (kept)
        co_return co_await keepDisk(false);
    const Result<> removed = co_await KeptDisks(m_engine->home()).remove(m_context->id);
    co_return removed || removed.error().kind == ErrorKind::NotFound ? Result<>() : removed;
}

Task<Result<>> SandboxVm::keepDisk(bool isFinal)
{
    return KeptDisks(m_engine->home())
        .keep(m_context->id, m_vm->shape().image, m_vm->machine().files().overlay(), isFinal);
}

void SandboxVm::sampleUsage()
{
    if (!m_vm || !m_context->network || m_isStopping)
        return;
    const QStringList wasUnusual = m_usage.unusual();
    const qint64 process = m_vm->machine().process();
    const Traffic traffic = m_context->network->traffic();
    m_usage.add(
        {uptime(), processorTimeOf(process), privateMemoryOf(process), diskGrowth(), traffic.sent, traffic.received});
    for (const QString &figure : m_usage.unusual()) {
        if (!wasUnusual.contains(figure)) {
            detach(m_context->log->append({.kind = EventKind::UsageUnusual,
                                           .facts = {{"figure", figure}, {"usage", m_usage.toJson()}},
                                           .texts = {{"summary", "Far above the usual: " + figure}}}));
        }
    }
    const bool mayFillHost = freeSpaceAt(m_vm->machine().files().folder) < hostSpaceToWatch + diskGrowth();
    if (!m_context->policy().limits().disk && !mayFillHost)
        m_diskCheck.stop();
    else if (!m_diskCheck.isActive())
        m_diskCheck.start();
    if (const Milliseconds offset = hostClockOffset(); std::chrono::abs(offset - m_clockOffset) > 500ms) {
        m_clockOffset = offset;
        detach(m_context->desktop->helper().setClock(30s));
    }
    Q_EMIT sampled();
}

void SandboxVm::checkDiskLimit()
{
    const auto problem = diskProblem();
    if (!problem)
        return;
    m_diskCheck.stop();
    detach(m_vm->stopForGood(m_context->options.keepsDisk ? keptDiskTimeout : 0ms));
    Q_EMIT lost("disk_limit", *problem);
}

std::optional<QString> SandboxVm::diskProblem()
{
    const qint64 growth = diskGrowth();
    if (const auto limit = m_context->policy().limits().disk; limit && growth > *limit)
        return formatted("Its disk grew by more than the limit of %1.", describeSize(*limit));
    const qint64 free = freeSpaceAt(m_vm->machine().files().folder);
    if (growth > std::max(free, hostSpaceKeptFree))
        return formatted("Its disk grew by %1, which is more than the host has left.", describeSize(growth));
    if (free >= hostSpaceKeptFree) {
        m_growthWhenHostRanShort.reset();
        return std::nullopt;
    }
    m_growthWhenHostRanShort = std::min(growth, m_growthWhenHostRanShort.value_or(growth));
    if (growth - *m_growthWhenHostRanShort <= growthOnShortHost)
        return std::nullopt;
    return formatted("Its disk went on growing while the host had less than %1 free.", describeSize(hostSpaceKeptFree));
}

qint64 SandboxVm::diskGrowth() const
{
    return m_vm->machine().sizeOnDisk();
}

QStringList SandboxVm::warnings() const
{
    QStringList warnings = m_context->policy().warnings();
    const Image *image = m_vm ? m_vm->shape().image.get() : nullptr;
    if (image && !image->holdsCredentials && EngineSettings::isStale(m_engine->home(), image->packagesAt))
        warnings +=
            formatted("The packages of the template %1 are from %2. `glovebox template build %1 --force` renews them.",
                      image->name, image->packagesAt.date().toString(Qt::ISODate));
    return warnings + m_launcher->notices();
}

void SandboxVm::describe(QJsonObject &json) const
{
    const Limits &limits = m_context->policy().limits();
    json["keep"] = m_context->options.keepsDisk;
    if (limits.disk)
        json["disk_limit"] = *limits.disk;
    if (limits.traffic)
        json["traffic_limit"] = *limits.traffic;
    if (!m_origin.parent.isEmpty())
        json["parent"] = m_origin.parent;
    if (m_context->network && !m_context->network->failureMessage().isEmpty())
        json["network_failure"] = m_context->network->failureMessage();
    if (!m_vm)
        return;
    json["memory"] = m_vm->shape().memory;
    json["cpus"] = m_vm->shape().cpus;
    json["started_from"] = m_source;
    json["credentials"] = m_vm->shape().image->holdsCredentials;
    json["vm_pid"] = m_vm->machine().process();
    json["usage"] = m_usage.toJson();
}

} // namespace glovebox
