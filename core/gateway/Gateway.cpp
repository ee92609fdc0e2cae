#include "gateway/Gateway.h"

#include "gateway/proxy/Connection.h"
#include "secrets/Secret.h"

#include <algorithm>

#include <unistd.h>

namespace glovebox {

namespace {

constexpr qsizetype maxConnections = 512;

ConnectionRecord refusedAttempt(const QString &protocol, const QString &untrustedDestination, DecidedBy source,
                                const QString &reason)
{
    const auto [host, port] = splitHostAndPort(untrustedDestination);
    return {.protocol = protocol,
            .endpoint = {canonicalHost(host).value_or(visibleText(host)), port.toUShort()},
            .decision = {Verdict::Deny, source, reason}};
}

} // namespace

Gateway::Gateway(NetworkServices services, std::shared_ptr<const Policy> policy,
                 std::shared_ptr<GatewayDelegate> delegate)
    : m_services(std::move(services)), m_delegate(std::move(delegate)), m_gate(std::move(policy), m_delegate)
{
}

void Gateway::accept(int descriptor, const QString &untrustedDestination)
{
    const auto endpoint = Endpoint::parse(untrustedDestination, httpPort);
    if (!m_stopped && !m_suspended && !trafficDenial() && endpoint && m_connections.size() < maxConnections) {
        detach(serve(std::make_shared<Connection>(*this, *endpoint, descriptor)));
        return;
    }
    close(descriptor);
    // Nothing slows a flood of these down, so they are logged only while the log keeps up.
    if (m_unwrittenRecords > 0)
        return;
    if (m_suspended)
        detach(record(refusedAttempt("tcp", untrustedDestination, DecidedBy::Halt, "The network is stopped for now.")));
    else if (const auto denial = trafficDenial())
        detach(record(refusedAttempt("tcp", untrustedDestination, denial->source, denial->reason)));
    else if (endpoint)
        detach(record(
            refusedAttempt("tcp", untrustedDestination, DecidedBy::ConnectionLimit, "Too many connections are open.")));
    else
        detach(record(refusedAttempt("tcp", untrustedDestination, DecidedBy::MalformedHost, endpoint.error().message)));
}

void Gateway::countTraffic(const Endpoint &endpoint, Traffic more)
{
    m_traffic.sent += more.sent;
    m_traffic.received += more.received;
    m_services.counters->addBytes(more.sent + more.received);
    if (const auto denial = trafficDenial()) {
        cutConnections();
        detach(record(ConnectionRecord{.protocol = "tcp", .endpoint = endpoint, .decision = *denial}));
    }
}

std::optional<Decision> Gateway::trafficDenial() const
{
    const auto limit = m_gate.policy().limits().traffic;
    if (!limit || m_services.counters->bytes() < *limit)
        return std::nullopt;
    return Decision{Verdict::Deny, DecidedBy::TrafficLimit,
                    formatted("The sandbox has used up its %1 of traffic.", describeSize(*limit))};
}

void Gateway::noteDropped(const QString &protocol, const QString &untrustedDestination)
{
    if (m_unwrittenRecords < maxConnections)
        detach(
            record(refusedAttempt(protocol, untrustedDestination, DecidedBy::Protocol, "Only TCP leaves a sandbox.")));
}

Task<> Gateway::serve(std::shared_ptr<Connection> connection)
{
    const auto self = shared_from_this();
    m_connections += connection;
    co_await connection->run();
    m_connections.removeOne(connection);
    m_connectionEnded.notify();
}

qsizetype Gateway::streamCount() const
{
    qsizetype count = 0;
    for (const auto &connection : m_connections)
        count += connection->streamCount();
    return count;
}

Task<> Gateway::waitUntilIdle(Milliseconds timeout)
{
    const auto self = shared_from_this();
    co_await m_connectionEnded.waitUntil([this] { return m_connections.isEmpty(); }, timeout);
}

void Gateway::setPolicy(std::shared_ptr<const Policy> policy)
{
    m_gate.setPolicy(std::move(policy));
    reviewConnections();
}

bool Gateway::revoke(const QString &grant)
{
    const bool found = m_gate.revoke(grant);
    reviewConnections();
    return found;
}

void Gateway::reviewConnections()
{
    for (const auto &connection : std::as_const(m_connections))
        connection->review();
}

void Gateway::setSuspended(bool suspended)
{
    m_suspended = suspended;
    if (suspended)
        cutConnections();
}

void Gateway::stop()
{
    m_stopped = true;
    cutConnections();
}

void Gateway::cutConnections()
{
    for (const auto &connection : std::as_const(m_connections))
        connection->cut();
    m_gate.withdrawQuestions();
}

void Gateway::reportFailure(const QString &message)
{
    if (m_stopped)
        return;
    cutConnections();
    m_delegate->networkFailed(message);
}

bool Gateway::inspects(const Endpoint &endpoint) const
{
    const auto isFor = [&](const Secret &secret) {
        return findMatch(secret.hosts, endpoint, BarePorts::All) != nullptr;
    };
    const Policy &policy = m_gate.policy();
    return policy.inspects(endpoint) || (!policy.tunnels(endpoint) && std::ranges::any_of(m_services.secrets(), isFor));
}

Task<Result<qint64>> Gateway::record(ConnectionRecord attempt)
{
    const auto self = shared_from_this();
    if (m_stopped)
        co_return failure(ErrorKind::Cancelled, "The network is stopped.");
    attempt.number = ++m_attempts;
    ++m_unwrittenRecords;
    const auto written = co_await m_delegate->record(attempt);
    --m_unwrittenRecords;
    // A suspended gateway sends nothing anyway, and can go on once the log does.
    if (!written && !m_suspended)
        reportFailure(written.error().message);
    co_return written.map([&] { return attempt.number; });
}

Task<> Gateway::record(ConnectionOutcome outcome)
{
    const auto self = shared_from_this();
    if (const auto written = co_await m_delegate->record(std::move(outcome)); !written && !m_suspended)
        reportFailure(written.error().message);
}

} // namespace glovebox
