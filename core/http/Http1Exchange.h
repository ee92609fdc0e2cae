#pragma once

#include "http/HttpExchange.h"
#include "http/HttpReader.h"
#include "http/Socket.h"

namespace glovebox {

/// An exchange that has its connection to itself. It is a client's if it writes first. Trailers are dropped.
class Http1Exchange : public HttpExchange {
public:
    /// `stream` is the socket, or TLS on it.
    Http1Exchange(std::shared_ptr<Socket> socket, std::shared_ptr<Stream> stream);

    Task<Result<HttpHead>> readHead() override;
    Task<Result<QByteArray>> readBody() override { return m_reader->readBody(); }
    Task<bool> awaitBody(Milliseconds /*timeout*/) override { co_return true; }
    bool isRead() const override { return m_reader && m_reader->isDone(); }
    std::optional<quint64> bodyLength() const override { return m_reader->bodyLength(); }

    Task<Result<>> writeContinue() override { return m_stream->write("HTTP/1.1 100 Continue\r\n\r\n"); }
    Task<Result<>> writeHead(HttpHead head, QByteArray start, bool isWhole) override;
    Task<Result<>> writeBody(QByteArray piece) override { return m_stream->write(m_inChunks ? asChunk(piece) : piece); }
    Task<Result<>> writeEnd(HttpHeaders trailers) override;

    Task<> close() override { return m_stream->finishWriting(); }
    void abort(bool mayRepeat) override;

    std::shared_ptr<Stream> ownConnection() const override { return m_stream; }
    qint64 bytesRead() const override { return m_socket->bytesRead() - m_readBefore; }
    qint64 bytesWritten() const override { return m_socket->bytesWritten() - m_writtenBefore; }

    /// Both messages have passed whole, and the peer will take another.
    bool leavesConnectionUsable() const { return m_peerStays && m_isWritten && isRead(); }

private:
    std::shared_ptr<Socket> m_socket;
    std::shared_ptr<Stream> m_stream;
    qint64 m_readBefore;
    qint64 m_writtenBefore;
    HttpReader::Kind m_expected = HttpReader::Kind::Request;
    std::optional<HttpReader> m_reader;
    bool m_inChunks = false;
    bool m_isWritten = false;
    bool m_peerStays = false;
};

} // namespace glovebox
