#include "engine/SetupProxy.h"

#include "base/Url.h"
#include "http/Dialer.h"
#include "http/HttpReader.h"
#include "rpc/UnixSocket.h"

#include <QFile>

#include <fcntl.h>
#include <sys/stat.h>

namespace glovebox {

namespace {

/// One connection of the script's, which carries one request or one tunnel.
struct SetupConnection {
    std::shared_ptr<const Dialer> dialer;
    std::shared_ptr<Socket> client;
    CancelToken cancel;
};

Task<Result<>> relaySetupTunnel(SetupConnection connection, HttpHead request)
{
    GB_CO_LET(const Destination destination, co_await connection.dialer->locatePublic(request.target, httpsPort));
    GB_CO_LET(const Upstream server,
              co_await connection.dialer->connect(destination, Dialer::Protocol::Raw, connection.cancel));
    GB_CO_TRY(co_await connection.client->write("HTTP/1.1 200 OK\r\n\r\n"));
    co_await splice(connection.client, server.stream, connection.cancel);
    co_return {};
}

Task<Result<>> relaySetupRequest(SetupConnection connection, HttpHead request, HttpReader *reader)
{
    const auto url = Url::parse(request.target);
    if (!url || url->scheme != "http")
        co_return badInput("A proxy takes CONNECT, or a request for an http:// address.");
    const QByteArray &authority = url->authority;
    GB_CO_LET(const Destination destination, co_await connection.dialer->locatePublic(authority, httpPort));
    GB_CO_LET(const Upstream server,
              co_await connection.dialer->connect(destination, Dialer::Protocol::Http, connection.cancel));

    request.target =
        (destination.viaProxy ? "http://" + destination.endpoint.toString().toLatin1() : "") + url->target();
    request.removeConnectionHeaders();
    request.set("Host", authority);
    request.set("Connection", "close");
    if (destination.viaProxy && !connection.dialer->proxyAuthorization().isEmpty())
        request.set("Proxy-Authorization", connection.dialer->proxyAuthorization());
    const bool isChunked = !reader->isDone() && !reader->bodyLength();
    if (!reader->isDone())
        request.setFraming(reader->bodyLength());
    GB_CO_TRY(co_await server.stream->write(request.serialised()));
    while (!reader->isDone()) {
        GB_CO_LET(const QByteArray piece, co_await reader->readBody());
        GB_CO_TRY(co_await server.stream->write(isChunked ? asChunk(piece) : piece));
    }
    if (isChunked)
        GB_CO_TRY(co_await server.stream->write(lastChunk));
    // Nothing more goes the other way, where it would be a request that was not checked.
    while (true) {
        const Result<QByteArray> piece = co_await server.stream->read();
        if (!piece || piece->isEmpty() || !co_await connection.client->write(*piece))
            co_return {};
    }
}

Task<> serveSetupConnection(SetupConnection connection)
{
    HttpReader reader(connection.client, HttpReader::Kind::Request);
    const Result<HttpHead> request = co_await reader.readHead(60s);
    if (!request)
        co_return;
    const Result<> relayed = co_await (request->method == "CONNECT" ? relaySetupTunnel(connection, *request)
                                                                    : relaySetupRequest(connection, *request, &reader));
    if (relayed)
        co_return;
    const QByteArray text = "Glovebox: " + relayed.error().message.toUtf8() + '\n';
    const bool isRefused = relayed.error().kind == ErrorKind::Refused;
    HttpHead reply{.status = isRefused ? 403 : 502, .reason = isRefused ? "Forbidden" : "Bad Gateway"};
    reply.set("Connection", "close");
    reply.setFraming(text.size());
    std::ignore = co_await connection.client->write(reply.serialised() + text);
}

class SetupProxy : public QObject {
public:
    SetupProxy(std::unique_ptr<QLocalServer> listener, std::shared_ptr<const Dialer> dialer)
        : m_listener(std::move(listener)), m_dialer(std::move(dialer))
    {
        connect(m_listener.get(), &QLocalServer::newConnection, this, &SetupProxy::accept);
    }

    ~SetupProxy() override
    {
        for (const auto &[client, cancel] : m_open)
            cancel.cancel();
    }

private:
    void accept()
    {
        constexpr size_t maxConnections = 256;
        while (const std::unique_ptr<QLocalSocket> socket{m_listener->nextPendingConnection()}) {
            std::erase_if(m_open, [](const auto &one) { return one.first.expired(); });
            const int descriptor = m_open.size() < maxConnections
                                       ? fcntl(static_cast<int>(socket->socketDescriptor()), F_DUPFD_CLOEXEC, 0)
                                       : -1;
            if (descriptor < 0)
                continue;
            fcntl(descriptor, F_SETFL, O_NONBLOCK);
            const CancelToken cancel;
            const auto client = std::make_shared<Socket>(descriptor, cancel);
            m_open.emplace_back(client, cancel);
            detach(serveSetupConnection({m_dialer, client, cancel}));
        }
    }

    std::unique_ptr<QLocalServer> m_listener;
    std::shared_ptr<const Dialer> m_dialer;
    std::vector<std::pair<std::weak_ptr<Socket>, CancelToken>> m_open;
};

} // namespace

Result<std::shared_ptr<QObject>> openSetupProxy(const Home &home, const QString &socketPath)
{
    GB_LET(const NetworkConfig config, NetworkConfig::load(NetworkConfig::fileIn(home)));
    GB_LET(const auto dialer, Dialer::create(config, resolveWithSystem, std::make_shared<OwnAddresses>()));
    GB_LET(auto listener, listenOnSocket(socketPath));
    // The build runs under subordinate ids, in a folder that is closed to everyone else.
    if (chmod(QFile::encodeName(socketPath).constData(), DEFFILEMODE) != 0)
        return systemFailure("Cannot open " + visibleText(socketPath));
    return std::make_shared<SetupProxy>(std::move(listener), dialer);
}

} // namespace glovebox
