#include "launch/EngineClient.h"

#include "rpc/OperatorProtocol.h"
#include "rpc/UnixSocket.h"

#include <sys/socket.h>

namespace glovebox {

namespace {

Descriptor awaitDescriptor(const Descriptor &socket)
{
    auto datagram = receiveDatagram(socket.number());
    return datagram ? std::move(datagram->attached) : Descriptor();
}

} // namespace

EngineClient::EngineClient(Home home, Descriptor descriptors)
    : m_home(std::move(home)),
      m_descriptors(std::move(descriptors)),
      m_arrival(m_descriptors.number(), QSocketNotifier::Read),
      m_services(adoptSocket(awaitDescriptor(m_descriptors).release()), largestOperatorMessage),
      m_keys(awaitDescriptor(m_descriptors))
{
    connect(&m_arrival, &QSocketNotifier::activated, this, &EngineClient::receiveDescriptors);
    connect(&m_services, &RpcClient::closed, this, &EngineClient::engineEnded);
}

void EngineClient::receiveDescriptors()
{
    for (std::optional<Datagram> datagram; (datagram = receiveDatagram(m_descriptors.number(), MSG_DONTWAIT));) {
        if (datagram->bytes.isEmpty()) {
            Q_EMIT engineEnded();
            return;
        }
        if (datagram->bytes == "link")
            Q_EMIT linkOpened(datagram->attached.release());
        else
            m_received[datagram->bytes] = std::move(datagram->attached);
    }
}

Descriptor EngineClient::takeDescriptor(const QByteArray &name)
{
    receiveDescriptors();
    auto entry = m_received.extract(name);
    return entry ? std::move(entry.mapped()) : Descriptor();
}

Task<Result<QJsonObject>> EngineClient::call(QString method, QJsonObject params, ProgressHandler onProgress,
                                             CancelToken cancel)
{
    const auto onUpdate = [&onProgress](const Message &update) {
        if (onProgress)
            onProgress({update.json["step"].toString(), update.json["fraction"].toDouble()});
    };
    GB_CO_LET(const Message answer, co_await m_services.call(method, params, {.cancel = cancel, .onUpdate = onUpdate}));
    co_return answer.json;
}

Task<Result<Lease>> EngineClient::borrow(QString method, QJsonObject params, CancelToken cancel)
{
    GB_CO_LET(const QJsonObject lease, co_await call(method, params, {}, cancel));
    co_return adopt(lease);
}

Lease EngineClient::adopt(const QJsonObject &lease)
{
    return {new QJsonObject(lease), [this](const QJsonObject *ended) {
                detach(giveBack(*ended));
                delete ended;
            }};
}

Task<> EngineClient::giveBack(QJsonObject lease)
{
    ++m_returning;
    std::ignore = co_await call("lease.end", lease);
    --m_returning;
    m_returned.notify();
}

Task<> EngineClient::waitForReturns()
{
    co_await m_returned.waitUntil([this] { return m_returning == 0; });
}

Task<Result<MachineFiles>> EngineClient::prepareMachine(QString name)
{
    GB_CO_LET(const QJsonObject prepared, co_await call("machine.prepare", {{"name", name}}));
    co_return MachineFiles{prepared["folder"].toString()};
}

Task<Result<std::shared_ptr<Machine>>> EngineClient::startMachine(MachineSpec spec, MachineFiles files, bool kvm)
{
    GB_CO_LET(const QJsonObject started, co_await call("machine.start", {{"spec", spec.toJson()}, {"kvm", kvm}}));
    co_return std::make_shared<Machine>(std::bind_front(&EngineClient::command, this, spec.name), files,
                                        started["log"].toString(), started["process"].toInteger());
}

Task<Result<QJsonObject>> EngineClient::command(QString machine, QString name, QJsonObject arguments)
{
    GB_CO_LET(QJsonObject result,
              co_await call("machine.command", {{"name", machine}, {"command", name}, {"arguments", arguments}}));
    if (name == "display")
        result["descriptor"] = takeDescriptor("display").release();
    co_return result;
}

} // namespace glovebox
