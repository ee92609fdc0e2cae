#pragma once

#include "approval/Principal.h"
#include "engine/IndexerProcess.h"
#include "engine/Spares.h"
#include "engine/separation/Admission.h"
#include "keys/SecretStore.h"

namespace glovebox {

/// The engine's sandboxes: it starts their processes, tells them what concerns all, and lists what they report.
class SandboxManager : public QObject {
    Q_OBJECT

public:
    using Handle = std::shared_ptr<SandboxHandle>;

    explicit SandboxManager(const Home &home);

    /// From the parameters of sandbox.create. It has an id and a token, and has not started.
    Task<Result<Handle>> reserve(QJsonObject params, Admission admission);

    /// For a sandbox that has ended, the error says why.
    Result<Handle> find(const QString &id) const;
    /// Null if no sandbox has this token.
    Handle findByToken(const QByteArray &untrusted) const;
    Result<Handle> findByApproval(const QString &id) const;
    Result<Handle> findByGrant(const QString &id) const;
    qsizetype count() const { return std::ssize(m_sandboxes); }

    // The results of sandbox.list, approval.list and grant.list. Reserved sandboxes are left out.
    QJsonObject sandboxList() const;
    QJsonObject approvalList() const;
    QJsonObject grantList() const;

    /// Ends every sandbox, and refuses new ones.
    Task<> shutDown();
    /// Stops input and network in every sandbox, also in those made later, or lets them go on.
    Task<> setHalted(bool halted, Principal by);
    bool isHalted() const { return m_isHalted; }
    /// No map may lead to this port of this machine.
    void reservePort(quint16 port);
    /// No sandbox may reach the approvers' page, at this "host" and "port", or at this machine's "own_port".
    Task<> reservePage(QJsonObject page);

    Result<std::shared_ptr<SecretStore>> secrets();
    /// Tells every sandbox of the secrets, the halt and the ports as they now are. A stalled one is not waited for, and
    /// takes it in before its next call.
    Task<> configureAll();

    EngineResources &resources() { return m_resources; }
    Spares &spares() { return m_spares; }

Q_SIGNALS:
    void changed();
    void approvalsChanged();
    void grantsChanged();

private:
    Result<Handle> spawn();
    Task<Result<QJsonObject>> serve(Handle sandbox, RpcCall call);
    Task<Result<>> open(Handle sandbox, SandboxHandle::Identity identity, QJsonObject order);
    Task<Result<QJsonObject>> fork(Handle parent, RpcCall call);
    Task<Result<QJsonObject>> unlockSecrets(Handle sandbox);
    Task<Handle> makeSpare(VmKind kind, CancelToken cancel);
    QJsonObject settingsOf(const SandboxHandle &sandbox) const;
    void follow(const Handle &sandbox);

    EngineResources m_resources;
    IndexerProcess m_indexer;
    Spares m_spares;
    std::shared_ptr<SecretStore> m_secrets;
    std::vector<Handle> m_sandboxes;
    /// The latest, oldest first.
    QList<QJsonObject> m_ended;
    QList<QJsonObject> m_closedApprovals;
    bool m_isHalted = false;
    Principal m_haltedBy;
    quint16 m_agentPort = 0;
    QJsonObject m_page;
    bool m_shuttingDown = false;
};

} // namespace glovebox
