#pragma once

#include "gateway/proxy/BodyCopy.h"
#include "gateway/proxy/Connection.h"
#include "gateway/proxy/ReplyFilter.h"

namespace glovebox {

/// Carries one request and its reply. The request is parsed, given a permit by the pipeline, and only then written
/// afresh, so the server reads what the rules read.
class RequestRelay : public Carrier {
public:
    /// `cancel` ends this request: it is the connection's for HTTP/1, and the stream's for HTTP/2.
    RequestRelay(Connection &connection, std::shared_ptr<HttpExchange> guest, CancelToken cancel);
    ~RequestRelay() override;
    RequestRelay(const RequestRelay &) = delete;
    RequestRelay &operator=(const RequestRelay &) = delete;

    /// False if a connection that the request had to itself is to end.
    Task<bool> run();
    /// Cuts the request unless it is still allowed.
    void review() const;

    CancelToken cancelToken() const override { return m_cancel; }
    bool isMapped() const override { return m_connection.isMapped(); }
    Task<> watchGuest(CancelToken done) const override;
    void setHeld(bool isHeld) override;
    void cutIfAbandoned() const override;
    void keepWhile(std::function<bool()> isAllowed) override { m_isStillAllowed = std::move(isAllowed); }
    Task<> locate(Decision *decision) override { return m_connection.locate(decision, m_cancel); }

private:
    Task<Result<Permit>> admit();
    Task<Result<GuestRequest>> readRequest();
    Task<Result<>> forward();
    Task<Result<>> exchangeMessages();
    Task<Result<>> sendRequest();
    Task<Result<>> writeRequest();
    Task<Result<>> relayReply();
    void followText(const HttpHead &reply);
    Task<Result<>> relayReplyBody();
    Task<Result<>> deliver(QByteArray bytes);
    Task<Result<>> relayWebSocket(HttpHead reply);
    Task<> answerWith(int status, QString text, QString rule = {});
    void cut() const;

    Connection &m_connection;
    Gateway &m_gateway;
    std::shared_ptr<HttpExchange> m_guest;
    CancelToken m_cancel;
    /// Set while bytes may flow on the strength of an earlier verdict.
    std::function<bool()> m_isStillAllowed;
    LoadTracker::Ticket m_load;
    Permit m_permit;
    ServerPool::Loan m_server;
    std::optional<ReplyFilter> m_filter;
    std::optional<BodyCopy> m_replyCopy;
    /// Set while the text of the reply is being noted.
    std::shared_ptr<OriginTracker::Reply> m_replyText;
    ConnectionOutcome m_outcome;
    Milliseconds m_begun{0};
    qint64 m_reservedForBody = 0;
    qint64 m_reservedForWindow = 0;
    bool m_isSent = false;
    bool m_hasServerStoppedReading = false;
    bool m_hasReplyStarted = false;
};

} // namespace glovebox
