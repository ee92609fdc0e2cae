#include "http/HttpReader.h"

// Beast 1.74 asserts that five bytes of the last chunk have arrived, which a peer can make false and nothing needs.
#define BOOST_DISABLE_ASSERTS
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <boost/version.hpp>

namespace glovebox {

namespace http = boost::beast::http;
using BeastError = boost::beast::error_code;
using BeastText = boost::beast::string_view;

/// Hides whether Beast's parser is the one for requests or for replies.
class HttpReader::Parser {
public:
    virtual ~Parser() = default;
    virtual size_t feed(const QByteArray &bytes, BeastError &error) = 0;
    virtual bool isDone() const = 0;
    /// Whether the message is whole now that the stream has ended.
    virtual bool finish() = 0;

    HttpHead head;
    bool hasHead = false;
    std::optional<quint64> bodyLength;
    bool endsWithConnection = false;
    QByteArray body;
};

namespace {

QByteArray bytesOf(BeastText text)
{
    return {text.data(), static_cast<qsizetype>(text.size())};
}

template <bool isRequest>
class BeastParser : public HttpReader::Parser, private http::basic_parser<isRequest> {
public:
    BeastParser(bool skipBody, quint32 maxHeadLength) : m_maxHeadLength(maxHeadLength)
    {
        this->header_limit(maxHeadLength);
        this->body_limit(std::numeric_limits<std::uint64_t>::max());
        this->skip(skipBody);
    }

    size_t feed(const QByteArray &bytes, BeastError &error) override
    {
        this->eager(hasHead);
        const size_t used = this->put(boost::asio::const_buffer(bytes.constData(), bytes.size()), error);
        // Beast's limit is for one call, and a head can come a line at a time.
        m_headBytes += hasHead ? 0 : used;
        if (m_headBytes > m_maxHeadLength)
            error = http::error::header_limit;
        if (!hasHead && this->is_header_done()) {
            hasHead = true;
            endsWithConnection = this->need_eof();
            if (const auto length = this->content_length())
                bodyLength = *length;
        }
        return used;
    }

    bool isDone() const override { return this->is_done(); }

    bool finish() override
    {
        BeastError error;
        if (endsWithConnection)
            this->put_eof(error);
        return endsWithConnection && !error;
    }

private:
    void on_request_impl(http::verb, BeastText method, BeastText target, int version, BeastError &) override
    {
        head = {.method = bytesOf(method), .target = bytesOf(target), .isHttp10 = version == 10};
    }

    void on_response_impl(int status, BeastText reason, int version, BeastError &error) override
    {
        // Beast takes any three digits, and 0 would make the head a request's.
        if (status < 100)
            error = http::error::bad_status;
        head = {.status = status, .reason = bytesOf(reason), .isHttp10 = version == 10};
    }

    void on_field_impl(http::field, BeastText name, BeastText value, BeastError &) override
    {
        // Trailers are dropped: they would arrive after the verdict.
        if (!hasHead)
            head.headers.emplace_back(bytesOf(name), bytesOf(value));
    }

    size_t on_body_impl(BeastText data, BeastError &) override
    {
        body.append(data.data(), static_cast<qsizetype>(data.size()));
        return data.size();
    }

    size_t on_chunk_body_impl(std::uint64_t, BeastText data, BeastError &error) override
    {
        return on_body_impl(data, error);
    }
#if BOOST_VERSION >= 109000
    void on_trailer_field_impl(http::field, BeastText, BeastText, BeastError &) override {}
#endif
    void on_header_impl(BeastError &) override {}
    void on_body_init_impl(const boost::optional<std::uint64_t> &, BeastError &) override {}
    void on_chunk_header_impl(std::uint64_t, BeastText, BeastError &) override {}
    void on_finish_impl(BeastError &) override {}

    size_t m_maxHeadLength;
    size_t m_headBytes = 0;
};

} // namespace

HttpReader::HttpReader(std::shared_ptr<Stream> stream, Kind kind, quint32 maxHeadLength)
    : m_stream(std::move(stream)), m_maxHeadLength(maxHeadLength), m_isAtStatusLine(kind != Kind::Request)
{
    if (kind == Kind::Request)
        m_parser = std::make_unique<BeastParser<true>>(false, maxHeadLength);
    else
        m_parser = std::make_unique<BeastParser<false>>(kind == Kind::ReplyWithoutBody, maxHeadLength);
}

HttpReader::~HttpReader() = default;

Task<Result<>> HttpReader::advance(Milliseconds timeout)
{
    if (m_needsMore || m_pending.isEmpty()) {
        m_wasOverlong = m_pending.size() > m_maxHeadLength;
        if (m_wasOverlong)
            co_return badInput("The HTTP message has an overlong line.");
        GB_CO_LET(const QByteArray bytes, co_await m_stream->read(timeout));
        if (bytes.isEmpty() && m_parser->finish())
            co_return {};
        if (bytes.isEmpty()) {
            const bool started = m_parser->hasHead || !m_pending.isEmpty();
            co_return failure(started ? ErrorKind::Failed : ErrorKind::NotFound, "The connection ended early.");
        }
        m_pending += bytes;
    }
    // Browsers take a status line that ends with its code.
    if (constexpr qsizetype afterCode = 12; m_isAtStatusLine && m_pending.size() > afterCode) {
        m_isAtStatusLine = false;
        if (m_pending.at(afterCode) == '\r')
            m_pending.insert(afterCode, ' ');
    }
    BeastError error;
    m_pending.remove(0, static_cast<qsizetype>(m_parser->feed(m_pending, error)));
    m_needsMore = error == http::error::need_more;
    m_wasOverlong = error == http::error::header_limit;
    if (error && !m_needsMore)
        co_return badInput("This is not valid HTTP/1: %1.", error.message());
    if (isDone())
        m_stream->unread(std::exchange(m_pending, {}));
    co_return {};
}

Task<Result<HttpHead>> HttpReader::readHead(Milliseconds timeout)
{
    while (!m_parser->hasHead)
        GB_CO_TRY(co_await advance(timeout));
    const HttpHead &head = m_parser->head;
    if (head.has("Transfer-Encoding") &&
        (head.value("Transfer-Encoding").toLower() != "chunked" || head.has("Content-Length")))
        co_return badInput("The length of the HTTP message can be read in more than one way.");
    co_return head;
}

Task<Result<QByteArray>> HttpReader::readBody()
{
    while (m_parser->body.isEmpty() && !isDone())
        GB_CO_TRY(co_await advance(noTimeout));
    co_return std::exchange(m_parser->body, {});
}

bool HttpReader::isDone() const
{
    return m_parser->isDone();
}

std::optional<quint64> HttpReader::bodyLength() const
{
    return m_parser->bodyLength;
}

QByteArray reasonPhrase(int status)
{
    return bytesOf(http::obsolete_reason(http::int_to_status(status)));
}

bool HttpReader::endsWithConnection() const
{
    return m_parser->endsWithConnection;
}

} // namespace glovebox
