#include "engine/SandboxManager.h"

#include "approval/ApprovalQueue.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "base/Process.h"
#include "engine/SetupProxy.h"
#include "record/SessionStore.h"
#include "vm/EngineSettings.h"
#include "vm/HostFigures.h"

#include <QFile>

#include <fcntl.h>
#include <sys/mman.h>

namespace glovebox {

namespace {

bool listsId(const QJsonArray &list, const QString &id)
{
    return std::any_of(list.begin(), list.end(), [&id](const QJsonValue &item) { return item["id"] == id; });
}

QJsonArray arrayOf(const auto &objects)
{
    QJsonArray array;
    for (const auto &object : objects)
        array += object;
    return array;
}

} // namespace

EngineResources::EngineResources(const Home &engineHome)
    : home(engineHome),
      hypervisor(home.machines()),
      images(home),
      memory(availableMemory),
      keys(std::make_shared<KeyService>(home)),
      sandboxProgram(::open(QFile::encodeName(installedProgram("glovebox-sandbox")).constData(), O_PATH | O_CLOEXEC))
{
    images.setSetupNetwork(std::bind_front(openSetupProxy, home));
}

SandboxManager::SandboxManager(const Home &home)
    : m_resources(home), m_indexer(home), m_spares(std::bind_front(&SandboxManager::makeSpare, this))
{
    m_resources.memory.onShortage = [this] { detach(m_spares.drop({})); };
    // What an earlier engine left behind.
    SessionStore(home).mergeLeftovers();
    if (QFile::exists(home.sessions()))
        m_indexer.startSoon(2s);
    // A file with values in plain text is encrypted at once, and not only when a sandbox starts.
    if (const auto store = secrets())
        detach((*store)->givenOnly({})->unlockGiven());
}

Task<Result<SandboxManager::Handle>> SandboxManager::reserve(QJsonObject params, Admission admission)
{
    params.remove("opened");
    // A large policy takes a while.
    GB_CO_LET(const SandboxOptions options,
              co_await runBlocking([&params] { return SandboxOptions::fromJson(params); }));
    GB_CO_TRY(co_await runBlocking([&] { return admission.check(options); }));
    GB_CO_TRY(m_resources.images.checkName(options.templateName));
    GB_CO_LET(const auto store, secrets());
    GB_CO_TRY(store->checkNames(options.secrets));

    const bool isOnDemand = params["start"] == "on_demand";
    const auto settings = EngineSettings::load(m_resources.home);
    const VmKind kind = options.vmKind();
    const bool mayUseSpare = !isOnDemand && settings && settings->spares > 0 && settings->startsFromMemory &&
                             m_resources.memory.hasRoomFor(kind.memory);
    Handle sandbox = mayUseSpare ? m_spares.take(kind) : nullptr;
    if (!sandbox) {
        GB_CO_LET(sandbox, spawn());
    }
    const auto counters = std::make_shared<Descriptor>(memfd_create("counters", MFD_CLOEXEC));
    GB_CO_TRY(
        co_await open(sandbox, {randomId(), {}, kind, options.secrets, counters, isOnDemand}, {{"options", params}}));
    co_return sandbox;
}

Result<SandboxManager::Handle> SandboxManager::spawn()
{
    if (m_shuttingDown)
        return failure("The engine is stopping.");
    return SandboxHandle::spawn(&m_resources, std::bind_front(&SandboxManager::serve, this));
}

Task<Result<>> SandboxManager::open(Handle sandbox, SandboxHandle::Identity identity, QJsonObject order)
{
    identity.token = "gbx_" + randomBytes(24).toHex();
    sandbox->identity = std::move(identity);
    order["id"] = sandbox->id();
    m_sandboxes.push_back(sandbox);
    follow(sandbox);
    detach(sandbox->order("sandbox.configure", settingsOf(*sandbox)));
    Result<> opened = sandbox->sendDescriptor("counters", sandbox->identity.counters->number());
    if (opened)
        opened = (co_await sandbox->order("sandbox.open", order)).map([](const Message &) {});
    if (opened)
        co_return {};
    co_await sandbox->kill({});
    co_return within("Cannot start the sandbox's process", opened.error());
}

void SandboxManager::follow(const Handle &sandbox)
{
    SandboxHandle *handle = sandbox.get();
    connect(handle, &SandboxHandle::grantsChanged, this, &SandboxManager::grantsChanged);
    connect(handle, &SandboxHandle::approvalsChanged, this, [this](const QJsonArray &newlyClosed) {
        for (const QJsonValue closed : newlyClosed)
            rememberEnding(m_closedApprovals, closed.toObject());
        Q_EMIT approvalsChanged();
    });
    connect(handle, &SandboxHandle::changed, this, [this, handle, hasRun = false]() mutable {
        const QJsonValue source = handle->description()["started_from"];
        if (handle->description()["state"] == "running" && !std::exchange(hasRun, true) && !m_shuttingDown &&
            !handle->identity.isOnDemand && (source == "spare" || source == "memory"))
            m_spares.restock(handle->identity.kind,
                             EngineSettings::load(m_resources.home).value_or(EngineSettings()).spares);
        if (QJsonObject ending = handle->ending().value_or(QJsonObject()); handle->ending()) {
            ending["id"] = handle->id();
            ending["outcomes"] = handle->description()["outcomes"];
            if (handle->hasStarted()) {
                rememberEnding(m_ended, ending);
                m_indexer.startSoon(2s);
            }
            std::erase_if(m_sandboxes, [handle](const Handle &one) { return one.get() == handle; });
        }
        Q_EMIT changed();
    });
}

Task<Result<QJsonObject>> SandboxManager::serve(Handle sandbox, RpcCall call)
{
    if (call.method == "sandbox.fork")
        co_return co_await fork(sandbox, call);
    if (call.method == "secrets.unlock")
        co_return co_await unlockSecrets(sandbox);
    if (call.method != "screens.read")
        co_return co_await sandbox->loans().answer(call);
    m_indexer.startSoon(0s);
    co_return {};
}

Task<Result<QJsonObject>> SandboxManager::fork(Handle parent, RpcCall call)
{
    SandboxHandle::Identity identity = parent->identity;
    identity.id = call.text("id");
    if (!isPlainName(identity.id) || find(identity.id))
        co_return badInput("%1 cannot name a fork.", inQuotes(identity.id));
    GB_CO_LET(const Handle sandbox, spawn());
    GB_CO_LET(const QJsonObject folder, sandbox->loans().inherit(parent->loans(), call.params["folder"].toObject()));
    GB_CO_TRY(co_await open(sandbox, identity,
                            {{"options", call.params["options"]}, {"parent", parent->id()}, {"folder", folder}}));
    GB_CO_TRY(co_await sandbox->order("sandbox.start", {{"start", "background"}}));
    co_return {};
}

Task<Result<QJsonObject>> SandboxManager::unlockSecrets(Handle sandbox)
{
    GB_CO_LET(const auto store, secrets());
    GB_CO_TRY(co_await store->givenOnly(sandbox->identity.secrets)->unlockGiven());
    if (!store->all().isEmpty())
        GB_CO_TRY(co_await sandbox->order("sandbox.configure", settingsOf(*sandbox)));
    co_return {};
}

Task<SandboxManager::Handle> SandboxManager::makeSpare(VmKind kind, CancelToken cancel)
{
    const Handle spare = m_resources.memory.hasRoomFor(kind.memory) ? spawn().value_or(nullptr) : nullptr;
    if (!spare)
        co_return nullptr;
    spare->identity.kind = kind;
    if (co_await spare->order("spare.prepare", kind.toJson(), {.cancel = cancel}))
        co_return spare;
    co_await spare->kill({});
    co_return nullptr;
}

Result<SandboxManager::Handle> SandboxManager::find(const QString &id) const
{
    if (const auto found = std::ranges::find(m_sandboxes, id, &SandboxHandle::id); found != m_sandboxes.end())
        return *found;
    for (const QJsonObject &ending : m_ended) {
        if (ending["id"] == id)
            return failure(ErrorKind::NotFound, "Sandbox %1 has ended. %2", id, ending["message"].toString());
    }
    return failure(ErrorKind::NotFound, "There is no sandbox %1. `glovebox list` shows them.", inQuotes(id));
}

SandboxManager::Handle SandboxManager::findByToken(const QByteArray &untrusted) const
{
    // Comparing hashes keeps the time taken from telling how much of a guess was right.
    const QByteArray hash = sha256(untrusted);
    const auto found =
        std::ranges::find_if(m_sandboxes, [&](const Handle &one) { return sha256(one->identity.token) == hash; });
    return found == m_sandboxes.end() ? nullptr : *found;
}

Result<SandboxManager::Handle> SandboxManager::findByApproval(const QString &id) const
{
    const auto found =
        std::ranges::find_if(m_sandboxes, [&](const Handle &one) { return listsId(one->approvals(), id); });
    if (found == m_sandboxes.end())
        return notPending(id, m_closedApprovals);
    return *found;
}

Result<SandboxManager::Handle> SandboxManager::findByGrant(const QString &id) const
{
    const auto found = std::ranges::find_if(m_sandboxes, [&](const Handle &one) { return listsId(one->grants(), id); });
    if (found == m_sandboxes.end())
        return failure(ErrorKind::NotFound, "There is no grant %1. `glovebox grants` lists them.", inQuotes(id));
    return *found;
}

QJsonObject SandboxManager::sandboxList() const
{
    QJsonArray sandboxes;
    for (const Handle &sandbox : m_sandboxes) {
        if (sandbox->hasStarted())
            sandboxes += sandbox->description();
    }
    return {{"sandboxes", sandboxes}, {"ended", arrayOf(m_ended)}, {"halted", m_isHalted}};
}

QJsonObject SandboxManager::approvalList() const
{
    // A listing that outgrew a message would hide all from every client. What a sandbox has beyond its share of that
    // shows once its earlier ones have gone.
    const qint64 asking =
        std::ranges::count_if(m_sandboxes, [](const Handle &one) { return !one->approvals().isEmpty(); });
    std::multimap<QString, QJsonValue> byAge;
    for (const Handle &sandbox : m_isHalted ? std::vector<Handle>() : m_sandboxes) {
        qint64 room = 32 * MiB / std::max<qint64>(asking, 1);
        for (const QJsonValue approval : sandbox->approvals()) {
            if (const qint64 size = toJson(approval).size(); size <= room) {
                room -= size;
                byAge.emplace(approval["created"].toString(), approval);
            }
        }
    }
    QJsonArray approvals;
    for (const auto &[created, approval] : byAge)
        approvals += approval;
    return {{"approvals", approvals}, {"closed", arrayOf(m_closedApprovals)}};
}

QJsonObject SandboxManager::grantList() const
{
    QJsonArray grants;
    for (const Handle &sandbox : m_sandboxes) {
        for (const QJsonValue grant : sandbox->grants()) {
            if (grant["expires_in_ms"] != 0)
                grants += grant;
        }
    }
    return {{"grants", grants}};
}

Task<> SandboxManager::shutDown()
{
    m_shuttingDown = true;
    std::vector<Task<>> endings;
    endings.push_back(m_spares.drop({}));
    for (const Handle &sandbox : std::vector(m_sandboxes))
        endings.push_back(sandbox->end("engine_stopped", "The engine was stopped."));
    for (Task<> &ending : endings)
        co_await ending;
}

Task<> SandboxManager::setHalted(bool halted, Principal by)
{
    m_isHalted = halted;
    m_haltedBy = std::move(by);
    Q_EMIT changed();
    Q_EMIT approvalsChanged();
    return configureAll();
}

void SandboxManager::reservePort(quint16 port)
{
    m_agentPort = port;
    detach(configureAll());
}

Task<> SandboxManager::reservePage(QJsonObject page)
{
    m_page = std::move(page);
    return configureAll();
}

Result<std::shared_ptr<SecretStore>> SandboxManager::secrets()
{
    if (!m_secrets) {
        GB_LET(m_secrets, SecretStore::open(m_resources.home.data + "/keys/secrets.json", Keyring::ofThisUser()));
    }
    return m_secrets;
}

Task<> SandboxManager::configureAll()
{
    std::vector<Task<Result<Message>>> answers;
    answers.reserve(m_sandboxes.size());
    for (const Handle &sandbox : m_sandboxes)
        answers.push_back(sandbox->order("sandbox.configure", settingsOf(*sandbox), {.timeout = 20ms}));
    for (auto &answer : answers)
        std::ignore = co_await answer;
}

QJsonObject SandboxManager::settingsOf(const SandboxHandle &sandbox) const
{
    QJsonArray packed;
    for (const Secret &secret : m_secrets->givenOnly(sandbox.identity.secrets)->all())
        packed += secret.pack();
    return {{"secrets", packed},    {"port", m_agentPort},           {"page", m_page},
            {"halted", m_isHalted}, {"account", m_haltedBy.account}, {"client", m_haltedBy.client}};
}

} // namespace glovebox
