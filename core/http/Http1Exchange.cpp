#include "http/Http1Exchange.h"

namespace glovebox {

Http1Exchange::Http1Exchange(std::shared_ptr<Socket> socket, std::shared_ptr<Stream> stream)
    : m_socket(std::move(socket)),
      m_stream(std::move(stream)),
      m_readBefore(m_socket->bytesRead()),
      m_writtenBefore(m_socket->bytesWritten())
{
}

Task<Result<HttpHead>> Http1Exchange::readHead()
{
    constexpr Milliseconds maxIdleTime = 5min;
    constexpr int switchingProtocols = 101;
    HttpHead head;
    do {
        m_reader.emplace(m_stream, m_expected);
        GB_CO_LET(head, co_await m_reader->readHead(m_expected == HttpReader::Kind::Request ? maxIdleTime : noTimeout));
    } while (head.status / 100 == 1 && head.status != switchingProtocols);
    m_peerStays = head.keepsAlive() && !m_reader->endsWithConnection() && head.status != switchingProtocols;
    co_return head;
}

Task<Result<>> Http1Exchange::writeHead(HttpHead head, QByteArray start, bool isWhole)
{
    if (head.status == 0)
        m_expected = head.method == "HEAD" ? HttpReader::Kind::ReplyWithoutBody : HttpReader::Kind::Reply;
    m_inChunks = !isWhole && head.has("Transfer-Encoding");
    GB_CO_TRY(co_await m_stream->write(head.serialised() + (m_inChunks ? asChunk(start) : start)));
    m_isWritten = isWhole;
    co_return {};
}

Task<Result<>> Http1Exchange::writeEnd(HttpHeaders /*trailers*/)
{
    GB_CO_TRY(co_await m_stream->write(m_inChunks ? lastChunk : ""));
    m_isWritten = true;
    co_return {};
}

void Http1Exchange::abort(bool /*mayRepeat*/)
{
    m_peerStays = false;
    m_socket->abort();
}

} // namespace glovebox
