#include "fuzz/Harness.h"
#include "gateway/pages/PageLinks.h"
#include "gateway/proxy/BodyCopy.h"
#include "gateway/proxy/ReplyFilter.h"
#include "http/Http2Stream.h"
#include "http/HttpReader.h"
#include "support/PieceStream.h"

namespace glovebox::fuzz {

namespace {

struct HttpMessage {
    HttpHead head;
    QByteArray body;
    /// What the next message is read from.
    QByteArray rest;

    bool operator==(const HttpMessage &other) const
    {
        return head.serialised() == other.head.serialised() && body == other.body && rest == other.rest;
    }
};

std::optional<HttpMessage> messageIn(const QByteArrayList &pieces, HttpReader::Kind kind)
{
    const auto stream = std::make_shared<test::PieceStream>(pieces);
    HttpReader reader(stream, kind);
    const auto head = explained(test::atOnce(reader.readHead()));
    if (!head)
        return std::nullopt;
    QByteArray body;
    while (!reader.isDone()) {
        const auto piece = explained(test::atOnce(reader.readBody()));
        if (!piece)
            return std::nullopt;
        body += *piece;
    }
    return HttpMessage{*head, body, stream->rest()};
}

/// What the gateway passes on must be one message, and the same one, to the next reader.
void checkPassedOn(HttpHead head, const QByteArray &body, HttpReader::Kind kind)
{
    if (!body.isEmpty() || head.has("Content-Length") || head.has("Transfer-Encoding"))
        head.setFraming(body.size());
    const QByteArray text = head.serialised();
    const qsizetype lines = head.headers.size() + 2;
    REQUIRE(text.count('\r') == lines && text.count('\n') == lines && !text.contains('\0'));
    REQUIRE(messageIn({text + body}, kind) == HttpMessage{head, body});
}

void checkGuestRequest(const HttpMessage &message)
{
    const Endpoint endpoint{"good.test", httpPort};
    auto request = explained(GuestRequest::fromHead(message.head, endpoint, false));
    if (!request)
        return;
    request->body = message.body;
    request->readBody();
    checkPassedOn(request->head, request->body, HttpReader::Kind::Request);
    REQUIRE(request->fingerprint("salt").size() == 64);

    // The server gets the path that was judged.
    const auto sent = GuestRequest::fromHead(request->head, endpoint, false);
    REQUIRE_OK(sent);
    REQUIRE(request->facts.hasAmbiguousPath || sent->facts.path == request->facts.path);
}

void checkServerReply(HttpMessage message)
{
    checkPassedOn(message.head, message.body, HttpReader::Kind::Reply);
    Scrubber scrubber;
    scrubber.add("hunter2", "#");
    PageLinks links;
    const auto take = [&links](const QList<PageLink> &found) { links.note({}, found, std::nullopt); };
    ReplyFilter filter(scrubber, ReplyFilter::LinkSink{take, QUrl("https://a.test/b/"), true});
    if (!explained(filter.start(message.head)))
        return;
    BodyCopy copy(message.head, {});
    QByteArray passed = message.head.serialised();
    for (const QByteArray &piece : inPieces(message.body)) {
        const auto filtered = explained(filter.pass(piece));
        if (!filtered)
            break;
        filter.deliverLinks();
        copy.add(*filtered);
        passed += *filtered;
    }
    REQUIRE(!(passed + filter.finish()).contains("hunter2"));
    const auto logged = copy.finish({});
    REQUIRE(!logged || (logged->text.size() <= MiB && !logged->text.contains(u'\0')));
}

void checkHttp(const QByteArray &input)
{
    const bool isReply = input.startsWith("HTTP/");
    const auto kind = isReply ? HttpReader::Kind::Reply : HttpReader::Kind::Request;
    const auto message = messageIn({input}, kind);
    REQUIRE(messageIn(inPieces(input), kind) == message);
    if (message && isReply)
        checkServerReply(*message);
    else if (message)
        checkGuestRequest(*message);
}

/// Whatever HTTP/2 lets through must be fit to pass on as HTTP/1.
void checkHttp2(const QByteArray &input)
{
    const QByteArray start =
        Http2Session::preface.toByteArray() + "\r\nSM\r\n\r\n" + QByteArray::fromHex("000000 04 00 00000000");
    QList<std::shared_ptr<Http2Stream>> streams;
    const auto transport = std::make_shared<test::PieceStream>(QByteArrayList{start} + inPieces(input));
    test::atOnce(std::make_shared<Http2Session>(transport, [&streams](const auto &one) { streams += one; })->run());
    for (const auto &stream : std::as_const(streams)) {
        const HttpHead head = test::atOnce(stream->readHead()).value();
        const auto body = explained(test::atOnce(stream->readBody()));
        if (!body || !stream->isRead())
            continue;
        REQUIRE(stream->bodyLength().value_or(body->size()) == quint64(body->size()));
        checkGuestRequest({head, *body});
    }
}

QByteArray http2Frame(const char *typeAndFlags, char stream, const QByteArray &payload)
{
    return QByteArray(2, '\0') + char(payload.size()) + QByteArray::fromHex(typeAndFlags) + QByteArray(3, '\0') +
           stream + payload;
}

QByteArray literalHeaders(const HttpHeaders &headers)
{
    QByteArray block;
    for (const auto &[name, value] : HttpHeaders{{":scheme", "http"}, {":authority", "good.test"}} + headers)
        block += QByteArray(1, '\0') + char(name.size()) + name + char(value.size()) + value;
    return block;
}

} // namespace

Harness http2Harness()
{
    const QByteArray get =
        literalHeaders({{":method", "GET"}, {":path", "/a/../b?c=1"}, {"cookie", "a=1"}, {"cookie", "b"}});
    const QByteArray post =
        literalHeaders({{":method", "POST"}, {":path", "/pay"}, {"content-length", "3"}, {"x-a", "b c"}});
    return {"http2",
            checkHttp2,
            {http2Frame("01 05", 1, get), http2Frame("01 04", 1, post) + http2Frame("00 01", 1, "a=1"),
             http2Frame("01 04", 1, post) + http2Frame("01 01", 3, get) + http2Frame("09 04", 3, {}) +
                 http2Frame("03 00", 1, QByteArray(4, '\0'))},
            {"\r\n", "\n", " ", "\t", ":", "host", "transfer-encoding", "chunked", "CONNECT", "%2f", "\x7f"}};
}

Harness httpHarness()
{
    const QByteArray page = "<!-- //no.test/ --><a href=\"//link.test/\">hunter2</a><img src='https://img.test/a.png'>"
                            "<script>fetch(\"https:\\/\\/api.test\\/\")</script><style>a{b:url(//css.test/)}</style>";
    const QByteArray chunks = "Transfer-Encoding: chunked\r\n\r\n3;x=\"y\"\r\na=1\r\n4\r\n&b=2\r\n0\r\nA: b\r\n\r\n";
    const QByteArray html = "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n";
    const QByteArray fetch =
        "GET /a/./b/../c%20d?x=1 HTTP/1.1\r\nHost: good.test\r\nReferer: https://other.test/\r\nX-Long: a\r\n b\r\n"
        "Sec-Fetch-Dest: image\r\nSec-Fetch-Site: cross-site\r\n\r\nGET / HTTP/1.1\r\n";
    const QByteArray payment =
        "POST http://good.test:80/pay HTTP/1.0\r\nContent-Type: application/json\r\nContent-Length: 7\r\n"
        "X-HTTP-Method-Override: DELETE\r\n\r\n{\"a\":1}";
    return {"http",
            checkHttp,
            {fetch, payment,
             "PUT /mcp HTTP/1.1\r\nHost: good.test\r\nContent-Type: application/x-www-form-urlencoded\r\n" + chunks,
             "POST / HTTP/1.1\r\nHost: good.test\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
             "GET /ws HTTP/1.1\r\nHost: GOOD.test.\r\nConnection: keep-alive, Upgrade\r\nUpgrade: websocket\r\n\r\n",
             html + "\r\n" + page, html + chunks, html + "Content-Encoding: deflate\r\n\r\n" + qCompress(page).mid(4),
             "HTTP/1.0 304 hunter2\r\nContent-Length: 5\r\nAlt-Svc: h3\r\nSet-Cookie: hunter2\r\n\r\n"},
            {"\n",
             "\r",
             "\t",
             " ",
             "/..",
             "/.",
             "//",
             "%2e",
             "%2f",
             "%",
             "%rn",
             ";",
             "#",
             "?",
             "@",
             "000",
             "100",
             "204",
             "CONNECT",
             "gzip",
             "utf-16",
             "text/event-stream",
             "Content-Length: 0\r\n",
             "ffffffffffffffff",
             "0\r\n\r\n"}};
}

} // namespace glovebox::fuzz
