#include "web/PageServer.h"

#include "http/HttpReader.h"
#include "http/Socket.h"
#include "http/TlsStream.h"

#include <QFile>
#include <QNetworkProxy>
#include <QTimer>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace glovebox {

namespace {

constexpr qsizetype maxClients = 256;
constexpr qint64 largestHead = 16 * KiB;
constexpr qint64 largestBody = 64 * KiB;
constexpr Milliseconds arrivalTimeout = 30s;
constexpr Milliseconds answerTimeout = 120s;

QString peerAddress(int descriptor)
{
    sockaddr_storage address{};
    socklen_t size = sizeof address;
    getpeername(descriptor, reinterpret_cast<sockaddr *>(&address), &size);
    return QHostAddress(reinterpret_cast<sockaddr *>(&address)).toString();
}

QByteArray bytesOfReply(AgentMessage reply, const HttpHead &request, bool keepsAlive)
{
    HttpHead &head = reply.head;
    head.reason = reasonPhrase(head.status);
    head.setFraming(reply.body.size());
    head.set("Cache-Control", "no-store");
    head.set("Content-Security-Policy",
             "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
             "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'");
    head.set("Cross-Origin-Opener-Policy", "same-origin");
    head.set("Cross-Origin-Resource-Policy", "same-origin");
    head.set("Referrer-Policy", "same-origin");
    head.set("X-Content-Type-Options", "nosniff");
    if (!keepsAlive)
        head.set("Connection", "close");
    return head.serialised() + (request.method == "HEAD" ? "" : reply.body);
}

/// Returns the refusal, if it gets one.
Task<std::optional<AgentMessage>> readPageBody(HttpReader *reader, QByteArray *body)
{
    while (reader->bodyLength().value_or(body->size()) <= largestBody) {
        if (reader->isDone())
            co_return std::nullopt;
        const auto piece = co_await reader->readBody();
        if (!piece)
            co_return AgentMessage::error(400, "Malformed HTTP.");
        *body += *piece;
    }
    co_return AgentMessage::error(413, "The body is over the limit of " + describeSize(largestBody) + '.');
}

} // namespace

struct PageServer::Client {
    CancelToken cut;
    std::shared_ptr<Socket> socket;
    QString peer;
    QTimer deadline;
    /// Its latest request was.
    bool isSignedIn = false;
};

PageServer::PageServer(Routes routes) : m_routes(std::move(routes))
{
    // Else Qt would listen through a SOCKS proxy that the environment names.
    setProxy(QNetworkProxy::NoProxy);
}

Result<> PageServer::useCertificate(const QString &certificateFile, const QString &keyFile, const QString &host)
{
    m_tls.reset(SSL_CTX_new(TLS_server_method()));
    SSL_CTX *const tls = m_tls.get();
    SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
    for (const QString &file : {certificateFile, keyFile}) {
        if (QFile probe(file); !probe.open(QIODevice::ReadOnly))
            return badInput("Cannot read %1: %2.", visibleText(file), probe.errorString());
    }
    if (SSL_CTX_use_certificate_chain_file(tls, QFile::encodeName(certificateFile).constData()) != 1)
        return badInput("%1 is not a certificate in PEM: %2.", visibleText(certificateFile), takeOpenSslError());
    if (SSL_CTX_use_PrivateKey_file(tls, QFile::encodeName(keyFile).constData(), SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(tls) != 1)
        return badInput("%1 is not that certificate's key, in PEM: %2.", visibleText(keyFile), takeOpenSslError());
    X509 *const certificate = SSL_CTX_get0_certificate(tls);
    if (X509_check_host(certificate, qPrintable(host), 0, X509_CHECK_FLAG_NEVER_CHECK_SUBJECT, nullptr) != 1)
        return badInput("%1 is not a certificate for %2.", visibleText(certificateFile), host);
    if (X509_cmp_current_time(X509_get0_notAfter(certificate)) <= 0)
        return badInput("The certificate in %1 has expired.", visibleText(certificateFile));
    return {};
}

void PageServer::incomingConnection(qintptr descriptor)
{
    const int number = static_cast<int>(descriptor);
    const int on = 1;
    setsockopt(number, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    const auto client = m_clients.emplace_back(std::make_shared<Client>());
    client->socket = std::make_shared<Socket>(number, client->cut);
    client->peer = peerAddress(number);
    // Strangers give way first, so that they cannot push an approver out. The new one is always among them.
    if (m_clients.size() > maxClients) {
        const auto stranger = std::ranges::find(m_clients, false, &Client::isSignedIn);
        (*stranger)->cut.cancel();
        m_clients.erase(stranger);
    }
    detach(serve(client));
}

Task<> PageServer::serve(std::shared_ptr<Client> client)
{
    connect(&client->deadline, &QTimer::timeout, &client->deadline, [cut = client->cut] { cut.cancel(); });
    client->deadline.start(arrivalTimeout);
    std::shared_ptr<Stream> stream = client->socket;
    if (m_tls) {
        OpenSslPointer<SSL> session(SSL_new(m_tls.get()));
        SSL_set_accept_state(session.get());
        stream = (co_await TlsStream::handshake(stream, std::move(session))).value_or(nullptr);
    }
    while (stream && co_await serveRequest(client, stream)) {
    }
    if (stream) {
        client->deadline.start(2s);
        co_await stream->finishWriting();
        // Closing on a client that is still sending would reset the connection, and lose it the reply.
        while (!(co_await client->socket->read()).value_or(QByteArray()).isEmpty()) {
        }
    }
    m_clients.removeOne(client);
}

Task<bool> PageServer::serveRequest(std::shared_ptr<Client> client, std::shared_ptr<Stream> stream)
{
    client->deadline.start(arrivalTimeout);
    HttpReader reader(stream, HttpReader::Kind::Request, largestHead);
    const auto head = co_await reader.readHead();
    if (!head && head.error().kind != ErrorKind::BadInput)
        co_return false;
    PageRequest request{.head = head.value_or(HttpHead()), .peer = client->peer};
    std::optional<AgentMessage> reply =
        head ? m_routes.screen(request)
             : AgentMessage::error(reader.wasOverlong() ? 431 : 400, "The request's head is malformed, or too long.");
    client->isSignedIn = m_routes.isSignedIn(request);
    if (!reply)
        reply = co_await readPageBody(&reader, &request.body);
    const bool keepsAlive = !reply && request.head.keepsAlive();
    client->deadline.start(answerTimeout);
    if (!reply)
        reply = co_await m_routes.answer(request);
    const auto written = co_await stream->write(bytesOfReply(*reply, request.head, keepsAlive));
    co_return written &&keepsAlive;
}

} // namespace glovebox
