#pragma once

#include "network/Connection.h"
#include "network/HttpReader.h"
#include "network/ReplyFilter.h"

namespace glovebox {

/// Carries HTTP/1 for one connection. Each request is parsed, judged, recorded and only then written afresh, so the
/// server reads what the rules read.
class HttpRelay {
public:
    HttpRelay(Connection &connection, std::shared_ptr<Stream> guest, bool isSecure);

    Task<> run();

private:
    struct Exchange;

    /// False if the connection is to end.
    Task<bool> serveNext();
    Task<Result<>> readRequest(Exchange *exchange);
    Task<Decision> judge(Exchange *exchange);
    Task<Result<>> forward(Exchange *exchange);
    Task<Result<>> sendRequest(Exchange *exchange);
    Task<Result<>> relayReply(Exchange *exchange);
    Task<Result<>> relayWebSocket(Exchange *exchange, HttpHead reply);
    Task<> answerWith(int status, QString text, QString rule = {});
    Attempt attemptFor(const Exchange &exchange, const Decision &decision) const;

    Connection &m_connection;
    Gateway &m_gateway;
    std::shared_ptr<Stream> m_guest;
    bool m_isSecure;
    std::optional<Destination> m_destination;
    std::optional<Upstream> m_upstream;
};

} // namespace glovebox
