#pragma once

#include "http/HttpHead.h"
#include "http/Stream.h"
#include "http/TlsServer.h"
#include "keys/CertificateAuthority.h"

#include <QTcpServer>

namespace glovebox::test {

/// Hands each connection to loopback to a function, as a descriptor.
class LoopbackListener : public QTcpServer {
public:
    explicit LoopbackListener(std::function<void(int)> accept);

protected:
    void incomingConnection(qintptr descriptor) override { m_accept(static_cast<int>(descriptor)); }

private:
    std::function<void(int)> m_accept;
};

std::shared_ptr<TlsServer> tlsServerOf(const std::shared_ptr<CertificateAuthority> &authority,
                                       QByteArrayView protocols = onlyHttp1);

struct ReceivedRequest {
    HttpHead head;
    QByteArray body;
};

QByteArray httpReply(const QByteArray &body, const QByteArray &headers = {}, const QByteArray &status = "200 OK");

/// A web server on loopback that keeps all that it receives. After a 101 it echoes, and after a CONNECT it serves on.
class MockServer {
public:
    /// Returns the reply in pieces, which are sent apart. With none, the server hangs up.
    using Handler = std::function<QByteArrayList(const ReceivedRequest &)>;

    struct State {
        Handler handler = [](const ReceivedRequest &) { return QByteArrayList{httpReply("hello")}; };
        /// If set, TLS is answered with a certificate from here, for `certifiedName` or else the name asked for.
        std::shared_ptr<TlsServer> tls;
        QString certifiedName;
        QList<ReceivedRequest> requests;
        int connections = 0;
        CancelToken stopped;
    };

    MockServer();
    ~MockServer() { m_state->stopped.cancel(); }

    State *operator->() const { return m_state.get(); }
    void stopListening() { m_listener.close(); }
    quint16 port() const { return m_listener.serverPort(); }
    QString address() const { return formatted("127.0.0.1:%1", port()); }
    /// "METHOD host target" for each request.
    QStringList requestLines() const;

private:
    std::shared_ptr<State> m_state = std::make_shared<State>();
    LoopbackListener m_listener;
};

} // namespace glovebox::test
