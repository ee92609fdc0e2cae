#pragma once

#include "network/BlindSpots.h"
#include "network/BufferBudget.h"
#include "network/Ledger.h"
#include "network/RequestPipeline.h"

namespace glovebox {

class Authority;
class Connection;
class Dialer;
class SecretStore;

/// What the gateways of one engine share.
struct NetworkServices {
    std::shared_ptr<Authority> authority;
    std::shared_ptr<Dialer> dialer;
    std::shared_ptr<SecretStore> secrets;
    /// But for this, which only a fork shares.
    std::shared_ptr<Ledger> ledger = std::make_shared<Ledger>();
};

/// The only peer of one guest's network card. Its connections keep it alive, so its owner calls stop().
class Gateway : public std::enable_shared_from_this<Gateway> {
public:
    Gateway(NetworkServices services, std::shared_ptr<const Policy> policy, std::shared_ptr<Overseer> overseer);

    /// Takes over a connection that the guest made to "host:port".
    void accept(int descriptor, const QString &untrustedDestination);
    void noteDropped(const QString &protocol, const QString &untrustedDestination);
    /// Cuts what is open, and tells the overseer why. New connections are tried afresh.
    void reportFailure(const QString &message);

    /// Cuts the open connections that the new policy would not have let through.
    void setPolicy(std::shared_ptr<const Policy> policy);
    /// The same, after a grant has ended elsewhere.
    void reviewConnections();
    /// False if there is no such grant.
    bool revoke(const QString &grant);
    /// Cuts every connection, and refuses new ones until it is called again with false.
    void setSuspended(bool suspended);
    /// Cuts those that are open now, and withdraws their questions.
    void cutConnections();
    /// Cuts every connection, now and later.
    void stop();
    Task<> waitUntilIdle(Milliseconds timeout);
    const Traffic &traffic() const { return m_traffic; }

    // For its connections.
    /// Past the policy's limit, this cuts every connection.
    void countTraffic(const Endpoint &endpoint, Traffic more);
    Gate &gate() { return m_gate; }
    RequestPipeline &pipeline() { return m_pipeline; }
    Overseer &overseer() { return *m_overseer; }
    const NetworkServices &services() const { return m_services; }
    bool inspects(const Endpoint &endpoint) const;
    /// Returns the attempt's number.
    Task<Result<qint64>> record(Attempt attempt);
    Task<> record(AttemptOutcome outcome);
    BlindSpots &blindSpots() { return m_blindSpots; }
    BufferBudget &buffers() { return m_buffers; }

private:
    Task<> serve(std::shared_ptr<Connection> connection);
    std::optional<Decision> trafficDenial() const;

    NetworkServices m_services;
    std::shared_ptr<Overseer> m_overseer;
    Gate m_gate;
    RequestPipeline m_pipeline{this};
    QList<std::shared_ptr<Connection>> m_connections;
    Notifier m_connectionEnded;
    Traffic m_traffic;
    qint64 m_attempts = 0;
    BlindSpots m_blindSpots;
    BufferBudget m_buffers{64 * MiB};
    int m_unwrittenRecords = 0;
    bool m_suspended = false;
    bool m_stopped = false;
};

} // namespace glovebox
