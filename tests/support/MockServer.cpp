#include "support/MockServer.h"

#include "http/HttpReader.h"
#include "http/Socket.h"
#include "http/TlsStream.h"

namespace glovebox::test {

namespace {

Task<Result<std::shared_ptr<Stream>>> answerTls(std::shared_ptr<MockServer::State> state,
                                                std::shared_ptr<Stream> stream)
{
    GB_CO_LET(const QByteArray first, co_await stream->read());
    stream->unread(first);
    if (!state->tls || !first.startsWith('\x16'))
        co_return stream;
    GB_CO_LET(const QString asked, co_await peekServerName(stream));
    GB_CO_LET(auto session,
              co_await state->tls->sessionFor(state->certifiedName.isEmpty() ? asked : state->certifiedName));
    co_return co_await TlsStream::handshake(stream, std::move(session));
}

Task<Result<>> serveMock(std::shared_ptr<MockServer::State> state, std::shared_ptr<Stream> socket)
{
    GB_CO_LET(const auto stream, co_await answerTls(state, socket));
    while (true) {
        HttpReader reader(stream, HttpReader::Kind::Request);
        ReceivedRequest request;
        GB_CO_LET(request.head, co_await reader.readHead());
        state->requests += request;
        const qsizetype index = state->requests.size() - 1;
        while (!reader.isDone()) {
            GB_CO_LET(const QByteArray piece, co_await reader.readBody());
            request.body += piece;
        }
        state->requests[index] = request;

        const QByteArrayList pieces = state->handler(request);
        for (const QByteArray &piece : pieces) {
            GB_CO_TRY(co_await stream->write(piece));
            if (pieces.size() > 1)
                co_await sleepFor(10ms);
        }
        if (pieces.isEmpty() || pieces.first().startsWith("HTTP/1.0"))
            co_return {};
        if (request.head.method == "CONNECT")
            co_return co_await serveMock(state, stream);
        while (pieces.first().startsWith("HTTP/1.1 101")) {
            GB_CO_LET(const QByteArray bytes, co_await stream->read());
            if (bytes.isEmpty() || !co_await stream->write(bytes))
                co_return {};
        }
    }
}

} // namespace

LoopbackListener::LoopbackListener(std::function<void(int)> accept) : m_accept(std::move(accept))
{
    setListenBacklogSize(1024);
    if (!listen(QHostAddress::LocalHost))
        qFatal("Cannot listen on loopback.");
}

std::shared_ptr<TlsServer> tlsServerOf(const std::shared_ptr<CertificateAuthority> &authority, QByteArrayView protocols)
{
    return std::make_shared<TlsServer>(std::bind_front(&CertificateAuthority::issue, authority), protocols);
}

QByteArray httpReply(const QByteArray &body, const QByteArray &headers, const QByteArray &status)
{
    return "HTTP/1.1 " + status + "\r\n" + headers + "Content-Length: " + QByteArray::number(body.size()) + "\r\n\r\n" +
           body;
}

MockServer::MockServer()
    : m_listener([state = m_state](int descriptor) {
          ++state->connections;
          detach(serveMock(state, std::make_shared<Socket>(descriptor, state->stopped)));
      })
{
}

QStringList MockServer::requestLines() const
{
    QStringList lines;
    for (const ReceivedRequest &request : std::as_const(m_state->requests))
        lines += request.head.method + ' ' + request.head.value("Host") + ' ' + request.head.target;
    return lines;
}

} // namespace glovebox::test
