#include "gateway/proxy/RequestRelay.h"

#include "base/Clock.h"
#include "gateway/proxy/BotCheck.h"
#include "gateway/proxy/Loads.h"
#include "gateway/proxy/Refusal.h"

#include <QScopeGuard>

namespace glovebox {

namespace {

/// The guest gets this long to read a reply before the rest of its request is cut off.
constexpr Milliseconds lingerAfterEarlyReply = 1s;
/// A gRPC client that has sent nothing for this long is waiting for the server.
constexpr Milliseconds streamPause = 500ms;
constexpr qint64 largestReadBody = 8 * MiB;
/// So much of a body is read without a reservation.
constexpr qint64 smallBody = 64 * KiB;
/// A long reply from far away needs this much under way to come at full speed.
constexpr int wideWindow = 4 * MiB;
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

Task<> abortWhenCancelled(std::shared_ptr<HttpExchange> exchange, CancelToken cancel, Completion<bool> done)
{
    if (!co_await done.waitFor(noTimeout, cancel))
        exchange->abort(false);
}

} // namespace

RequestRelay::RequestRelay(Connection &connection, std::shared_ptr<HttpExchange> guest, CancelToken cancel)
    : m_connection(connection), m_gateway(connection.gateway()), m_guest(std::move(guest)), m_cancel(std::move(cancel))
{
}

RequestRelay::~RequestRelay()
{
    m_gateway.buffers().release(m_reservedForBody);
    m_gateway.replyWindows().release(m_reservedForWindow);
}

Task<bool> RequestRelay::run()
{
    auto permit = co_await admit();
    if (!permit)
        co_return false;
    m_permit = std::move(*permit);
    const ConnectionRecord &attempt = m_permit.attempt;
    if (!m_permit.allows()) {
        const bool tells = m_gateway.gate().policy().network().tellAgent;
        const QString text =
            formatted("Glovebox blocked this request to %1. %2", attempt.endpoint.host, attempt.decision.reason);
        co_await answerWith(forbidden, tells ? text : "Forbidden", tells ? attempt.decision.rule : QString());
        co_return false;
    }

    const auto forwarded = co_await forward();
    m_load.reset();
    m_outcome.number = attempt.number;
    m_outcome.error = forwarded ? QString() : forwarded.error().message;
    if (m_replyCopy)
        m_outcome.body = m_replyCopy->finish(m_gateway.services().secrets());
    detach(m_gateway.record(m_outcome));
    const bool keepsAlive = m_permit.request->keepsAlive && m_isSent && m_outcome.status != switchingProtocols;
    // A server may close an idle connection just as a request is sent. Seeing the same, a client knows what to do.
    const bool lostRace =
        m_server.isReused && m_outcome.status == 0 && !attempt.write && !m_permit.request->facts.changesState();
    if (!forwarded && lostRace)
        m_guest->abort(true);
    else if (!forwarded && !m_hasReplyStarted)
        co_await answerWith(badGateway, forwarded.error().message);
    else if (forwarded && !keepsAlive)
        co_await m_guest->close();
    co_return forwarded.has_value() && keepsAlive;
}

void RequestRelay::review() const
{
    if (m_isStillAllowed && !m_isStillAllowed())
        cut();
}

void RequestRelay::cut() const
{
    m_cancel.cancel();
    m_guest->abort(false);
    if (m_server.exchange)
        m_server.exchange->abort(false);
}

void RequestRelay::setHeld(bool isHeld)
{
    m_gateway.services().loads->setHeld(m_load, isHeld);
}

// A stream's own session notices that the guest has left.
Task<> RequestRelay::watchGuest(CancelToken done) const
{
    if (m_guest->ownConnection())
        co_await m_connection.watchGuest(done);
}

void RequestRelay::cutIfAbandoned() const
{
    m_connection.cutIfAbandoned();
}

Task<Result<Permit>> RequestRelay::admit()
{
    auto request = co_await readRequest();
    if (request) {
        m_load = m_gateway.services().loads->begin(loadOf(*request));
        co_return co_await m_gateway.pipeline().admit(std::move(*request), this, m_begun);
    }
    const Error &problem = request.error();
    if (problem.kind != ErrorKind::BadInput && problem.kind != ErrorKind::Refused)
        co_return Failure(problem);
    const DecidedBy source = problem.kind == ErrorKind::Refused ? DecidedBy::HostMismatch : DecidedBy::Protocol;
    const ConnectionRecord attempt{.protocol = m_connection.isSecure() ? "https" : "http",
                                   .endpoint = m_connection.endpoint(),
                                   .decision = {Verdict::Deny, source, problem.message}};
    GB_CO_TRY(co_await m_gateway.record(attempt));
    co_return Permit{attempt};
}

Task<Result<GuestRequest>> RequestRelay::readRequest()
{
    GB_CO_LET(HttpHead head, co_await m_guest->readHead());
    m_begun = uptime();
    GB_CO_LET(GuestRequest request,
              GuestRequest::fromHead(std::move(head), m_connection.endpoint(), m_connection.isSecure()));
    if (request.head.hasToken("Expect", "100-continue"))
        GB_CO_TRY(co_await m_guest->writeContinue());
    request.head.remove("Expect");

    const bool mayStream = request.head.isGrpc() && !m_guest->bodyLength();
    while (!m_guest->isRead() && request.body.size() < largestReadBody) {
        // One that keeps talking is a stream too.
        request.isStream =
            mayStream && (uptime() > m_begun + 4 * streamPause || !co_await m_guest->awaitBody(streamPause));
        if (request.isStream)
            break;
        // Going on without reading it would let a guest hide any body behind a few stalled uploads.
        if (request.body.size() >= smallBody && m_reservedForBody == 0) {
            const auto bytes =
                qint64(std::min<quint64>(m_guest->bodyLength().value_or(largestReadBody), largestReadBody));
            if (!co_await m_gateway.buffers().reserve(bytes, m_cancel))
                co_return failure(ErrorKind::Cancelled, "The connection was cut.");
            m_reservedForBody = bytes;
        }
        GB_CO_LET(const QByteArray piece, co_await m_guest->readBody());
        request.body += piece;
    }
    request.isWhole = m_guest->isRead();
    co_return request;
}

Task<Result<>> RequestRelay::forward()
{
    const ServerPool::Wish wish{m_connection.isSecure(), !m_guest->ownConnection(), m_permit.outgoing.head.isGrpc()};
    GB_CO_LET(m_server, co_await m_connection.servers().borrow(*m_connection.destination(), wish));
    Result<> result = failure(ErrorKind::Cancelled, "The connection was cut.");
    if (!m_cancel.isCancelled())
        result = co_await exchangeMessages();
    m_outcome.bytesSent = m_server.exchange->bytesWritten();
    m_outcome.bytesReceived = m_server.exchange->bytesRead();
    m_connection.servers().giveBack(m_server);
    m_server = {.isReused = m_server.isReused};
    co_return result;
}

Task<Result<>> RequestRelay::exchangeMessages()
{
    std::optional<ReplyFilter::LinkSink> sink;
    if (HostGate &gate = m_gateway.gate(); gate.learnsPageHosts()) {
        const auto take = [&gate, this](const QList<PageLink> &links) {
            gate.links().note(*m_permit.request, links, m_permit.link);
        };
        const Request origin{.endpoint = m_connection.endpoint(), .isSecure = m_connection.isSecure()};
        sink = {take, QUrl::fromEncoded(origin.url().toLatin1() + m_permit.outgoing.head.target),
                m_permit.link.has_value()};
    }
    m_filter.emplace(m_permit.secrets.replyScrubber(), sink);
    if (m_permit.mustNotRepeat)
        m_gateway.pipeline().noteUnanswered(*m_permit.request, true);

    const CancelToken done;
    const Completion<bool> ended;
    const auto stopWatching = qScopeGuard([&] {
        done.cancel();
        ended.complete(true);
    });
    const bool hasOwnConnection = m_guest->ownConnection() != nullptr;
    detach(hasOwnConnection ? m_connection.watchExchange(m_server.upstream.socket, done)
                            : abortWhenCancelled(m_server.exchange, m_cancel, ended));
    // A server may answer before it has read the request, and then never read it.
    auto sending = sendRequest();
    const auto relayed = co_await relayReply();
    if (!sending.await_ready()) {
        m_server.exchange->abort(false);
        if (hasOwnConnection ? m_hasReplyStarted : relayed.has_value())
            co_await m_guest->close();
        if (hasOwnConnection && m_hasReplyStarted)
            co_await sleepFor(lingerAfterEarlyReply, m_cancel);
        if (!m_guest->isRead())
            cut();
    }
    const auto sent = co_await sending;
    co_return relayed || sent ? relayed : sent;
}

Task<Result<>> RequestRelay::sendRequest()
{
    auto sent = co_await writeRequest();
    m_isSent = sent.has_value();
    // The server would wait for the rest, and the reply's reader for the server. One that has ended its stream may
    // have answered in full.
    if (!sent && !m_hasServerStoppedReading)
        m_server.exchange->abort(false);
    co_return sent;
}

Task<Result<>> RequestRelay::writeRequest()
{
    HttpExchange &server = *m_server.exchange;
    const auto written = [this, &server](const Result<> &result) {
        m_hasServerStoppedReading = !result && !server.ownConnection();
        return result;
    };
    HttpHead &head = m_permit.outgoing.head;
    const QByteArray &body = m_permit.outgoing.body;
    const bool isWhole = m_permit.outgoing.isWhole;
    m_filter->prepare(head);
    if (const Policy &policy = m_gateway.gate().policy(); policy.recordsBodies() || policy.network().carriedText)
        BodyCopy::prepare(head);
    if (m_server.goesToProxy) {
        head.target.prepend("http://" + m_connection.endpoint().toString().toLatin1());
        const QByteArray &credentials = m_gateway.services().dialer->proxyAuthorization();
        if (!credentials.isEmpty() && head.method.toUpper() == "TRACE")
            co_return failure("TRACE is not sent to the proxy, which could answer it with its password.");
        if (!credentials.isEmpty())
            head.set("Proxy-Authorization", credentials);
    }
    if (!isWhole || !body.isEmpty() || head.has("Content-Length") || head.has("Transfer-Encoding"))
        head.setFraming(isWhole ? body.size() : m_guest->bodyLength());
    GB_CO_TRY(written(co_await server.writeHead(head, body, isWhole)));
    if (isWhole)
        co_return {};

    Scrubber placeholders = m_permit.secrets.foreignPlaceholders();
    placeholders.detects(body.right(KiB));
    while (!m_guest->isRead()) {
        GB_CO_LET(const QByteArray piece, co_await m_guest->readBody());
        if (placeholders.detects(piece)) {
            ConnectionRecord alarm = m_permit.attempt;
            alarm.decision = {Verdict::Deny, DecidedBy::SecretMisdirected,
                              "An upload held a placeholder or a canary, and was cut."};
            co_await m_gateway.record(alarm);
            co_return failure(alarm.decision.reason);
        }
        GB_CO_TRY(written(co_await server.writeBody(piece)));
    }
    // The guest's trailers would arrive after the verdict.
    co_return written(co_await server.writeEnd({}));
}

Task<Result<>> RequestRelay::relayReply()
{
    const GuestRequest &request = *m_permit.request;
    HttpExchange &server = *m_server.exchange;
    GB_CO_LET(HttpHead reply, co_await server.readHead());
    if (isOpenEnded(reply))
        m_load.reset();
    m_outcome.status = reply.status;
    m_outcome.metBotCheck = m_connection.isSecure() && isBotCheck(reply);
    if (m_permit.mustNotRepeat)
        m_gateway.pipeline().noteUnanswered(request, false);
    if (reply.status / 100 == 3 && reply.has("Location"))
        m_gateway.pipeline().noteRedirect(m_permit, reply.value("Location"));
    GB_CO_TRY(m_filter->start(reply));
    if (reply.status == switchingProtocols)
        co_return co_await relayWebSocket(reply);
    if (m_gateway.gate().policy().network().carriedText)
        followText(reply);

    const bool isWhole = server.isRead() && server.trailers().isEmpty();
    reply.removeConnectionHeaders();
    if (!isWhole)
        reply.setFraming(m_filter->changesBody() ? std::nullopt : server.bodyLength());
    if (!request.acceptsChunks)
        reply.remove("Transfer-Encoding");
    if (!request.keepsAlive)
        reply.set("Connection", "close");
    m_hasReplyStarted = true;
    if (m_gateway.gate().policy().recordsBodies())
        m_replyCopy.emplace(reply, m_begun);
    GB_CO_TRY(co_await m_guest->writeHead(reply, {}, isWhole));
    co_return isWhole ? Result<>() : co_await relayReplyBody();
}

void RequestRelay::followText(const HttpHead &reply)
{
    constexpr qsizetype maxUrlLength = 300;
    const GuestRequest &request = *m_permit.request;
    const QString &host = request.facts.endpoint.host;
    const LogPlace place = m_gateway.delegate().placeOf(m_permit.attempt.number);
    const bool letsPageRead =
        !request.context.pageHost.isEmpty() && request.head.has("Origin") && reply.has("Access-Control-Allow-Origin");
    const TextSource source{.site = siteOf(host),
                            .readerSite = letsPageRead ? siteOf(request.context.pageHost) : QString(),
                            .name = host,
                            .url = place.isPrivate ? QString() : elided(request.facts.url(), maxUrlLength),
                            .session = place.session,
                            .event = place.event};
    m_replyText = m_gateway.services().origins->beginReply(
        source, reply, place.isPrivate ? QStringList() : m_permit.attempt.passwords);
}

Task<Result<>> RequestRelay::deliver(QByteArray bytes)
{
    if (m_replyCopy)
        m_replyCopy->add(bytes);
    if (!m_replyText || bytes.isEmpty())
        co_return co_await m_guest->writeBody(bytes);
    // The guest does not wait for this, and yet no request that it makes can overtake it.
    auto reading = m_gateway.services().origins->read(m_replyText, bytes);
    const Result<> written = co_await m_guest->writeBody(bytes);
    if (!co_await reading)
        m_replyText.reset();
    co_return written;
}

Task<Result<>> RequestRelay::relayReplyBody()
{
    HttpExchange &server = *m_server.exchange;
    while (!server.isRead()) {
        GB_CO_LET(const QByteArray piece, co_await server.readBody());
        if (m_reservedForWindow == 0 && server.bytesRead() > smallBody && !server.ownConnection() &&
            m_gateway.replyWindows().tryReserve(wideWindow)) {
            m_reservedForWindow = wideWindow;
            server.widenWindow(wideWindow);
        }
        // The filter bounds what one piece may unpack to.
        for (qsizetype at = 0; at < piece.size(); at += 2 * smallBody) {
            const QByteArray part = piece.mid(at, 2 * smallBody);
            const auto pass = [&] { return m_filter->pass(part); };
            GB_CO_LET(const QByteArray passed,
                      m_filter->isCostly(part) ? co_await m_gateway.parser().run(pass) : pass());
            m_filter->deliverLinks();
            GB_CO_TRY(co_await deliver(passed));
        }
    }
    GB_CO_TRY(co_await deliver(m_filter->finish()));
    co_return co_await m_guest->writeEnd(m_filter->scrubbed(server.trailers()));
}

Task<Result<>> RequestRelay::relayWebSocket(HttpHead reply)
{
    if (!m_isSent || !m_permit.request->facts.opensWebSocket || !reply.hasToken("Upgrade", "websocket"))
        co_return failure("The server switched to a protocol that was not asked for.");
    m_hasReplyStarted = true;
    GB_CO_TRY(co_await m_guest->writeHead(reply, {}, true));
    const auto server = std::make_shared<WatchedStream>(m_server.upstream.stream, m_permit.secrets.replyScrubber());
    co_await splice(m_guest->ownConnection(), server, m_cancel);
    if (server->sawSecret())
        co_return failure("The server repeated a secret in a WebSocket, which was cut.");
    co_return {};
}

Task<> RequestRelay::answerWith(int status, QString text, QString rule)
{
    const bool asPage = m_permit.attempt.write && m_permit.request->context.navigates;
    const Refusal refusal = Refusal::of(status, text, rule, asPage);
    const bool hasBody = !m_permit.request || m_permit.request->head.method != "HEAD";
    if (co_await m_guest->writeHead(refusal.head, hasBody ? refusal.body : QByteArray(), true))
        co_await m_guest->close();
}

} // namespace glovebox
