#pragma once

#include "engine/SandboxLoans.h"
#include "ipc/SandboxOptions.h"
#include "rpc/RpcClient.h"

#include <QJsonArray>

class QProcess;

namespace glovebox {

/// The engine's handle on one sandbox's process: messages to it, and what it last told of itself. The process is killed
/// with the handle.
class SandboxHandle : public QObject, public std::enable_shared_from_this<SandboxHandle> {
    Q_OBJECT

public:
    /// Answers the process's calls.
    using Services = std::function<Task<Result<QJsonObject>>(std::shared_ptr<SandboxHandle>, RpcCall)>;

    /// Who it is. A spare is nobody yet.
    struct Identity {
        QString id;
        QByteArray token;
        VmKind kind;
        QStringList secrets;
        /// The memory of its NetworkCounters.
        std::shared_ptr<Descriptor> counters;
        /// It may never start, so it neither takes a spare nor has one made.
        bool isOnDemand = false;
    };

    static Result<std::shared_ptr<SandboxHandle>> spawn(EngineResources *resources, Services services);
    ~SandboxHandle() override;

    Identity identity;
    const QString &id() const { return identity.id; }
    SandboxLoans &loans() { return m_loans; }

    /// As in Sandbox::toJson().
    const QJsonObject &description() const { return m_description; }
    bool hasStarted() const { return !m_description["created"].toString().isEmpty(); }
    /// {"reason", "message"}, once nothing of it is left but its process.
    const std::optional<QJsonObject> &ending() const { return m_ending; }
    Failure endedError() const;
    QJsonArray approvals() const { return m_approvals.now(); }
    QJsonArray grants() const { return m_grants.now(); }

    /// On the engine's own link, which carries nothing large, so that a halt never waits.
    Task<Result<Message>> order(QString method, QJsonObject params = {}, RpcOptions options = {});
    Result<> sendDescriptor(const QByteArray &name, int descriptor) const;
    /// A link of its own for one client. It keeps the process alive.
    Result<std::shared_ptr<RpcClient>> openLink();
    /// By the time that the caller has an update or the result, the handle knows what the process knew.
    Task<Result<Message>> call(std::shared_ptr<RpcClient> link, QString method, QJsonObject params, RpcOptions options);

    /// Each returns once it has ended.
    Task<> end(QString reason, QString message);
    Task<> kill(QString why);

Q_SIGNALS:
    void changed();
    void approvalsChanged(const QJsonArray &newlyClosed);
    void grantsChanged();

private:
    /// Objects with "expires_in_ms", and the uptime at which that was so.
    struct ExpiringList {
        QJsonArray items;
        Milliseconds time{0};

        QJsonArray now() const;
    };

    SandboxHandle(EngineResources *resources, Services services, Descriptor descriptors);
    Result<std::unique_ptr<QLocalSocket>> sendSocket(const QByteArray &name) const;
    Task<Result<Message>> serve(RpcCall call);
    void takeState(const QJsonObject &untrusted);
    Task<> finish(QJsonObject ending, bool hasCrashed);
    Task<> checkItAnswers();

    EngineResources *m_resources;
    Services m_services;
    Descriptor m_descriptors;
    SandboxLoans m_loans;
    QProcess *m_process;
    std::unique_ptr<RpcServer> m_server;
    std::unique_ptr<RpcClient> m_control;

    QJsonObject m_description;
    ExpiringList m_approvals;
    QJsonArray m_closed;
    ExpiringList m_grants;
    QString m_whyKilled;
    bool m_isFinishing = false;
    std::optional<QJsonObject> m_ending;
    Notifier m_ended;
};

} // namespace glovebox
