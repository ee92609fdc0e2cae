#pragma once

#include "http/Stream.h"

#include <map>

struct nghttp2_session;

namespace glovebox {

class Http2Stream;

/// One HTTP/2 connection, as its server or its client. nghttp2 does the framing, and refuses what is malformed.
class Http2Session : public std::enable_shared_from_this<Http2Session> {
public:
    /// Gets each request's stream once its head is there.
    using Acceptor = std::function<void(const std::shared_ptr<Http2Stream> &)>;

    static constexpr QByteArrayView preface{"PRI * HTTP/2.0\r\n"};

    /// With an acceptor it is the server, and with none the client.
    explicit Http2Session(std::shared_ptr<Stream> transport, Acceptor accept = {});
    ~Http2Session();
    Http2Session(const Http2Session &) = delete;
    Http2Session &operator=(const Http2Session &) = delete;

    /// Moves frames until the connection ends, which ends every stream.
    Task<> run();
    /// For a client: false once the connection is over, or the server has said that it soon will be.
    bool takesRequests() const;

    // For its streams.
    nghttp2_session *handle() const { return m_session; }
    void add(int id, std::shared_ptr<Http2Stream> stream) { m_streams[id] = std::move(stream); }
    /// Starts to send what has been submitted.
    void flush();

private:
    struct Callbacks;

    Task<Result<>> receive();
    Task<> send();
    void end(const Error &why);

    std::shared_ptr<Stream> m_transport;
    Acceptor m_accept;
    nghttp2_session *m_session = nullptr;
    std::map<int, std::shared_ptr<Http2Stream>> m_streams;
    /// They are accepted after nghttp2 has returned, since it may not be called back into.
    std::vector<std::shared_ptr<Http2Stream>> m_arrived;
    bool m_isSending = false;
    bool m_hasEnded = false;
};

} // namespace glovebox
