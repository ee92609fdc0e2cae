#pragma once

#include "http/AgentExchange.h"
#include "http/OpenSsl.h"

#include <QTcpServer>

namespace glovebox {

class Stream;

struct PageRequest {
    HttpHead head;
    QByteArray body;
    /// The address that it came from, which may be a proxy's.
    QString peer;
};

/// HTTP/1.1 for the approvers' page, with or without TLS, for clients that may be anyone. It outlives its connections.
class PageServer : public QTcpServer {
public:
    struct Routes {
        /// Sees the head before the body is read, and may refuse.
        std::function<std::optional<AgentMessage>(const PageRequest &)> screen;
        std::function<bool(const PageRequest &)> isSignedIn;
        std::function<Task<AgentMessage>(PageRequest)> answer;
    };

    explicit PageServer(Routes routes);

    /// Both are PEM files. The certificate's may go on with its chain.
    Result<> useCertificate(const QString &certificateFile, const QString &keyFile, const QString &host);

protected:
    void incomingConnection(qintptr descriptor) override;

private:
    struct Client;

    Task<> serve(std::shared_ptr<Client> client);
    /// False if the connection is to end.
    Task<bool> serveRequest(std::shared_ptr<Client> client, std::shared_ptr<Stream> stream);

    Routes m_routes;
    OpenSslPointer<SSL_CTX> m_tls;
    /// The oldest first.
    QList<std::shared_ptr<Client>> m_clients;
};

} // namespace glovebox
