#pragma once

#include "engine/EngineResources.h"
#include "rpc/RpcServer.h"

namespace glovebox {

/// Lends the engine's resources to one sandbox's process, and keeps count, so that all of it comes back however the
/// process ends. core/launch/EngineClient.h is the other side.
class SandboxLoans {
public:
    using DescriptorSender = std::function<Result<>(const QByteArray &name, int descriptor)>;

    SandboxLoans(EngineResources *resources, DescriptorSender send) : m_resources(resources), m_send(std::move(send)) {}

    /// This object outlives the task.
    Task<Result<QJsonObject>> answer(RpcCall call);
    /// Makes the parent's image and one of its folders this one's too. Returns the folder's lease.
    Result<QJsonObject> inherit(const SandboxLoans &parent, const QJsonObject &folder);
    /// Ends its VMs and deletes its files. Later calls fail.
    Task<> takeBack();

private:
    Task<Result<QJsonObject>> lend(RpcCall call);
    Task<Result<QJsonObject>> lendMemory(RpcCall call);
    Task<Result<QJsonObject>> planStart(RpcCall call);
    Task<Result<QJsonObject>> startMachine(RpcCall call);
    Task<Result<QJsonObject>> commandMachine(RpcCall call);
    Result<std::shared_ptr<const QString>> findFolder(const QJsonObject &lease) const;
    QJsonObject addFolder(std::shared_ptr<const QString> folder);
    QJsonObject addLease(std::shared_ptr<void> lent);

    EngineResources *m_resources;
    DescriptorSender m_send;
    std::vector<std::shared_ptr<const Image>> m_images;
    std::shared_ptr<MemoryShare> m_share;
    /// By name.
    std::map<QString, std::shared_ptr<LibvirtMachine>> m_machines;
    QStringList m_machineFolders;
    // By their leases' numbers.
    std::map<qint64, std::shared_ptr<const QString>> m_folders;
    std::map<qint64, std::shared_ptr<void>> m_leases;
    qint64 m_lastLease = 0;
    int m_running = 0;
    Notifier m_answered;
    bool m_isClosed = false;
};

} // namespace glovebox
