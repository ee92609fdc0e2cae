#pragma once

#include "base/Home.h"
#include "image/Image.h"
#include "launch/KeyClient.h"
#include "rpc/RpcClient.h"
#include "vm/Machine.h"

#include <QSocketNotifier>

namespace glovebox {

/// Something that the engine has lent. It goes back with the last copy, or when this process ends.
using Lease = std::shared_ptr<const QJsonObject>;

/// All that a sandbox's process gets from the engine. core/engine/SandboxLoans.h is the other side.
class EngineClient : public QObject {
    Q_OBJECT

public:
    /// `descriptors` is the socket on which the engine passes this process all its others.
    EngineClient(Home home, Descriptor descriptors);

    const Home &home() const { return m_home; }
    KeyClient &keys() { return m_keys; }
    /// One that the engine has sent under this name.
    Descriptor takeDescriptor(const QByteArray &name);

    Task<Result<QJsonObject>> call(QString method, QJsonObject params = {}, ProgressHandler onProgress = {},
                                   CancelToken cancel = {});
    /// For a method whose result has "lease".
    Task<Result<Lease>> borrow(QString method, QJsonObject params = {}, CancelToken cancel = {});
    /// Takes on a lease that the engine has passed on from another process.
    Lease adopt(const QJsonObject &lease);
    /// Waits until the engine has cleared away what was given back.
    Task<> waitForReturns();

    /// As the engine last told it.
    Acceleration &acceleration() { return m_acceleration; }
    /// Makes a VM's folder, for sockets that must listen before it starts.
    Task<Result<MachineFiles>> prepareMachine(QString name);
    /// On failure nothing is left behind.
    Task<Result<std::shared_ptr<Machine>>> startMachine(MachineSpec spec, MachineFiles files, bool kvm);

Q_SIGNALS:
    /// The engine wants to make calls on this socket, which the receiver takes over.
    void linkOpened(int socket);
    void engineEnded();

private:
    void receiveDescriptors();
    Task<> giveBack(QJsonObject lease);
    Task<Result<QJsonObject>> command(QString machine, QString name, QJsonObject arguments);

    Home m_home;
    Descriptor m_descriptors;
    QSocketNotifier m_arrival;
    RpcClient m_services;
    KeyClient m_keys;
    std::map<QByteArray, Descriptor> m_received;
    Acceleration m_acceleration;
    int m_returning = 0;
    Notifier m_returned;
};

} // namespace glovebox
