#include "http/Http2Stream.h"

#include "base/Units.h"
#include "http/HttpReader.h"

#include <nghttp2/nghttp2.h>

#include <cstring>

namespace glovebox {

namespace {

/// As HTTP/1 clients spell it, since some servers know no other way.
QByteArray capitalised(QByteArray name)
{
    for (qsizetype at = 0; at < name.size(); ++at) {
        if ((at == 0 || name.at(at - 1) == '-') && name.at(at) >= 'a' && name.at(at) <= 'z')
            name[at] = static_cast<char>(name.at(at) - 'a' + 'A');
    }
    return name;
}

HttpHead headOfBlock(const HttpHeaders &block)
{
    const HttpHead all{.headers = block};
    HttpHead head{.method = all.value(":method"), .target = all.value(":path"), .status = all.value(":status").toInt()};
    head.reason = head.status == 0 ? QByteArray() : reasonPhrase(head.status);
    // If the two differ, the request has two hosts, and is refused for that.
    if (all.has(":authority") && all.value(":authority") != all.value("host"))
        head.headers.emplace_back("Host", all.value(":authority"));
    for (const auto &[name, value] : block) {
        if (!name.startsWith(':'))
            head.headers.emplace_back(capitalised(name), value);
    }
    if (head.has("Cookie"))
        head.set("Cookie", head.values("Cookie").join("; "));
    return head;
}

HttpHeaders blockOfHead(HttpHead head, const QByteArray &scheme)
{
    HttpHeaders block{{":status", QByteArray::number(head.status)}};
    if (head.status == 0) {
        block = {
            {":method", head.method}, {":authority", head.value("Host")}, {":scheme", scheme}, {":path", head.target}};
        head.remove("Host");
    }
    head.removeConnectionHeaders();
    head.remove("Transfer-Encoding");
    if (head.status == 0)
        head.set("TE", "trailers");
    return block + head.headers;
}

/// They point into `block`. nghttp2 copies them, with the names in lower case.
std::vector<nghttp2_nv> fieldsOf(HttpHeaders &block)
{
    std::vector<nghttp2_nv> fields;
    for (auto &[name, value] : block) {
        fields.push_back({reinterpret_cast<uint8_t *>(name.data()), reinterpret_cast<uint8_t *>(value.data()),
                          static_cast<size_t>(name.size()), static_cast<size_t>(value.size()), NGHTTP2_NV_FLAG_NONE});
    }
    return fields;
}

} // namespace

struct Http2Stream::BodySource {
    static ssize_t read(nghttp2_session *session, int32_t id, uint8_t *buffer, size_t room, uint32_t *flags,
                        nghttp2_data_source *source, void *)
    {
        Http2Stream &stream = *static_cast<Http2Stream *>(source->ptr);
        const qsizetype size = std::min(static_cast<qsizetype>(room), stream.m_outgoing.size());
        if (stream.m_ending || (size == 0 && !stream.m_outgoingTrailers))
            return NGHTTP2_ERR_DEFERRED;
        std::memcpy(buffer, stream.m_outgoing.constData(), size);
        stream.m_outgoing.remove(0, size);
        stream.m_bytesWritten += size;
        if (!stream.m_outgoing.isEmpty())
            return size;
        stream.m_changed.notify();
        if (!stream.m_outgoingTrailers)
            return size;
        *flags |= NGHTTP2_DATA_FLAG_EOF;
        if (const auto fields = fieldsOf(*stream.m_outgoingTrailers); !fields.empty()) {
            *flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
            if (nghttp2_submit_trailer(session, id, fields.data(), fields.size()) != 0)
                return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
        }
        return size;
    }
};

Task<Result<HttpHead>> Http2Stream::readHead()
{
    co_await m_changed.waitUntil([this] { return m_head || m_ending; });
    co_return m_head ? Result<HttpHead>(*m_head) : Failure(*m_ending);
}

Task<bool> Http2Stream::awaitBody(Milliseconds timeout)
{
    return m_changed.waitUntil([this] { return !m_incoming.isEmpty() || m_hasAllArrived || m_ending; }, timeout);
}

Task<Result<QByteArray>> Http2Stream::readBody()
{
    co_await awaitBody(noTimeout);
    if (m_incoming.isEmpty() && !m_hasAllArrived)
        co_return Failure(*m_ending);
    const QByteArray piece = std::exchange(m_incoming, {});
    if (!m_ending) {
        nghttp2_session_consume_stream(m_session->handle(), m_id, piece.size());
        m_session->flush();
    }
    co_return piece;
}

std::optional<quint64> Http2Stream::bodyLength() const
{
    // nghttp2 holds the body to it.
    return m_head->has("Content-Length") ? std::optional(m_head->value("Content-Length").toULongLong()) : std::nullopt;
}

Task<Result<>> Http2Stream::writeContinue()
{
    HttpHeaders block{{":status", "100"}};
    const auto fields = fieldsOf(block);
    nghttp2_submit_headers(m_session->handle(), NGHTTP2_FLAG_NONE, m_id, nullptr, fields.data(), fields.size(),
                           nullptr);
    return drain();
}

Task<Result<>> Http2Stream::writeHead(HttpHead head, QByteArray start, bool isWhole)
{
    if (m_ending || (m_id == 0 && !m_session->takesRequests()))
        end({ErrorKind::Failed, "The connection ended early."});
    if (m_ending)
        co_return Failure(*m_ending);
    HttpHeaders block = blockOfHead(head, m_scheme);
    const auto fields = fieldsOf(block);
    const nghttp2_data_provider provider{{.ptr = this}, BodySource::read};
    const nghttp2_data_provider *body = isWhole && start.isEmpty() ? nullptr : &provider;
    nghttp2_session *session = m_session->handle();
    const int result = m_id == 0 ? nghttp2_submit_request(session, nullptr, fields.data(), fields.size(), body, nullptr)
                                 : nghttp2_submit_response(session, m_id, fields.data(), fields.size(), body);
    if (result < 0)
        co_return failure("HTTP/2 failed: %1.", nghttp2_strerror(result));
    if (m_id == 0) {
        m_id = result;
        m_session->add(m_id, shared_from_this());
    }
    m_bytesWritten += head.serialised().size();
    m_outgoing = std::move(start);
    if (isWhole)
        m_outgoingTrailers.emplace();
    co_return co_await drain();
}

Task<Result<>> Http2Stream::writeBody(QByteArray piece)
{
    m_outgoing += piece;
    return drain();
}

Task<Result<>> Http2Stream::writeEnd(HttpHeaders trailers)
{
    m_outgoingTrailers = std::move(trailers);
    return drain();
}

Task<Result<>> Http2Stream::drain()
{
    const auto isDrained = [this] { return m_outgoingTrailers ? m_isAllSent : m_outgoing.isEmpty(); };
    if (!m_ending) {
        nghttp2_session_resume_data(m_session->handle(), m_id);
        m_session->flush();
    }
    co_await m_changed.waitUntil([&] { return isDrained() || m_ending; });
    co_return m_ending && !m_isAllSent ? Failure(*m_ending) : Result<>();
}

Task<> Http2Stream::close()
{
    reset(NGHTTP2_NO_ERROR);
    co_return;
}

void Http2Stream::abort(bool mayRepeat)
{
    m_incoming.clear();
    m_hasAllArrived = false;
    reset(mayRepeat ? NGHTTP2_REFUSED_STREAM : NGHTTP2_CANCEL);
}

void Http2Stream::reset(quint32 code)
{
    if (m_ending)
        return;
    end({ErrorKind::Cancelled, "The connection was cut."});
    if (m_id != 0)
        nghttp2_submit_rst_stream(m_session->handle(), NGHTTP2_FLAG_NONE, m_id, code);
    m_session->flush();
}

void Http2Stream::widenWindow(int bytes)
{
    if (!m_ending)
        nghttp2_session_set_local_window_size(m_session->handle(), NGHTTP2_FLAG_NONE, m_id, bytes);
    m_session->flush();
}

bool Http2Stream::takeHeader(const QByteArray &name, const QByteArray &value)
{
    // As HTTP/2 counts, so that empty fields are not free.
    constexpr qsizetype overhead = 32;
    m_block.emplace_back(name, value.trimmed());
    m_blockSize += name.size() + value.size() + overhead;
    return m_blockSize <= 128 * KiB;
}

void Http2Stream::endHeaders()
{
    m_bytesRead += std::exchange(m_blockSize, 0);
    const HttpHeaders block = std::exchange(m_block, {});
    if (m_head)
        m_trailers = block;
    else if (const HttpHead head = headOfBlock(block); head.status / 100 != 1)
        m_head = head;
    m_changed.notify();
}

void Http2Stream::takeData(const QByteArray &data)
{
    m_bytesRead += data.size();
    if (!m_ending)
        m_incoming += data;
    m_changed.notify();
}

void Http2Stream::takeEnd()
{
    m_hasAllArrived = !m_ending;
    m_changed.notify();
}

void Http2Stream::noteEndSent()
{
    m_isAllSent = true;
    m_changed.notify();
}

void Http2Stream::end(const Error &why)
{
    if (m_ending)
        return;
    m_ending = why;
    m_outgoing.clear();
    if (!m_isAllSent)
        m_lost.cancel();
    m_changed.notify();
}

} // namespace glovebox
