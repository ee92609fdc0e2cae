#pragma once

#include "gateway/NetworkCounters.h"
#include "gateway/origins/OriginTracker.h"
#include "gateway/pipeline/BlindSpots.h"
#include "gateway/pipeline/RequestPipeline.h"
#include "gateway/proxy/BufferBudget.h"
#include "http/TlsServer.h"
#include "settle/LoadTracker.h"

namespace glovebox {

class Connection;
class Dialer;

/// What a gateway gets from outside.
struct NetworkServices {
    std::shared_ptr<TlsServer> tls;
    std::shared_ptr<Dialer> dialer;
    /// As they are now.
    std::function<QList<Secret>()> secrets;
    std::shared_ptr<NetworkCounters> counters;
    std::shared_ptr<LoadTracker> loads = std::make_shared<LoadTracker>();
    std::shared_ptr<OriginTracker> origins = std::make_shared<OriginTracker>();
};

/// The only peer of one guest's network card. Its connections keep it alive, so its owner calls stop().
class Gateway : public std::enable_shared_from_this<Gateway> {
public:
    Gateway(NetworkServices services, std::shared_ptr<const Policy> policy, std::shared_ptr<GatewayDelegate> delegate);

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
    HostGate &gate() { return m_gate; }
    RequestPipeline &pipeline() { return m_pipeline; }
    GatewayDelegate &delegate() { return *m_delegate; }
    const NetworkServices &services() const { return m_services; }
    bool inspects(const Endpoint &endpoint) const;
    /// Returns the attempt's number.
    Task<Result<qint64>> record(ConnectionRecord attempt);
    Task<> record(ConnectionOutcome outcome);
    BlindSpots &blindSpots() { return m_blindSpots; }
    /// For work in proportion to what a guest or a server has sent.
    Worker &parser() { return m_parser; }
    BufferBudget &buffers() { return m_buffers; }
    /// For what servers may send ahead of the guest's reading, over HTTP/2.
    BufferBudget &replyWindows() { return m_replyWindows; }
    /// The streams of HTTP/2 that are open, in all connections.
    qsizetype streamCount() const;

private:
    Task<> serve(std::shared_ptr<Connection> connection);
    std::optional<Decision> trafficDenial() const;

    NetworkServices m_services;
    std::shared_ptr<GatewayDelegate> m_delegate;
    HostGate m_gate;
    RequestPipeline m_pipeline{this};
    QList<std::shared_ptr<Connection>> m_connections;
    Notifier m_connectionEnded;
    Traffic m_traffic;
    qint64 m_attempts = 0;
    BlindSpots m_blindSpots;
    BufferBudget m_buffers{64 * MiB};
    BufferBudget m_replyWindows{32 * MiB};
    int m_unwrittenRecords = 0;
    bool m_suspended = false;
    bool m_stopped = false;
    Worker m_parser;
};

} // namespace glovebox
