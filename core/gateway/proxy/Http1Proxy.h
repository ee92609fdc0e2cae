#pragma once

#include "gateway/proxy/Connection.h"
#include "gateway/proxy/ReplyFilter.h"
#include "http/HttpReader.h"

namespace glovebox {

/// Carries HTTP/1 for one connection. Each request is parsed, given a permit by the pipeline, and only then written
/// afresh, so the server reads what the rules read.
class Http1Proxy {
public:
    Http1Proxy(Connection &connection, std::shared_ptr<Stream> guest, bool isSecure);

    Task<> run();

private:
    struct Exchange;

    /// False if the connection is to end.
    Task<bool> serveNext();
    Task<Result<GuestRequest>> readRequest(Exchange *exchange);
    Task<Result<Permit>> admitNext(Exchange *exchange);
    Task<Result<>> forward(Exchange *exchange);
    Task<Result<>> sendRequest(Exchange *exchange);
    Task<Result<>> writeRequest(Exchange *exchange, std::shared_ptr<Stream> server);
    Task<Result<>> relayReply(Exchange *exchange);
    Task<Result<>> relayWebSocket(Exchange *exchange, HttpHead reply);
    Task<> answerWith(const Permit *permit, int status, QString text, QString rule = {});

    Connection &m_connection;
    Gateway &m_gateway;
    std::shared_ptr<Stream> m_guest;
    bool m_isSecure;
    std::optional<Upstream> m_upstream;
};

} // namespace glovebox
