#pragma once

#include "http/HttpHead.h"
#include "http/Stream.h"

namespace glovebox {

/// One end of a request and its reply, in any version of HTTP. One coroutine may read while another writes.
/// Heads have HTTP/1's form: a Host header, and Transfer-Encoding for a body of unknown length.
class HttpExchange {
public:
    HttpExchange() = default;
    HttpExchange(const HttpExchange &) = delete;
    HttpExchange &operator=(const HttpExchange &) = delete;
    virtual ~HttpExchange() = default;

    /// Passes over interim replies. What is malformed is BadInput.
    virtual Task<Result<HttpHead>> readHead() = 0;
    /// The next piece. Empty only when the message has been read.
    virtual Task<Result<QByteArray>> readBody() = 0;
    /// False if readBody() would still have to wait after this long.
    virtual Task<bool> awaitBody(Milliseconds timeout) = 0;
    virtual bool isRead() const = 0;
    /// As the head declares it.
    virtual std::optional<quint64> bodyLength() const = 0;
    virtual HttpHeaders trailers() const { return {}; }

    /// Tells a client that has asked first to send its body.
    virtual Task<Result<>> writeContinue() = 0;
    /// With the body's start. Unless that is all of it, writeEnd() follows.
    virtual Task<Result<>> writeHead(HttpHead head, QByteArray start, bool isWhole) = 0;
    /// Done when the peer has room for more, so a slow reader slows the writer.
    virtual Task<Result<>> writeBody(QByteArray piece) = 0;
    virtual Task<Result<>> writeEnd(HttpHeaders trailers) = 0;

    /// After a whole reply: nothing more is wanted from the client.
    virtual Task<> close() = 0;
    /// Nothing more passes. With `mayRepeat`, a client learns that it can send its request again.
    virtual void abort(bool mayRepeat) = 0;

    /// Null where the connection is shared with other exchanges.
    virtual std::shared_ptr<Stream> ownConnection() const { return {}; }
    /// Lets the peer send further ahead of the reader, where that is for each exchange to say.
    virtual void widenWindow(int /*bytes*/) {}
    virtual qint64 bytesRead() const = 0;
    virtual qint64 bytesWritten() const = 0;
};

} // namespace glovebox
