#include "gateway/proxy/Http1Proxy.h"

#include "base/Clock.h"
#include "gateway/proxy/BodyCopy.h"
#include "gateway/proxy/Refusal.h"

#include <QScopeGuard>

namespace glovebox {

namespace {

constexpr Milliseconds maxIdleTime = 5min;
/// The guest gets this long to read a reply before the rest of its request is cut off.
constexpr Milliseconds lingerAfterEarlyReply = 1s;
constexpr qint64 largestReadBody = 8 * MiB;
/// So much of a body is read without a reservation.
constexpr qint64 smallBody = 64 * KiB;
constexpr int switchingProtocols = 101;
constexpr int forbidden = 403;
constexpr int badGateway = 502;

/// Ends a stream that cannot be rewritten as soon as a secret shows in it.
class WatchedStream : public Stream {
public:
    WatchedStream(std::shared_ptr<Stream> inner, Scrubber scrubber)
        : m_inner(std::move(inner)), m_scrubber(std::move(scrubber))
    {
    }

    Task<Result<>> write(QByteArray bytes) override { return m_inner->write(std::move(bytes)); }
    Task<> finishWriting() override { return m_inner->finishWriting(); }
    bool sawSecret() const { return m_sawSecret; }

protected:
    Task<Result<QByteArray>> receive(Milliseconds timeout) override
    {
        GB_CO_LET(const QByteArray bytes, co_await m_inner->read(timeout));
        m_sawSecret = m_scrubber.detects(bytes);
        co_return m_sawSecret ? Result<QByteArray>(failure("A secret showed.")) : bytes;
    }

private:
    std::shared_ptr<Stream> m_inner;
    Scrubber m_scrubber;
    bool m_sawSecret = false;
};

} // namespace

struct Http1Proxy::Exchange {
    HttpReader reader;
    Permit permit;
    std::optional<ReplyFilter> filter;
    std::optional<BodyCopy> replyCopy;
    ConnectionOutcome outcome;
    Milliseconds begun{0};
    qint64 reserved = 0;
    bool isSent = false;
    bool reusedUpstream = false;
    bool replyStarted = false;
    bool keepsAlive = false;
};

Http1Proxy::Http1Proxy(Connection &connection, std::shared_ptr<Stream> guest, bool isSecure)
    : m_connection(connection), m_gateway(connection.gateway()), m_guest(std::move(guest)), m_isSecure(isSecure)
{
}

Task<> Http1Proxy::run()
{
    while (co_await serveNext()) {
    }
}

Task<bool> Http1Proxy::serveNext()
{
    Exchange exchange{{m_guest, HttpReader::Kind::Request}};
    const auto cleanUp = qScopeGuard([&] {
        m_gateway.buffers().release(exchange.reserved);
        m_connection.keepWhile({});
    });

    auto permit = co_await admitNext(&exchange);
    if (!permit)
        co_return false;
    exchange.permit = std::move(*permit);
    const ConnectionRecord &attempt = exchange.permit.attempt;
    if (!exchange.permit.allows()) {
        const bool tells = m_gateway.gate().policy().network().tellAgent;
        const QString text =
            formatted("Glovebox blocked this request to %1. %2", attempt.endpoint.host, attempt.decision.reason);
        co_await answerWith(&exchange.permit, forbidden, tells ? text : "Forbidden",
                            tells ? attempt.decision.rule : QString());
        co_return false;
    }

    const auto forwarded = co_await forward(&exchange);
    exchange.outcome.number = attempt.number;
    exchange.outcome.error = forwarded ? QString() : forwarded.error().message;
    if (exchange.replyCopy)
        exchange.outcome.body = exchange.replyCopy->finish(m_gateway.services().secrets());
    detach(m_gateway.record(exchange.outcome));
    // A server may close an idle connection just as a request is sent. Seeing the same, a client knows what to do.
    const bool lostRace = exchange.reusedUpstream && !attempt.write && !exchange.permit.request->facts.changesState();
    if (!forwarded && !exchange.replyStarted && !lostRace)
        co_await answerWith(&exchange.permit, badGateway, forwarded.error().message);
    else if (forwarded && !exchange.keepsAlive)
        co_await m_guest->finishWriting();
    co_return forwarded.has_value() && exchange.keepsAlive;
}

Task<Result<Permit>> Http1Proxy::admitNext(Exchange *exchange)
{
    auto request = co_await readRequest(exchange);
    if (request)
        co_return co_await m_gateway.pipeline().admit(std::move(*request), &m_connection, exchange->begun);
    const Error &problem = request.error();
    if (problem.kind != ErrorKind::BadInput && problem.kind != ErrorKind::Refused)
        co_return Failure(problem);
    const DecidedBy source = problem.kind == ErrorKind::Refused ? DecidedBy::HostMismatch : DecidedBy::Protocol;
    const ConnectionRecord attempt{.protocol = m_isSecure ? "https" : "http",
                                   .endpoint = m_connection.endpoint(),
                                   .decision = {Verdict::Deny, source, problem.message}};
    GB_CO_TRY(co_await m_gateway.record(attempt));
    co_return Permit{attempt};
}

Task<Result<GuestRequest>> Http1Proxy::readRequest(Exchange *exchange)
{
    HttpReader &reader = exchange->reader;
    GB_CO_LET(HttpHead head, co_await reader.readHead(maxIdleTime));
    exchange->begun = uptime();
    GB_CO_LET(GuestRequest request, GuestRequest::fromHead(std::move(head), m_connection.endpoint(), m_isSecure));
    if (request.head.hasToken("Expect", "100-continue"))
        GB_CO_TRY(co_await m_guest->write("HTTP/1.1 100 Continue\r\n\r\n"));
    request.head.remove("Expect");

    while (!reader.isDone() && request.body.size() < largestReadBody) {
        // Going on without reading it would let a guest hide any body behind a few stalled uploads.
        if (request.body.size() >= smallBody && exchange->reserved == 0) {
            const auto bytes =
                qint64(std::min<quint64>(reader.bodyLength().value_or(largestReadBody), largestReadBody));
            if (!co_await m_gateway.buffers().reserve(bytes, m_connection.cancelToken()))
                co_return failure(ErrorKind::Cancelled, "The connection was cut.");
            exchange->reserved = bytes;
        }
        GB_CO_LET(const QByteArray piece, co_await reader.readBody());
        request.body += piece;
    }
    request.isWhole = reader.isDone();
    co_return request;
}

Task<Result<>> Http1Proxy::forward(Exchange *exchange)
{
    // An idle connection has nothing to say, unless it has been closed.
    if (m_upstream) {
        const auto stray = co_await m_upstream->stream->read(0ms);
        if (stray || stray.error().kind != ErrorKind::TimedOut)
            m_upstream.reset();
    }
    exchange->reusedUpstream = m_upstream.has_value();
    if (!m_upstream) {
        const auto protocol = m_isSecure ? Dialer::Protocol::Https : Dialer::Protocol::Http;
        GB_CO_LET(m_upstream, co_await m_gateway.services().dialer->connect(*m_connection.destination(), protocol,
                                                                            m_connection.cancelToken()));
    }
    const auto socket = m_upstream->socket;
    const auto count = qScopeGuard([&, sent = socket->bytesWritten(), received = socket->bytesRead()] {
        exchange->outcome.bytesSent = socket->bytesWritten() - sent;
        exchange->outcome.bytesReceived = socket->bytesRead() - received;
    });

    const Permit &permit = exchange->permit;
    std::optional<ReplyFilter::LinkSink> sink;
    if (HostGate &gate = m_gateway.gate(); gate.learnsPageHosts()) {
        const auto take = [&gate, &permit](const QList<PageLink> &links) {
            gate.links().note(*permit.request, links, permit.link);
        };
        const Request origin{.endpoint = m_connection.endpoint(), .isSecure = m_isSecure};
        sink = {take, QUrl::fromEncoded(origin.url().toLatin1() + permit.outgoing.head.target),
                permit.link.has_value()};
    }
    exchange->filter.emplace(permit.secrets.replyScrubber(), sink);
    if (permit.mustNotRepeat)
        m_gateway.pipeline().noteUnanswered(*permit.request, true);

    const CancelToken done;
    const auto stopWatching = qScopeGuard([&] { done.cancel(); });
    detach(m_connection.watchExchange(socket, done));
    // A server may answer before it has read the request, and then never read it.
    auto sending = sendRequest(exchange);
    const auto relayed = co_await relayReply(exchange);
    if (!sending.await_ready()) {
        socket->abort();
        if (exchange->replyStarted) {
            co_await m_guest->finishWriting();
            co_await sleepFor(lingerAfterEarlyReply, m_connection.cancelToken());
        }
        if (!exchange->reader.isDone())
            m_connection.cut();
    }
    const auto sent = co_await sending;
    co_return relayed || sent ? relayed : sent;
}

Task<Result<>> Http1Proxy::sendRequest(Exchange *exchange)
{
    const Upstream upstream = *m_upstream;
    auto sent = co_await writeRequest(exchange, upstream.stream);
    exchange->isSent = sent.has_value();
    // The server would wait for the rest, and the reply's reader for the server.
    if (!sent)
        upstream.socket->abort();
    co_return sent;
}

Task<Result<>> Http1Proxy::writeRequest(Exchange *exchange, std::shared_ptr<Stream> server)
{
    HttpReader &reader = exchange->reader;
    HttpHead &head = exchange->permit.outgoing.head;
    const QByteArray &body = exchange->permit.outgoing.body;
    exchange->filter->prepare(head);
    if (m_gateway.gate().policy().recordsBodies())
        BodyCopy::prepare(head);
    if (m_connection.destination()->viaProxy && !m_isSecure) {
        head.target.prepend("http://" + m_connection.endpoint().toString().toLatin1());
        const QByteArray &credentials = m_gateway.services().dialer->proxyAuthorization();
        if (!credentials.isEmpty() && head.method.toUpper() == "TRACE")
            co_return failure("TRACE is not sent to the proxy, which could answer it with its password.");
        if (!credentials.isEmpty())
            head.set("Proxy-Authorization", credentials);
    }
    const std::optional<quint64> length = reader.isDone() ? body.size() : reader.bodyLength();
    if (head.has("Content-Length") || head.has("Transfer-Encoding"))
        head.setFraming(length);
    const auto framed = [&](const QByteArray &piece) { return length ? piece : asChunk(piece); };
    GB_CO_TRY(co_await server->write(head.serialised() + framed(body)));

    Scrubber placeholders = exchange->permit.secrets.foreignPlaceholders();
    placeholders.detects(body.right(KiB));
    while (!reader.isDone()) {
        GB_CO_LET(const QByteArray piece, co_await reader.readBody());
        if (placeholders.detects(piece)) {
            ConnectionRecord alarm = exchange->permit.attempt;
            alarm.decision = {Verdict::Deny, DecidedBy::SecretMisdirected,
                              "An upload held a placeholder or a canary, and was cut."};
            co_await m_gateway.record(alarm);
            co_return failure(alarm.decision.reason);
        }
        GB_CO_TRY(co_await server->write(framed(piece)));
    }
    co_return co_await server->write(length ? "" : lastChunk);
}

Task<Result<>> Http1Proxy::relayReply(Exchange *exchange)
{
    const GuestRequest &request = *exchange->permit.request;
    std::optional<HttpReader> reader;
    HttpHead reply;
    do {
        reader.emplace(m_upstream->stream,
                       request.head.method == "HEAD" ? HttpReader::Kind::ReplyWithoutBody : HttpReader::Kind::Reply);
        GB_CO_LET(reply, co_await reader->readHead());
    } while (reply.status / 100 == 1 && reply.status != switchingProtocols);
    exchange->outcome.status = reply.status;
    if (exchange->permit.mustNotRepeat)
        m_gateway.pipeline().noteUnanswered(request, false);
    if (reply.status / 100 == 3 && reply.has("Location"))
        m_gateway.pipeline().noteRedirect(exchange->permit, reply.value("Location"));
    ReplyFilter &filter = *exchange->filter;
    GB_CO_TRY(filter.start(reply));
    if (reply.status == switchingProtocols)
        co_return co_await relayWebSocket(exchange, reply);

    const bool upstreamStaysOpen = reply.keepsAlive() && !reader->endsWithConnection();
    const bool keepsLength = reader->isDone() || (reader->bodyLength() && !filter.changesBody());
    const bool inChunks = !keepsLength && request.acceptsChunks;
    reply.removeConnectionHeaders();
    if (!keepsLength)
        reply.setFraming(std::nullopt);
    if (!request.acceptsChunks)
        reply.remove("Transfer-Encoding");
    if (!request.keepsAlive)
        reply.set("Connection", "close");
    exchange->replyStarted = true;
    if (m_gateway.gate().policy().recordsBodies())
        exchange->replyCopy.emplace(reply, exchange->begun);
    const auto copied = [exchange](const QByteArray &bytes) {
        if (exchange->replyCopy)
            exchange->replyCopy->add(bytes);
        return bytes;
    };
    GB_CO_TRY(co_await m_guest->write(reply.serialised()));
    while (!reader->isDone()) {
        GB_CO_LET(const QByteArray piece, co_await reader->readBody());
        const auto pass = [&] { return filter.pass(piece); };
        GB_CO_LET(const QByteArray passed, filter.isCostly(piece) ? co_await m_gateway.parser().run(pass) : pass());
        filter.deliverLinks();
        copied(passed);
        GB_CO_TRY(co_await m_guest->write(inChunks ? asChunk(passed) : passed));
    }
    const QByteArray rest = copied(filter.finish());
    GB_CO_TRY(co_await m_guest->write(inChunks ? asChunk(rest) + lastChunk : rest));
    if (!upstreamStaysOpen || !exchange->isSent)
        m_upstream.reset();
    exchange->keepsAlive = request.keepsAlive && exchange->isSent;
    co_return {};
}

Task<Result<>> Http1Proxy::relayWebSocket(Exchange *exchange, HttpHead reply)
{
    if (!exchange->isSent || !exchange->permit.request->facts.opensWebSocket || !reply.hasToken("Upgrade", "websocket"))
        co_return failure("The server switched to a protocol that was not asked for.");
    exchange->replyStarted = true;
    GB_CO_TRY(co_await m_guest->write(reply.serialised()));
    const auto server = std::make_shared<WatchedStream>(m_upstream->stream, exchange->permit.secrets.replyScrubber());
    co_await splice(m_guest, server, m_connection.cancelToken());
    if (server->sawSecret())
        co_return failure("The server repeated a secret in a WebSocket, which was cut.");
    co_return {};
}

Task<> Http1Proxy::answerWith(const Permit *permit, int status, QString text, QString rule)
{
    const bool asPage = permit->attempt.write && permit->request->context.navigates;
    if (co_await m_guest->write(refusalReply(status, text, rule, asPage)))
        co_await m_guest->finishWriting();
}

} // namespace glovebox
