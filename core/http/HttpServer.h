#pragma once

#include "http/AgentExchange.h"

#include <QTcpServer>

namespace glovebox {

class HttpReader;

/// A small HTTP/1.1 server whose handlers may take as long as a person does. It outlives its connections.
class HttpServer : public QTcpServer {
public:
    struct Routes {
        /// Sees the head before the body is read, and may answer at once. It passes only requests with a valid token.
        std::function<std::optional<AgentMessage>(const AgentMessage &)> screen;
        std::function<Task<AgentMessage>(AgentExchange)> answer;
    };

    explicit HttpServer(Routes routes);

    /// As in "http://127.0.0.1:8080".
    QString origin() const;

protected:
    void incomingConnection(qintptr descriptor) override;

private:
    struct Client;

    Task<> serve(std::shared_ptr<Client> client);
    /// Lends the connection to the handler. Returns its refusal, if it does not take it over.
    Task<std::optional<AgentMessage>> upgrade(Client *client, AgentMessage request);
    /// Returns the refusal, if the request gets one.
    Task<std::optional<AgentMessage>> readRequest(Client *client, HttpReader *reader, AgentMessage *request);

    Routes m_routes;
    /// The oldest first.
    QList<std::shared_ptr<Client>> m_clients;
};

} // namespace glovebox
