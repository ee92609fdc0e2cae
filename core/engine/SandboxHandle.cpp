#include "engine/SandboxHandle.h"

#include "base/Clock.h"
#include "record/SessionStore.h"
#include "rpc/OperatorProtocol.h"
#include "rpc/UnixSocket.h"

#include <QProcess>
#include <QTimer>

#include <sys/socket.h>
#include <unistd.h>

namespace glovebox {

QJsonArray SandboxHandle::ExpiringList::now() const
{
    QJsonArray current;
    for (const QJsonValue item : items) {
        QJsonObject object = item.toObject();
        object["expires_in_ms"] = std::max<qint64>(item["expires_in_ms"].toInteger() - (uptime() - time).count(), 0);
        current += object;
    }
    return current;
}

SandboxHandle::SandboxHandle(EngineResources *resources, Services services, Descriptor descriptors)
    : m_resources(resources),
      m_services(std::move(services)),
      m_descriptors(std::move(descriptors)),
      m_loans(resources, std::bind_front(&SandboxHandle::sendDescriptor, this)),
      m_process(new QProcess)
{
}

SandboxHandle::~SandboxHandle()
{
    // Deleting a QProcess waits for the process.
    m_process->disconnect(this);
    connect(m_process, &QProcess::finished, m_process, &QObject::deleteLater);
    if (m_process->state() == QProcess::NotRunning)
        m_process->deleteLater();
    m_process->kill();
}

Result<std::shared_ptr<SandboxHandle>> SandboxHandle::spawn(EngineResources *resources, Services services)
{
    GB_LET(auto descriptors, socketPair(SOCK_SEQPACKET));
    GB_LET(auto keys, socketPair(SOCK_STREAM));
    // Deleted later, since its last owner may let go of it inside one of its own signals.
    std::shared_ptr<SandboxHandle> handle(
        new SandboxHandle(resources, std::move(services), std::move(descriptors.first)),
        [](SandboxHandle *ended) { ended->deleteLater(); });
    SandboxHandle *self = handle.get();
    GB_LET(auto forServices, self->sendSocket("services"));
    GB_TRY(self->sendDescriptor("keys", keys.second.number()));
    GB_LET(auto forControl, self->sendSocket("link"));

    QProcess *process = self->m_process;
    const Home &home = resources->home;
    process->setProcessChannelMode(QProcess::ForwardedChannels);
    process->setChildProcessModifier([socket = descriptors.second.number()] { dup2(socket, STDIN_FILENO); });
    process->start(formatted("/proc/self/fd/%1", resources->sandboxProgram.number()),
                   {"glovebox-sandbox", home.config, home.data, home.cache, home.runtime});
    connect(process, &QProcess::stateChanged, self, [self, process](QProcess::ProcessState state) {
        if (state != QProcess::NotRunning)
            return;
        const QString why = process->error() == QProcess::FailedToStart
                                ? "Its process, glovebox-sandbox, cannot be started."
                                : "Its process crashed or was killed.";
        if (!self->weak_from_this().expired())
            detach(self->finish(
                {{"reason", "crashed"}, {"message", self->m_whyKilled.isEmpty() ? why : self->m_whyKilled}}, true));
    });

    resources->keys->serve(std::move(keys.first));
    self->m_server = std::make_unique<RpcServer>(std::move(forServices), largestRelayedMessage,
                                                 std::bind_front(&SandboxHandle::serve, self));
    self->m_control = std::make_unique<RpcClient>(std::move(forControl), largestRelayedMessage);
    connect(self->m_control.get(), &RpcClient::closed, process, &QProcess::kill);
    detach(self->m_control->call("state.watch", {},
                                 {.onUpdate = [self](const Message &state) { self->takeState(state.json); }}));
    auto *watchdog = new QTimer(self);
    watchdog->callOnTimeout([self] { detach(self->checkItAnswers()); });
    watchdog->start(20s);
    return handle;
}

Failure SandboxHandle::endedError() const
{
    return failure(ErrorKind::NotFound, "Sandbox %1 has ended. %2", id(),
                   m_ending.value_or(QJsonObject()).value("message").toString());
}

Task<Result<Message>> SandboxHandle::order(QString method, QJsonObject params, RpcOptions options)
{
    return m_control->call(std::move(method), std::move(params), std::move(options));
}

Result<> SandboxHandle::sendDescriptor(const QByteArray &name, int descriptor) const
{
    if (!sendDatagram(m_descriptors.number(), name, descriptor, MSG_DONTWAIT))
        return systemFailure("Cannot reach the sandbox's process");
    return {};
}

Result<std::unique_ptr<QLocalSocket>> SandboxHandle::sendSocket(const QByteArray &name) const
{
    GB_LET(auto ends, socketPair(SOCK_STREAM));
    GB_TRY(sendDescriptor(name, ends.second.number()));
    return adoptSocket(ends.first.release());
}

Result<std::shared_ptr<RpcClient>> SandboxHandle::openLink()
{
    GB_LET(auto socket, sendSocket("link"));
    return std::shared_ptr<RpcClient>(new RpcClient(std::move(socket), largestRelayedMessage),
                                      [self = shared_from_this()](RpcClient *ended) { ended->deleteLater(); });
}

Task<Result<Message>> SandboxHandle::call(std::shared_ptr<RpcClient> link, QString method, QJsonObject params,
                                          RpcOptions options)
{
    const auto self = shared_from_this();
    options.onUpdate = [this, onUpdate = options.onUpdate](const Message &update) {
        m_control->channel().catchUp();
        if (onUpdate)
            onUpdate(update);
    };
    Result<Message> result = co_await link->call(method, params, options);
    m_control->channel().catchUp();
    const bool isCut = !result && !link->isOpen();
    if (m_isFinishing || isCut)
        co_await m_ended.waitUntil([this] { return m_ending.has_value(); }, m_isFinishing ? noTimeout : 10s);
    co_return isCut &&m_ending ? failure(endedError().value().message) : result;
}

Task<> SandboxHandle::end(QString reason, QString message)
{
    const auto self = shared_from_this();
    if (const auto ended = co_await order("sandbox.end", {{"reason", reason}, {"message", message}}); !ended)
        m_process->kill();
    co_await m_ended.waitUntil([this] { return m_ending.has_value(); });
}

Task<> SandboxHandle::kill(QString why)
{
    const auto self = shared_from_this();
    m_whyKilled = why;
    m_process->kill();
    co_await m_ended.waitUntil([this] { return m_ending.has_value(); });
}

Task<> SandboxHandle::checkItAnswers()
{
    constexpr Milliseconds timeout = 60s;
    const auto self = weak_from_this().lock();
    if (!self)
        co_return;
    if (const auto answer = co_await order("ping", {}, {.timeout = timeout});
        !answer && answer.error().kind == ErrorKind::TimedOut)
        co_await kill(formatted("Its process did not answer for %1.", describeDuration(timeout)));
}

Task<Result<Message>> SandboxHandle::serve(RpcCall call)
{
    const auto self = weak_from_this().lock();
    if (!self)
        co_return failure("The sandbox has ended.");
    GB_CO_LET(const QJsonObject result, co_await m_services(self, call));
    co_return Message{result};
}

void SandboxHandle::takeState(const QJsonObject &untrusted)
{
    if (m_isFinishing)
        return;
    const auto own = [this](const QJsonValue &list) {
        QJsonArray items;
        for (const QJsonValue item : list.toArray()) {
            if (item["sandbox"] == id())
                items += item;
        }
        return items;
    };
    if (untrusted.contains("approvals")) {
        m_approvals = {own(untrusted["approvals"]), uptime()};
        const QJsonArray before = std::exchange(m_closed, own(untrusted["closed"]));
        QJsonArray newlyClosed;
        std::copy_if(m_closed.cbegin(), m_closed.cend(), std::back_inserter(newlyClosed),
                     [&before](const QJsonValue &one) { return !before.contains(one); });
        Q_EMIT approvalsChanged(newlyClosed);
    }
    if (untrusted.contains("grants")) {
        m_grants = {own(untrusted["grants"]), uptime()};
        Q_EMIT grantsChanged();
    }
    if (untrusted.contains("ending")) {
        detach(finish(untrusted["ending"].toObject(), false));
        return;
    }
    m_description = untrusted["sandbox"].toObject();
    m_description["id"] = id();
    Q_EMIT changed();
}

Task<> SandboxHandle::finish(QJsonObject ending, bool hasCrashed)
{
    if (std::exchange(m_isFinishing, true))
        co_return;
    const auto self = shared_from_this();
    m_approvals = m_grants = {};
    Q_EMIT approvalsChanged({});
    Q_EMIT grantsChanged();
    co_await m_loans.takeBack();
    if (hasCrashed && !id().isEmpty())
        co_await runBlocking([this] { SessionStore(m_resources->home).mergeLeftovers(3s, id()); });
    m_ending = ending;
    m_ended.notify();
    Q_EMIT changed();
}

} // namespace glovebox
