#include "gateway/proxy/Connection.h"

#include "gateway/proxy/RequestRelay.h"
#include "http/Http2Stream.h"
#include "http/TlsStream.h"

#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

namespace {

/// How long a guest may stay silent before the protocol is taken for one in which the server speaks first.
constexpr Milliseconds guestSpeaksWithin = 500ms;
constexpr Milliseconds maxSilenceTime = 2min;

bool startsTls(const QByteArray &bytes)
{
    constexpr char handshakeRecord = 0x16;
    return bytes.startsWith(handshakeRecord);
}

/// Also if only the start of a request line has come, since the guest chooses where its writes end.
bool startsHttp(const QByteArray &bytes)
{
    static const QRegularExpression requestLine(R"(\A\s*([A-Za-z-]+ +\S+ +HTTP/|[A-Za-z-]*( +\S*( +H?T?T?P?)?)?\z))");
    return QString::fromLatin1(bytes.left(16 * KiB)).contains(requestLine);
}

Task<Result<>> waitForEither(std::shared_ptr<Socket> first, std::shared_ptr<Socket> second, CancelToken cancel)
{
    for (Milliseconds pause = 1ms; !first->hasInput() && !second->hasInput(); pause = std::min(2 * pause, 100ms)) {
        if (!co_await sleepFor(pause, cancel))
            co_return failure(ErrorKind::Cancelled, "The connection was cut.");
    }
    co_return {};
}

Task<> watchForHangUp(std::weak_ptr<Socket> guest, CancelToken connection, CancelToken done)
{
    // Polling, because a notifier cannot tell the end from bytes that nobody is to read yet.
    while (co_await sleepFor(200ms, done)) {
        if (const auto socket = guest.lock(); !socket || socket->hasPeerFinished())
            co_return connection.cancel();
    }
}

Task<> watchForDeparture(std::weak_ptr<Socket> guest, std::weak_ptr<Socket> server, CancelToken connection,
                         CancelToken done)
{
    constexpr Milliseconds betweenLooks = 200ms;
    constexpr Milliseconds maxStillnessTime = 30s;
    qint64 bytesBefore = 0;
    for (Milliseconds still = 0ms; co_await sleepFor(betweenLooks, done);) {
        const auto near = guest.lock();
        const auto far = server.lock();
        if (!near || !far)
            co_return;
        const qint64 bytes = far->bytesRead() + far->bytesWritten();
        still = std::exchange(bytesBefore, bytes) == bytes && near->hasPeerFinished() ? still + betweenLooks : 0ms;
        if (near->hasPeerClosed() || still >= maxStillnessTime)
            co_return connection.cancel();
    }
}

} // namespace

Connection::Connection(Gateway &gateway, Endpoint endpoint, int descriptor)
    : m_gateway(gateway),
      m_endpoint(std::move(endpoint)),
      m_guest(std::make_shared<Socket>(descriptor, m_cancel,
                                       [&gateway, endpoint = m_endpoint](qint64 read, qint64 written) {
                                           gateway.countTraffic(endpoint, {read, written});
                                       })),
      m_route(gateway.gate().policy().routeFor(m_endpoint)),
      m_servers(gateway.services().dialer, m_cancel)
{
}

void Connection::review() const
{
    const Policy &policy = m_gateway.gate().policy();
    // A browser would go on using an inspected connection to a host that is now to be tunnelled.
    if (policy.routeFor(m_endpoint) != m_route || (m_isSecure && policy.tunnels(m_endpoint)) ||
        (m_isStillAllowed && !m_isStillAllowed()) ||
        (m_destination && m_gateway.services().dialer->isOutdated(*m_destination)))
        cut();
    for (const RequestRelay *relay : m_relays)
        relay->review();
}

Task<> Connection::run()
{
    const bool isWeb = m_endpoint.isWeb();
    auto first = co_await m_guest->read(isWeb ? maxSilenceTime : guestSpeaksWithin);
    if (!first && first.error().kind == ErrorKind::TimedOut && !isWeb) {
        if (mayTunnelUnknownProtocol() && !co_await tunnel("tcp", true))
            co_return;
        first = co_await m_guest->read(maxSilenceTime);
    }
    if (!first || first->isEmpty()) {
        // Browsers open spare connections, so one that stays empty is worth a line only if it was not allowed.
        const Decision decision = m_gateway.gate().judgeHost(m_endpoint);
        if (decision.verdict == Verdict::Deny)
            co_await refuse("tcp", decision);
        else if (!isWeb && !mayTunnelUnknownProtocol())
            co_await refuse("tcp", {Verdict::Deny, DecidedBy::Protocol,
                                    "Only HTTP goes to this host, unless the policy lists its port."});
        co_return;
    }
    m_guest->unread(*first);
    if (startsTls(*first))
        co_await serveTls();
    else if (first->startsWith(Http2Session::preface))
        co_await serveHttp2(m_guest);
    else if (startsHttp(*first) || !mayTunnelUnknownProtocol())
        co_await serveHttp1(m_guest);
    else
        co_await tunnel("tcp", false);
}

Task<> Connection::serveHttp1(std::shared_ptr<Stream> stream)
{
    while (co_await relay(std::make_shared<Http1Exchange>(m_guest, stream), m_cancel)) {
    }
}

Task<> Connection::serveHttp2(std::shared_ptr<Stream> stream)
{
    const auto accept = [this](const std::shared_ptr<Http2Stream> &request) { detach(serveStream(request)); };
    co_await std::make_shared<Http2Session>(stream, accept)->run();
    cut();
    co_await m_streamEnded.waitUntil([this] { return m_streamCount == 0; });
}

Task<> Connection::serveStream(std::shared_ptr<Http2Stream> stream)
{
    constexpr qsizetype maxStreams = 512;
    if (m_gateway.streamCount() >= maxStreams)
        co_return stream->abort(true);
    ++m_streamCount;
    co_await relay(stream, stream->lost());
    stream->abort(false);
    --m_streamCount;
    m_streamEnded.notify();
}

Task<bool> Connection::relay(std::shared_ptr<HttpExchange> exchange, CancelToken cancel)
{
    RequestRelay relay(*this, exchange, cancel);
    m_relays += &relay;
    const bool goesOn = co_await relay.run();
    m_relays.removeOne(&relay);
    co_return goesOn;
}

/// What cannot be read must not be a way round the rules on requests.
bool Connection::mayTunnelUnknownProtocol() const
{
    const Policy &policy = m_gateway.gate().policy();
    if (policy.tunnels(m_endpoint))
        return true;
    if (m_endpoint.isWeb() || policy.hasRulesFor(m_endpoint))
        return false;
    const Decision decision = policy.decideConnection(m_endpoint);
    const bool isOpenByDefault = decision.verdict == Verdict::Allow && decision.source == DecidedBy::NetworkDefault;
    return !isOpenByDefault || !policy.hasRulesForAnyHost();
}

Task<> Connection::serveTls()
{
    const auto name = co_await peekServerName(m_guest);
    if (!name)
        co_return co_await refuse("tls", {Verdict::Deny, DecidedBy::Protocol, name.error().message});
    const bool inspects = m_gateway.inspects(m_endpoint);
    if (name->isEmpty() ? !inspects && !isAddress(m_endpoint.host)
                        : canonicalHost(*name).value_or("") != m_endpoint.host) {
        co_return co_await refuse(
            "tls", {Verdict::Deny, DecidedBy::HostMismatch,
                    formatted("TLS names %1, on a connection to %2.", inQuotes(*name), m_endpoint.host)});
    }
    if (!inspects) {
        co_await tunnel("tls", false);
        co_return;
    }

    auto handshake = m_gateway.services().loads->begin({});
    auto session = co_await m_gateway.services().tls->sessionFor(m_endpoint.host);
    if (!session)
        co_return co_await refuse("tls", {Verdict::Deny, DecidedBy::Inspection, session.error().message});
    const auto secured = co_await TlsStream::handshake(m_guest, std::move(*session));
    handshake.reset();
    if (secured) {
        m_isSecure = true;
        co_await ((*secured)->carriesHttp2() ? serveHttp2(*secured) : serveHttp1(*secured));
    } else if (const Decision host = m_gateway.gate().judgeHost(m_endpoint); host.verdict == Verdict::Deny) {
        co_await refuse("tls", host);
    } else {
        co_await refuse("tls", {Verdict::Deny, DecidedBy::Inspection,
                                formatted("The program did not accept inspection: %1 It may pin its certificate.",
                                          secured.error().message)});
    }
}

Task<> Connection::refuse(QString protocol, Decision denial)
{
    co_await m_gateway.record({.protocol = protocol, .endpoint = m_endpoint, .decision = denial});
}

Task<Decision> Connection::admitTunnel()
{
    if (const auto alarm = SecretGuard(m_gateway.services().secrets(), m_endpoint, false).checkHost())
        co_return *alarm;
    const CancelToken answered;
    detach(watchGuest(answered));
    const Decision decision = co_await m_gateway.gate().admit(m_endpoint, m_cancel);
    answered.cancel();
    const HostGrant *grant = m_gateway.gate().grantFor(m_endpoint);
    if (decision.verdict == Verdict::Allow && grant && grant->access == SiteAccess::ReadOnly)
        co_return {Verdict::Deny, DecidedBy::ReadOnly,
                   formatted("%1 may only be read, and this cannot be seen.", m_endpoint.host)};
    co_return decision;
}

Task<> Connection::holdIfDeferred(ConnectionRecord *attempt)
{
    GatewayDelegate &delegate = m_gateway.delegate();
    const Provenance provenance = delegate.provenance(m_endpoint);
    if (attempt->decision.verdict != Verdict::Allow || provenance.deferred.isEmpty())
        co_return;
    const Decision held = provenance.deferred.last();
    attempt->write = {.headline = formatted("Open a connection to %1 that cannot be read", m_endpoint.toString()),
                      .step = provenance.deferredStep};
    const NetworkApprovalRequest question{.decision = held,
                                          .hosts = {m_endpoint},
                                          .fingerprint = "tunnel " + m_endpoint.toString().toUtf8(),
                                          .headline = attempt->write->headline,
                                          .provenance = provenance};
    const CancelToken answered;
    detach(watchGuest(answered));
    attempt->answer = co_await delegate.ask(question, m_cancel);
    answered.cancel();
    if (m_cancel.isCancelled())
        attempt->decision = abandonedWhileHeld(held);
    else if (!attempt->answer->isApproved)
        attempt->decision = held.turned(Verdict::Deny, attempt->answer->reason);
    else
        delegate.noteAdmitted({.endpoint = m_endpoint}, provenance, {.answersDeferred = true});
}

Task<bool> Connection::tunnel(QString protocol, bool guestIsSilent)
{
    ConnectionRecord attempt{.protocol = protocol, .endpoint = m_endpoint};
    attempt.decision = co_await admitTunnel();
    // A silent one may be a browser's spare connection.
    if (!guestIsSilent)
        co_await holdIfDeferred(&attempt);
    m_isStillAllowed = [this, isTls = protocol == "tls"] {
        return m_gateway.gate().judgeHost(m_endpoint).verdict == Verdict::Allow &&
               (isTls ? !m_gateway.inspects(m_endpoint) : mayTunnelUnknownProtocol());
    };
    if (attempt.decision.verdict == Verdict::Allow)
        review();
    co_await locate(&attempt.decision, m_cancel);
    const auto number = co_await m_gateway.record(attempt);
    if (!number || attempt.decision.verdict != Verdict::Allow) {
        if (protocol == "tls")
            co_await m_guest->write(QByteArray::fromHex("15 0303 0002 02 31")); // The alert "access denied".
        co_return false;
    }

    const auto upstream =
        co_await m_gateway.services().dialer->connect(*m_destination, Dialer::Protocol::Raw, m_cancel);
    const Result<bool> isWeb = upstream ? co_await relayRaw(*upstream, guestIsSilent) : Failure(upstream.error());
    m_isStillAllowed = {};
    co_await m_gateway.record({*number, upstream ? upstream->socket->bytesWritten() : 0,
                               upstream ? upstream->socket->bytesRead() : 0, 0,
                               isWeb ? QString() : isWeb.error().message});
    co_return isWeb.value_or(false);
}

Task<Result<bool>> Connection::relayRaw(Upstream upstream, bool guestIsSilent)
{
    if (guestIsSilent) {
        // A proxy's reply can bring the server's first bytes with it.
        const auto greeting = co_await upstream.stream->read(0ms);
        if (greeting)
            upstream.stream->unread(*greeting);
        else
            GB_CO_TRY(co_await waitForEither(m_guest, upstream.socket, m_cancel));
        if (const auto first = co_await m_guest->read(0ms)) {
            m_guest->unread(*first);
            if (startsTls(*first) || startsHttp(*first))
                co_return true;
        }
        ConnectionRecord held{.protocol = "tcp", .endpoint = m_endpoint, .decision = {Verdict::Allow}};
        co_await holdIfDeferred(&held);
        if (held.write) {
            GB_CO_LET(const qint64 number, co_await m_gateway.record(held));
            if (held.decision.verdict == Verdict::Deny)
                co_return failure(held.decision.reason);
            co_await m_gateway.record(ConnectionOutcome{number});
        }
    }
    BlindSpots &blindSpots = m_gateway.blindSpots();
    blindSpots.add(m_endpoint.host);
    blindSpots.countOpenTunnel(1);
    co_await splice(m_guest, upstream.stream, m_cancel);
    blindSpots.countOpenTunnel(-1);
    co_return false;
}

Task<> Connection::locate(Decision *decision, CancelToken request)
{
    if (decision->verdict == Verdict::Allow && (m_cancel.isCancelled() || request.isCancelled()))
        *decision = {Verdict::Deny, decision->rule, "The connection ended before anything was sent."};
    if (decision->verdict != Verdict::Allow || m_destination)
        co_return;
    const auto destination = co_await m_gateway.services().dialer->locate(m_endpoint, m_route);
    if (destination) {
        m_destination = *destination;
        co_return;
    }
    const bool isLocal = destination.error().kind == ErrorKind::Refused;
    *decision = {Verdict::Deny, isLocal ? DecidedBy::LocalAddress : DecidedBy::Unresolved, destination.error().message};
}

void Connection::cutIfAbandoned() const
{
    if (m_guest->hasPeerFinished())
        cut();
}

Task<> Connection::watchExchange(const std::shared_ptr<Socket> &server, CancelToken done) const
{
    return watchForDeparture(m_guest, server, m_cancel, std::move(done));
}

Task<> Connection::watchGuest(CancelToken done) const
{
    return watchForHangUp(m_guest, m_cancel, std::move(done));
}

} // namespace glovebox
