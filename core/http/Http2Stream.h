#pragma once

#include "http/Http2Session.h"
#include "http/HttpExchange.h"

namespace glovebox {

/// An exchange on an HTTP/2 connection. Only what has been read from it is sent again, so one that waits holds up no
/// other.
class Http2Stream : public HttpExchange, public std::enable_shared_from_this<Http2Stream> {
public:
    /// A server's, for a request that is arriving.
    Http2Stream(std::shared_ptr<Http2Session> session, int id) : m_session(std::move(session)), m_id(id) {}
    /// A client's, which opens with writeHead(). `scheme` is "http" or "https".
    Http2Stream(std::shared_ptr<Http2Session> session, QByteArray scheme)
        : m_session(std::move(session)), m_scheme(std::move(scheme))
    {
    }

    Task<Result<HttpHead>> readHead() override;
    Task<Result<QByteArray>> readBody() override;
    Task<bool> awaitBody(Milliseconds timeout) override;
    bool isRead() const override { return m_hasAllArrived && m_incoming.isEmpty(); }
    std::optional<quint64> bodyLength() const override;
    HttpHeaders trailers() const override { return m_trailers; }

    Task<Result<>> writeContinue() override;
    Task<Result<>> writeHead(HttpHead head, QByteArray start, bool isWhole) override;
    Task<Result<>> writeBody(QByteArray piece) override;
    Task<Result<>> writeEnd(HttpHeaders trailers) override;

    Task<> close() override;
    void abort(bool mayRepeat) override;

    void widenWindow(int bytes) override;
    qint64 bytesRead() const override { return m_bytesRead; }
    qint64 bytesWritten() const override { return m_bytesWritten; }

    /// Cancelled if it ends before this side has sent all.
    const CancelToken &lost() const { return m_lost; }

    // For its session.
    /// False if the block grows too large.
    bool takeHeader(const QByteArray &name, const QByteArray &value);
    void endHeaders();
    void takeData(const QByteArray &data);
    void takeEnd();
    void noteEndSent();
    void end(const Error &why);

private:
    struct BodySource;

    Task<Result<>> drain();
    void reset(quint32 code);

    std::shared_ptr<Http2Session> m_session;
    int m_id = 0;
    QByteArray m_scheme;
    Notifier m_changed;
    CancelToken m_lost;
    /// Set once no more frames pass.
    std::optional<Error> m_ending;

    HttpHeaders m_block;
    qsizetype m_blockSize = 0;
    std::optional<HttpHead> m_head;
    QByteArray m_incoming;
    HttpHeaders m_trailers;
    bool m_hasAllArrived = false;
    qint64 m_bytesRead = 0;

    QByteArray m_outgoing;
    /// Set once `m_outgoing` is the last of the body.
    std::optional<HttpHeaders> m_outgoingTrailers;
    bool m_isAllSent = false;
    qint64 m_bytesWritten = 0;
};

} // namespace glovebox
