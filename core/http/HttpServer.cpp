#include "http/HttpServer.h"

#include "http/HttpReader.h"
#include "http/Socket.h"

#include <QNetworkProxy>
#include <QTimer>
#include <QUrl>

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

namespace glovebox {

namespace {

constexpr qsizetype maxClients = 2048;
constexpr qsizetype maxRequestsOfToken = 64;
constexpr Milliseconds arrivalTimeout = 30s;
constexpr Milliseconds idleTimeout = 120s;

QByteArray responseHead(HttpHead head)
{
    if (head.reason.isEmpty())
        head.reason = reasonPhrase(head.status);
    head.set("Cache-Control", "no-store");
    head.set("X-Content-Type-Options", "nosniff");
    return head.serialised();
}

QByteArray responseBytes(AgentMessage response, const HttpHead &request, bool keepsAlive)
{
    if (response.head.status != 204)
        response.head.setFraming(response.body.size());
    if (!keepsAlive)
        response.head.set("Connection", "close");
    return responseHead(response.head) + (request.method == "HEAD" ? "" : response.body);
}

QByteArray eventChunk(const QByteArray &data)
{
    return data.isEmpty() ? data : asChunk("event: message\ndata: " + data + "\n\n");
}

Task<> sendTo(std::shared_ptr<Socket> socket, QByteArray bytes)
{
    std::ignore = co_await socket->write(std::move(bytes));
}

/// Returns whether another request has begun. If the client leaves before it is `answered`, that cancels `gone`.
Task<bool> awaitNextRequest(std::shared_ptr<Socket> socket, CancelToken gone, CancelToken answered)
{
    const QByteArray start = (co_await socket->read()).value_or(QByteArray());
    socket->unread(start);
    while (!start.isEmpty() && !socket->hasPeerFinished() && co_await sleepFor(200ms, answered)) {
    }
    if (!answered.isCancelled())
        gone.cancel();
    co_return !start.isEmpty();
}

} // namespace

struct HttpServer::Client {
    CancelToken cut;
    std::shared_ptr<Socket> socket;
    /// Set from a request's passing the screening until its response has been taken.
    QByteArray token;
};

HttpServer::HttpServer(Routes routes) : m_routes(std::move(routes))
{
    // Else Qt would listen through a SOCKS proxy that the environment names.
    setProxy(QNetworkProxy::NoProxy);
}

QString HttpServer::origin() const
{
    QUrl url("http://127.0.0.1");
    if (!serverAddress().isEqual(QHostAddress::Any, QHostAddress::ConvertUnspecifiedAddress))
        url.setHost(serverAddress().toString());
    url.setPort(serverPort());
    return url.toString();
}

void HttpServer::incomingConnection(qintptr descriptor)
{
    const int on = 1;
    setsockopt(static_cast<int>(descriptor), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    const auto client = m_clients.emplace_back(std::make_shared<Client>());
    client->socket = std::make_shared<Socket>(static_cast<int>(descriptor), client->cut);
    // Connections that only wait give way, so that no client can shut others out. The new one is the last resort.
    if (m_clients.size() > maxClients) {
        const auto idle = std::ranges::find_if(m_clients, [](const auto &one) { return one->token.isEmpty(); });
        (*idle)->cut.cancel();
        m_clients.erase(idle);
    }
    detach(serve(client));
}

Task<> HttpServer::serve(std::shared_ptr<Client> client)
{
    const auto socket = client->socket;
    QTimer deadline;
    connect(&deadline, &QTimer::timeout, &deadline, [cut = client->cut] { cut.cancel(); });
    for (bool hasRequest = true; hasRequest;) {
        deadline.start(arrivalTimeout);
        HttpReader reader(socket, HttpReader::Kind::Request, largestAgentHeaders);
        AgentMessage request;
        auto refusal = co_await readRequest(client.get(), &reader, &request);
        deadline.stop();
        if (!refusal && request.isForCdp() && request.head.hasToken("Upgrade", "websocket")) {
            refusal = co_await upgrade(client.get(), request);
            if (!refusal)
                break;
        }
        if (refusal) {
            client->token.clear();
            deadline.start(2s);
            co_await sendTo(socket, responseBytes(*refusal, request.head, false));
            co_await socket->finishWriting();
            // Closing on a client that is still sending would reset the connection, and lose it the response.
            while (!(co_await socket->read()).value_or(QByteArray()).isEmpty()) {
            }
            break;
        }

        const auto isStream = std::make_shared<bool>(false);
        const auto sendEvent = [socket, isStream](const QByteArray &data) {
            HttpHead head{.status = 200, .headers = {{"Content-Type", "text/event-stream"}}};
            head.setFraming(std::nullopt);
            detach(sendTo(socket, (std::exchange(*isStream, true) ? "" : responseHead(head)) + eventChunk(data)));
        };
        const CancelToken gone;
        const CancelToken answered;
        Task<bool> next = awaitNextRequest(socket, gone, answered);
        const HttpHead head = request.head;
        AgentMessage response = co_await m_routes.answer({std::move(request), gone, sendEvent});
        answered.cancel();
        deadline.start(idleTimeout);
        // An idle connection does not count against its token, so it must hold nothing large.
        co_await sendTo(socket, *isStream ? eventChunk(std::exchange(response.body, {})) + lastChunk
                                          : responseBytes(std::move(response), head, head.keepsAlive()));
        client->token.clear();
        if (!head.keepsAlive())
            client->cut.cancel();
        hasRequest = co_await next && !client->cut.isCancelled();
    }
    m_clients.removeOne(client);
}

Task<std::optional<AgentMessage>> HttpServer::upgrade(Client *client, AgentMessage request)
{
    const auto lent = std::make_shared<Descriptor>(fcntl(client->socket->descriptor(), F_DUPFD_CLOEXEC, 0));
    const AgentMessage response = co_await m_routes.answer({.request = std::move(request), .socket = lent});
    co_return response.head.status == 101 ? std::nullopt : std::optional(response);
}

Task<std::optional<AgentMessage>> HttpServer::readRequest(Client *client, HttpReader *reader, AgentMessage *request)
{
    const auto unreadable = [reader](const Error &error) {
        return reader->wasOverlong() ? AgentMessage::error(431, "The headers are over the limit of " +
                                                                    describeSize(largestAgentHeaders) + '.')
                                     : AgentMessage::error(400, "Malformed HTTP. " + error.message);
    };
    const auto tooLarge = [] {
        return AgentMessage::error(413, "The body is over the limit of " + describeSize(largestAgentRequest) + '.');
    };
    const auto head = co_await reader->readHead();
    if (!head)
        co_return unreadable(head.error());
    request->head = *head;
    if (reader->bodyLength().value_or(0) > largestAgentRequest)
        co_return tooLarge();
    if (auto refusal = m_routes.screen(*request))
        co_return refusal;
    const QByteArray token = request->token();
    if (std::ranges::count(m_clients, token, &Client::token) >= maxRequestsOfToken)
        co_return AgentMessage::error(429, formatted("This sandbox has %1 requests open.", maxRequestsOfToken));
    client->token = token;
    if (head->hasToken("Expect", "100-continue"))
        co_await sendTo(client->socket, "HTTP/1.1 100 Continue\r\n\r\n");
    while (!reader->isDone()) {
        const auto piece = co_await reader->readBody();
        if (!piece)
            co_return unreadable(piece.error());
        request->body += *piece;
        if (request->body.size() > largestAgentRequest)
            co_return tooLarge();
    }
    co_return std::nullopt;
}

} // namespace glovebox
