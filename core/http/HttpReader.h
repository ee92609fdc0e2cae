#pragma once

#include "base/Units.h"
#include "http/HttpHead.h"
#include "http/Stream.h"

namespace glovebox {

/// Reads one HTTP/1 message from a stream, and leaves what follows it unread. What is malformed is BadInput.
class HttpReader {
public:
    enum class Kind { Request, Reply, ReplyWithoutBody };

    HttpReader(std::shared_ptr<Stream> stream, Kind kind, quint32 maxHeadLength = 128 * KiB);
    ~HttpReader();

    /// NotFound if the stream ends before the message starts.
    Task<Result<HttpHead>> readHead(Milliseconds timeout = noTimeout);
    /// The next piece of the body, without its chunk framing. Empty only when the message is done.
    Task<Result<QByteArray>> readBody();

    bool isDone() const;
    /// As the head declares it.
    std::optional<quint64> bodyLength() const;
    bool endsWithConnection() const;
    /// After a failure: whether the head, or a line between chunks, was too long.
    bool wasOverlong() const { return m_wasOverlong; }

    class Parser;

private:
    Task<Result<>> advance(Milliseconds timeout);

    std::shared_ptr<Stream> m_stream;
    std::unique_ptr<Parser> m_parser;
    QByteArray m_pending;
    bool m_needsMore = true;
    quint32 m_maxHeadLength;
    bool m_isAtStatusLine;
    bool m_wasOverlong = false;
};

QByteArray reasonPhrase(int status);

} // namespace glovebox
