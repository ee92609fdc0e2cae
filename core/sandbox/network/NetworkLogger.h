#pragma once

#include "gateway/GatewayDelegate.h"
#include "sandbox/SandboxContext.h"
#include "sandbox/network/NetworkActivity.h"

namespace glovebox {

/// Traces a gateway's requests to their causes, and puts them in the sandbox's log.
class NetworkLogger : public GatewayDelegate, public std::enable_shared_from_this<NetworkLogger> {
public:
    explicit NetworkLogger(std::weak_ptr<SandboxContext> context) : m_context(std::move(context)) {}

    Task<Result<>> record(ConnectionRecord attempt) override;
    Task<Result<>> record(ConnectionOutcome outcome) override;
    void networkFailed(const QString &message) override;
    Provenance provenance(const Endpoint &endpoint) const override;
    LogPlace placeOf(qint64 attempt) const override;
    Circumstances circumstancesOf(const Endpoint &endpoint, const Provenance &provenance) const override;
    void noteAdmitted(const Request &request, const Provenance &provenance, const Evaluation &evaluation) override;

    NetworkActivity &activity() { return m_activity; }
    /// Why the guest has no network. Empty if it has.
    const QString &failureMessage() const { return m_failure; }
    void clearFailure() { m_failure.clear(); }

protected:
    /// Whether a request to this host may be a person's, from a takeover.
    bool isPrivateAt(const QString &host) const;
    Task<Result<qint64>> append(Event event);
    /// Adds the notes on where a request's text comes from, and the events of this session that they lead to.
    void addOrigins(const QJsonArray &notes, Event &event) const;

    std::weak_ptr<SandboxContext> m_context;
    NetworkActivity m_activity;
    /// The URLs of the requests that are held, and were made during a takeover.
    QStringList m_privateRequests;
    /// The hosts that were asked for during one, with the uptime until which requests to them count as the person's.
    QHash<QString, Milliseconds> m_privateHosts;
    QString m_failure;

private:
    /// Adds who let a write through.
    void addAuthority(const ConnectionRecord &attempt, QJsonObject &facts);

    /// The event of each allowed attempt that has not ended.
    QHash<qint64, qint64> m_events;
    QSet<qint64> m_privateAttempts;
    /// The approved action that the latest write passed on.
    std::shared_ptr<const Approval> m_spentCover;
};

} // namespace glovebox
