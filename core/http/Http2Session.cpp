#include "http/Http2Session.h"

#include "base/Units.h"
#include "http/Http2Stream.h"

#include <nghttp2/nghttp2.h>

#include <array>

namespace glovebox {

namespace {

constexpr uint32_t maxStreams = 100;
/// What a stream that nobody reads can hold. The connection's window opens at once, so it holds up no other.
constexpr uint32_t streamWindow = 128 * KiB;
constexpr int connectionWindow = 16 * MiB;
constexpr size_t maxQueuedFrames = 2000;

QByteArray copyOf(const uint8_t *data, size_t size)
{
    return {reinterpret_cast<const char *>(data), static_cast<qsizetype>(size)};
}

Failure http2Failure(ssize_t code)
{
    return badInput("This is not valid HTTP/2: %1.", nghttp2_strerror(static_cast<int>(code)));
}

} // namespace

struct Http2Session::Callbacks {
    static Http2Session &sessionOf(void *context) { return *static_cast<Http2Session *>(context); }

    static std::shared_ptr<Http2Stream> streamOf(void *context, int id)
    {
        const auto &streams = sessionOf(context).m_streams;
        const auto found = streams.find(id);
        return found == streams.end() ? nullptr : found->second;
    }

    static bool endsStream(const nghttp2_frame_hd &frame)
    {
        return (frame.type == NGHTTP2_HEADERS || frame.type == NGHTTP2_DATA) &&
               (frame.flags & NGHTTP2_FLAG_END_STREAM) != 0;
    }

    static bool isRequest(const nghttp2_frame *frame)
    {
        return frame->hd.type == NGHTTP2_HEADERS && frame->headers.cat == NGHTTP2_HCAT_REQUEST;
    }

    static int beginHeaders(nghttp2_session *, const nghttp2_frame *frame, void *context)
    {
        Http2Session &session = sessionOf(context);
        if (const int id = frame->hd.stream_id; isRequest(frame))
            session.add(id, std::make_shared<Http2Stream>(session.shared_from_this(), id));
        return 0;
    }

    static int takeHeader(nghttp2_session *, const nghttp2_frame *frame, const uint8_t *name, size_t nameSize,
                          const uint8_t *value, size_t valueSize, uint8_t, void *context)
    {
        const auto stream = streamOf(context, frame->hd.stream_id);
        const bool fits = !stream || stream->takeHeader(copyOf(name, nameSize), copyOf(value, valueSize));
        return fits ? 0 : NGHTTP2_ERR_CALLBACK_FAILURE;
    }

    static int takeData(nghttp2_session *session, uint8_t, int32_t id, const uint8_t *data, size_t size, void *context)
    {
        if (const auto stream = streamOf(context, id))
            stream->takeData(copyOf(data, size));
        return nghttp2_session_consume_connection(session, size);
    }

    static int takeFrame(nghttp2_session *, const nghttp2_frame *frame, void *context)
    {
        const auto stream = streamOf(context, frame->hd.stream_id);
        if (stream && frame->hd.type == NGHTTP2_HEADERS)
            stream->endHeaders();
        if (stream && endsStream(frame->hd))
            stream->takeEnd();
        if (stream && isRequest(frame))
            sessionOf(context).m_arrived.push_back(stream);
        return 0;
    }

    static int noteSent(nghttp2_session *, const nghttp2_frame *frame, void *context)
    {
        if (const auto stream = streamOf(context, frame->hd.stream_id); stream && endsStream(frame->hd))
            stream->noteEndSent();
        return 0;
    }

    static int closeStream(nghttp2_session *, int32_t id, uint32_t code, void *context)
    {
        if (const auto stream = streamOf(context, id))
            stream->end({ErrorKind::Failed, formatted("The stream was reset (%1).", nghttp2_http2_strerror(code))});
        sessionOf(context).m_streams.erase(id);
        return 0;
    }
};

Http2Session::Http2Session(std::shared_ptr<Stream> transport, Acceptor accept)
    : m_transport(std::move(transport)), m_accept(std::move(accept))
{
    nghttp2_session_callbacks *callbacks = nullptr;
    nghttp2_option *options = nullptr;
    if (nghttp2_session_callbacks_new(&callbacks) != 0 || nghttp2_option_new(&options) != 0)
        qFatal("Out of memory.");
    nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, Callbacks::beginHeaders);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, Callbacks::takeHeader);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, Callbacks::takeData);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, Callbacks::takeFrame);
    nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, Callbacks::noteSent);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, Callbacks::closeStream);
    nghttp2_option_set_no_auto_window_update(options, 1);
    nghttp2_option_set_no_closed_streams(options, 1);
    // Browsers forgive white space round a value, and streams trim it.
    nghttp2_option_set_no_rfc9113_leading_and_trailing_ws_validation(options, 1);
    const auto make = m_accept ? nghttp2_session_server_new2 : nghttp2_session_client_new2;
    if (make(&m_session, callbacks, this, options) != 0)
        qFatal("Out of memory.");
    nghttp2_option_del(options);
    nghttp2_session_callbacks_del(callbacks);

    // Without the setting for WebSockets, a browser opens each on an HTTP/1 connection.
    const std::array<nghttp2_settings_entry, 3> settings{{{NGHTTP2_SETTINGS_ENABLE_PUSH, 0},
                                                          {NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, maxStreams},
                                                          {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, streamWindow}}};
    nghttp2_submit_settings(m_session, NGHTTP2_FLAG_NONE, settings.data(), settings.size());
    nghttp2_session_set_local_window_size(m_session, NGHTTP2_FLAG_NONE, 0, connectionWindow);
}

Http2Session::~Http2Session()
{
    nghttp2_session_del(m_session);
}

Task<> Http2Session::run()
{
    const auto self = shared_from_this();
    Result<> going;
    for (flush(); going && !m_hasEnded; flush())
        going = co_await receive();
    if (!going)
        end(going.error());
}

bool Http2Session::takesRequests() const
{
    return !m_hasEnded && nghttp2_session_check_request_allowed(m_session) != 0;
}

Task<Result<>> Http2Session::receive()
{
    constexpr Milliseconds maxIdleTime = 5min;
    if (nghttp2_session_want_read(m_session) == 0)
        co_return failure("The HTTP/2 connection was closed.");
    const auto bytes = co_await m_transport->read(maxIdleTime);
    if (!bytes && bytes.error().kind == ErrorKind::TimedOut && !m_streams.empty())
        co_return {};
    GB_CO_TRY(bytes);
    if (bytes->isEmpty() || m_hasEnded)
        co_return failure("The connection ended early.");
    const ssize_t used =
        nghttp2_session_mem_recv(m_session, reinterpret_cast<const uint8_t *>(bytes->constData()), bytes->size());
    if (used < 0)
        co_return http2Failure(used);
    if (nghttp2_session_get_outbound_queue_size(m_session) > maxQueuedFrames)
        co_return failure("The peer sends and does not read.");
    // The reset of a stream whose body proved malformed takes effect as it is sent.
    flush();
    for (const auto &stream : std::exchange(m_arrived, {})) {
        if (!stream->lost().isCancelled())
            m_accept(stream);
    }
    co_return {};
}

void Http2Session::flush()
{
    if (!m_isSending && !m_hasEnded)
        detach(send());
}

Task<> Http2Session::send()
{
    constexpr qsizetype largestWrite = 64 * KiB;
    const auto self = shared_from_this();
    m_isSending = true;
    while (!m_hasEnded) {
        QByteArray frames;
        ssize_t size = 0;
        do {
            const uint8_t *data = nullptr;
            size = nghttp2_session_mem_send(m_session, &data);
            frames.append(reinterpret_cast<const char *>(data), std::max<ssize_t>(size, 0));
        } while (size > 0 && frames.size() < largestWrite);
        if (size == 0 && frames.isEmpty())
            break;
        if (size < 0)
            end(http2Failure(size).value());
        else if (const Result<> written = co_await m_transport->write(frames); !written)
            end(written.error());
    }
    m_isSending = false;
}

void Http2Session::end(const Error &why)
{
    m_hasEnded = true;
    m_arrived.clear();
    for (const auto &[id, stream] : std::exchange(m_streams, {}))
        stream->end(why);
}

} // namespace glovebox
