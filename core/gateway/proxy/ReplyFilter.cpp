#include "gateway/proxy/ReplyFilter.h"

#include <QtEndian>

namespace glovebox {

ReplyFilter::ReplyFilter(Scrubber scrubber, std::optional<LinkSink> sink)
    : m_scrubber(std::move(scrubber)), m_sink(std::move(sink))
{
}

void ReplyFilter::prepare(HttpHead &request) const
{
    if (changesBody()) {
        // Ranges would fetch a secret in pieces, and a compressed WebSocket or gRPC message would hide it.
        for (const char *name :
             {"Range", "Request-Range", "If-Range", "Sec-WebSocket-Extensions", "Grpc-Accept-Encoding"})
            request.remove(name);
        request.set("Accept-Encoding", "identity");
    } else if (m_sink && request.has("Accept-Encoding")) {
        request.set("Accept-Encoding", request.value("Accept-Encoding").contains("gzip") ? "gzip" : "identity");
    }
}

Result<> ReplyFilter::start(HttpHead &reply)
{
    // It would send the browser to QUIC, which is dropped.
    reply.remove("Alt-Svc");
    const QByteArray encoding = reply.value("Content-Encoding").toLower();
    const bool isPacked = encoding == "gzip" || encoding == "deflate";
    const bool isReadable = isPacked || encoding.isEmpty() || encoding == "identity";
    if (m_sink && isReadable)
        m_scanner = PageScanner::forContentType(reply.value("Content-Type"), m_sink->page, m_sink->isPagePart);
    if (m_sink && reply.status / 100 == 3 && reply.has("Location"))
        m_sink->take({{m_sink->page.resolved(QUrl::fromEncoded(reply.value("Location")))}});
    if (isPacked && (m_scanner || changesBody()))
        m_inflater.emplace();
    if (!changesBody())
        return {};

    if (!isReadable || (reply.has("Grpc-Encoding") && reply.value("Grpc-Encoding") != "identity"))
        return failure("The reply is compressed in a way that could hide a secret.");
    reply.remove("Content-Encoding");
    if (const QByteArray type = reply.value("Content-Type"); type.contains("event-stream") || type.contains("ndjson"))
        m_hold = Scrubber::Hold::OnlyIfItMayStart;
    reply.reason = m_scrubber.scrubWhole(reply.reason);
    reply.headers = scrubbed(reply.headers);
    m_isGrpc = reply.isGrpc() && !reply.value("Content-Type").contains("text");
    return {};
}

HttpHeaders ReplyFilter::scrubbed(HttpHeaders headers) const
{
    for (auto &[name, value] : headers) {
        name = m_scrubber.scrubWhole(name);
        value = m_scrubber.scrubWhole(value);
    }
    return headers;
}

/// A message states its length, so it cannot be rewritten; and its end cannot be held back, as a client waits for it.
Result<QByteArray> ReplyFilter::passGrpc(const QByteArray &piece)
{
    constexpr qsizetype prefixSize = 5;
    constexpr qsizetype largestMessage = 4 * MiB;
    QByteArray passed;
    for (m_message += piece; m_message.size() >= prefixSize;) {
        const qsizetype size = prefixSize + qFromBigEndian<quint32>(m_message.constData() + 1);
        if (size > prefixSize + largestMessage || (m_message.front() & 1) != 0)
            return failure("A gRPC message is compressed or too large, and could hide a secret.");
        if (m_message.size() < size)
            break;
        const QByteArray message = m_message.first(size);
        if (m_scrubber.detects(message))
            return failure("The server repeated a secret in a gRPC stream, which was cut.");
        passed += message;
        m_message.remove(0, size);
    }
    return passed;
}

Result<QByteArray> ReplyFilter::pass(const QByteArray &piece)
{
    constexpr qint64 maxScanned = 16 * MiB;
    if (!m_scanner && !changesBody()) {
        m_inflater.reset();
        return piece;
    }
    const Result<QByteArray> plain = m_inflater ? m_inflater->unpack(piece) : piece;
    m_scanned += plain ? plain->size() : 0;
    if (!plain || m_scanned > maxScanned)
        m_scanner.reset();
    if (m_isGrpc)
        return plain.and_then([this](const QByteArray &bytes) { return passGrpc(bytes); });
    if (m_scanner)
        m_links += m_scanner->scan(*plain);
    return changesBody() ? plain.map([this](const QByteArray &bytes) { return m_scrubber.scrub(bytes, m_hold); })
                         : piece;
}

void ReplyFilter::deliverLinks()
{
    if (!m_links.isEmpty())
        m_sink->take(std::exchange(m_links, {}));
}

} // namespace glovebox
