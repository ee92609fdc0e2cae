#include "guest/GuestHelper.h"

#include "base/Clock.h"
#include "base/Ids.h"
#include "base/Units.h"

#include <QDateTime>
#include <QLocalSocket>

namespace glovebox {

namespace {

constexpr Milliseconds maxThawTime = 60s;

QJsonObject withTime(QJsonObject params)
{
    params["timeMs"] = QDateTime::currentMSecsSinceEpoch();
    return params;
}

} // namespace

GuestHelper::GuestHelper(std::unique_ptr<QLocalSocket> socket)
    : m_client(std::make_unique<RpcClient>(std::move(socket), MiB))
{
    m_client->expectOnlyAnswers();
    m_channel->client = m_client.get();
    QObject::connect(m_client.get(), &RpcClient::closed, m_client.get(), [channel = m_channel] {
        channel->frozen = false;
        channel->thawed.notify();
    });
}

Task<Result<>> GuestHelper::waitUntilReady(Milliseconds timeout, CancelToken cancel)
{
    constexpr int helperProtocol = 1;
    GB_CO_LET(const Message answer, co_await call("ready", {}, {.timeout = timeout, .cancel = cancel}));
    if (answer.json["protocol"] != helperProtocol)
        co_return failure("The image's helper does not fit this engine. Build the template again.");
    co_return {};
}

void GuestHelper::makeOptional()
{
    m_channel->optional = true;
    detach(watchForArrival(m_channel, true));
}

Task<bool> GuestHelper::awaitArrival(Milliseconds timeout, CancelToken cancel)
{
    const auto channel = m_channel;
    co_return co_await channel->arrived.waitUntil([channel] { return !channel->absent; }, timeout, cancel);
}

// The request waits in the socket until a helper opens the port. It is a thaw, since one that was saved is frozen.
Task<> GuestHelper::watchForArrival(std::shared_ptr<Channel> channel, bool isNewHost)
{
    channel->absent = true;
    std::ignore = co_await channel->client->call("thaw", withTime({{"restored", isNewHost}}));
    channel->absent = !channel->client || !channel->client->isOpen();
    channel->silent = channel->absent;
    channel->arrived.notify();
}

Task<Result<Message>> GuestHelper::call(QString method, QJsonObject params, RpcOptions options)
{
    const auto channel = m_channel;
    if (!co_await channel->thawed.waitUntil([channel] { return !channel->frozen; }, noTimeout, options.cancel))
        co_return failure(ErrorKind::Cancelled, "Cancelled.");
    // An optional helper that was there a moment ago may only be slow.
    if (channel->absent && channel->silent && channel->client && channel->client->isOpen())
        std::ignore = co_await channel->arrived.waitUntil([channel] { return !channel->absent; }, 3s, options.cancel);
    co_return co_await send(channel, std::move(method), std::move(params), std::move(options));
}

Task<Result<>> GuestHelper::freeze(bool disk, Milliseconds timeout)
{
    m_channel->frozen = m_client->isOpen();
    const auto channel = m_channel;
    const auto frozen = co_await send(channel, "freeze", {{"disk", disk}}, {.timeout = timeout});
    co_return frozen || channel->absent ? Result<>() : Failure(frozen.error());
}

Task<Result<>> GuestHelper::thaw()
{
    m_channel->frozen = false;
    m_channel->thawed.notify();
    GB_CO_TRY(co_await send(m_channel, "thaw", withTime({{"disk", true}}), {.timeout = isSilent() ? 1s : maxThawTime}));
    co_return {};
}

Task<Result<>> GuestHelper::renew(Renewal renewal, CancelToken cancel)
{
    constexpr qsizetype seedBytes = 64;
    const QJsonObject params{{"restored", true}, {"identity", renewal.identity}, {"connections", renewal.connections}};
    const Milliseconds start = uptime();
    GB_CO_TRY(co_await call("thaw", withTime(params),
                            {.blob = randomBytes(seedBytes), .timeout = maxThawTime, .cancel = cancel}));
    // The guest's clock is behind by as long as it took to reach the request.
    if (uptime() - start > 1s)
        std::ignore = co_await call("clock", withTime({}), {.timeout = maxThawTime, .cancel = cancel});
    co_return {};
}

Task<Result<>> GuestHelper::setClock(Milliseconds timeout)
{
    GB_CO_TRY(co_await call("clock", withTime({}), {.timeout = timeout}));
    co_return {};
}

void GuestHelper::takeOver(GuestHelper &other)
{
    m_client = std::move(other.m_client);
    std::swap(m_channel, other.m_channel);
}

Task<Result<Message>> GuestHelper::send(std::shared_ptr<Channel> channel, QString method, QJsonObject params,
                                        RpcOptions options)
{
    const QPointer client = channel->client;
    if (!client)
        co_return failure("The guest's helper does not answer: its VM is gone.");
    if (channel->absent) {
        co_return failure(
            "This needs Glovebox's helper, and none answers in this imported disk. The screen, the "
            "keyboard and the pointer work without it. `glovebox template kit FOLDER` writes what adds it.");
    }
    auto answer = co_await client->call(method, params, options);
    if (options.cancel.isCancelled() && !answer)
        co_return failure(ErrorKind::Cancelled, "Cancelled.");
    const bool isGone = !client || !client->isOpen();
    channel->silent = !answer && (isGone || answer.error().kind == ErrorKind::TimedOut);
    if (answer)
        co_return answer;
    // As while the guest reboots.
    if (channel->optional && channel->silent && !isGone && !channel->absent)
        detach(watchForArrival(channel, false));
    if (channel->silent)
        co_return within("The guest's helper does not answer", Error{ErrorKind::Failed, answer.error().message});
    const bool isBadInput = answer.error().kind == ErrorKind::BadInput || answer.error().kind == ErrorKind::NotFound;
    co_return failure(isBadInput ? ErrorKind::BadInput : ErrorKind::Failed, answer.error().message);
}

} // namespace glovebox
