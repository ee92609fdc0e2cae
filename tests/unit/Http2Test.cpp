#include "base/Files.h"
#include "base/Process.h"
#include "http/Http2Stream.h"
#include "support/Check.h"
#include "support/GatewayRig.h"

#include <QDir>
#include <QTcpSocket>

using namespace glovebox;
using namespace glovebox::test;

namespace {

const QString holdsAndDenies = R"(
    network.allow = ['good.test']
    network.inspect = ['*']
    rule = [{ name = 'held', on = 'request', path = '/held', verdict = 'ask' },
            { name = 'denied', on = 'request', path = '/denied', verdict = 'deny' }]
)";

/// A gateway with a listener for real clients, and a real server behind it.
class Http2Rig : public GatewayRig {
public:
    Http2Rig() : GatewayRig(holdsAndDenies + "network.map.'*.test' = 'SERVER'") {}
    ~Http2Rig()
    {
        m_peer.kill();
        m_peer.waitForFinished();
    }

    /// In the arguments, PORT, PEM and FOLDER stand for where it listens, its key and certificate, and its files.
    bool startPeer(const QString &program, QStringList arguments)
    {
        m_peerPort = LoopbackListener({}).serverPort();
        put("peer.pem", CertificateAuthority::open(folder.filePath("server.pem")).value()->issue("good.test").value());
        arguments.replaceInStrings("PORT", QString::number(m_peerPort))
            .replaceInStrings("PEM", folder.filePath("peer.pem"))
            .replaceInStrings("FOLDER", folder.path());
        m_peer.start(findProgram(program), arguments);
        usePolicy({});
        return QTest::qWaitFor(
            [this] {
                QTcpSocket probe;
                probe.connectToHost(QHostAddress::LocalHost, m_peerPort);
                return probe.waitForConnected(100);
            },
            30'000);
    }
    bool startNghttpd(const QStringList &options = {"PORT", "PEM", "PEM"})
    {
        return startPeer("nghttpd", QStringList{"--address=127.0.0.1", "--htdocs=FOLDER", "--echo-upload"} + options);
    }
    bool startGrpc() { return startPeer("/usr/bin/python3", {grpcPeer, "serve", "PORT", "PEM"}); }

    void usePolicy(const QString &first) const
    {
        setPolicy(formatted("%1\n%2network.map.'*.test' = '127.0.0.1:%3'", first, holdsAndDenies, m_peerPort));
    }
    void put(const QString &name, const QByteArray &content) const
    {
        VERIFY_OK(writeFile(folder.filePath(name), content));
    }

    /// In the arguments, "@" stands for the gateway.
    Task<QString> run(QString program, QStringList arguments) const
    {
        arguments.replaceInStrings("@", formatted("https://127.0.0.1:%1", m_guest.serverPort()));
        const auto output = co_await runProgram(program, arguments, 60s);
        co_return output ? QString::fromUtf8(*output) : output.error().message;
    }
    Task<QString> nghttp(const QStringList &arguments) const
    {
        return run("nghttp", QStringList{"-H", ":authority: good.test"} + arguments);
    }
    Task<QString> grpc(const QStringList &call) const
    {
        const QStringList start{grpcPeer, "call", QString::number(m_guest.serverPort()), folder.filePath("roots.pem")};
        return run("/usr/bin/python3", start + call);
    }

    /// A client without TLS, for what the real ones cannot be made to do.
    std::shared_ptr<Http2Stream> request(const QByteArray &target, const QByteArray &host = "good.test")
    {
        if (!m_client) {
            m_client = std::make_shared<Http2Session>(connectTo("good.test:80"));
            detach(m_client->run());
        }
        auto stream = std::make_shared<Http2Stream>(m_client, "http");
        std::ignore =
            finish(stream->writeHead({.method = "GET", .target = target, .headers = {{"Host", host}}}, {}, true));
        return stream;
    }

    quint16 guestPort() const { return m_guest.serverPort(); }
    int guestConnections = 0;

private:
    static constexpr auto grpcPeer = GLOVEBOX_SOURCE_DIR "/tests/unit/grpc_peer.py";

    QProcess m_peer;
    quint16 m_peerPort = 0;
    LoopbackListener m_guest{[this](int descriptor) {
        ++guestConnections;
        gateway->accept(descriptor, "good.test:443");
    }};
    std::shared_ptr<Http2Session> m_client;
};

/// The status and the body, or what went wrong.
Task<QString> replyOn(std::shared_ptr<Http2Stream> stream)
{
    const auto head = co_await stream->readHead();
    Result<QByteArray> body = head.map([](const HttpHead &reply) { return QByteArray::number(reply.status) + ' '; });
    while (body && !stream->isRead())
        body = (co_await stream->readBody()).map([&body](const QByteArray &piece) { return *body + piece; });
    co_return body ? QString(*body) : body.error().message;
}

} // namespace

/// HTTP/2 through the gateway, with nghttp2's own programs, curl and gRPC at the ends.
class Http2Test : public QObject {
    Q_OBJECT

private Q_SLOTS:
    /// Lets the connections that were cut end.
    void cleanup() { QTest::qWait(300); }

    void aHeldOrRefusedStreamLeavesTheOthersFlowing()
    {
        Http2Rig rig;
        for (const char *name : {"held", "denied", "free"})
            rig.put(name, QByteArray("<") + name + '>');
        QVERIFY(rig.startNghttpd());
        auto output = rig.nghttp({"@/held", "@/denied", "@/free"});
        QTRY_COMPARE(rig.delegate->cards.size(), 1);
        QTRY_COMPARE(rig.delegate->outcomes.size(), 1);
        QCOMPARE(rig.delegate->attempts.last().request->url, "https://good.test/free");

        rig.delegate->cards[0].answer.complete({true});
        const QString printed = finish(std::move(output));
        QVERIFY2(printed.startsWith("Glovebox blocked") && printed.endsWith("<free><held>"), qPrintable(printed));
        QCOMPARE(rig.guestConnections, 1);
    }

    void bodiesLargerThanAnyWindowPassBothWays()
    {
        Http2Rig rig;
        QByteArray content;
        for (int line = 0; content.size() < 12 * MiB; ++line)
            content += QByteArray::number(line).repeated(1000) + '\n';
        rig.put("large", content);
        QVERIFY(rig.startNghttpd());
        const QString echoed = finish(rig.nghttp({"-d", rig.folder.filePath("large"), "@/echo"}));
        QVERIFY2(echoed == content, qPrintable(formatted("%1 bytes: %2", echoed.size(), echoed.left(200))));
        QTRY_COMPARE(rig.delegate->outcomes.size(), 1);
        QVERIFY(rig.delegate->outcomes[0].bytesSent > content.size() &&
                rig.delegate->outcomes[0].bytesReceived > content.size());
    }

    void manyRequestsAreEachJudged_data()
    {
        QTest::addColumn<bool>("serverSpeaksHttp2");
        QTest::newRow("HTTP/2 server") << true;
        QTest::newRow("HTTP/1 server") << false;
    }

    void manyRequestsAreEachJudged()
    {
        QFETCH(const bool, serverSpeaksHttp2);
        Http2Rig rig;
        rig.put("free", "hello");
        QVERIFY(!serverSpeaksHttp2 || rig.startNghttpd());
        const QString report =
            finish(rig.run("h2load", {"-n600", "-c2", "-m50", formatted("--connect-to=127.0.0.1:%1", rig.guestPort()),
                                      "https://good.test/free", "https://good.test/denied"}));
        VERIFY_CONTAINS(report, "Application protocol: h2");
        VERIFY_CONTAINS(report, "300 2xx, 0 3xx, 300 4xx, 0 5xx");
        QCOMPARE(rig.delegate->attempts.size(), 600);
        QVERIFY2(rig.server->connections < 300, "No connection was used twice.");
    }

    void anOlderServerGetsWhatItsOwnClientsWouldSend()
    {
        Http2Rig rig;
        rig.put("form", "a=1");
        const QStringList headers{"-H",        "cookie: a=1",        "-H", "cookie: b=2", "--trailer",
                                  "x-late: 1", "--no-content-length"};
        QCOMPARE(finish(rig.nghttp(headers + QStringList{"-d", rig.folder.filePath("form"), "@/a/../b"})), "hello");
        const ReceivedRequest &request = rig.server->requests.first();
        VERIFY_CONTAINS(request.head.serialised(), "POST /b HTTP/1.1\r\nHost: good.test\r\n");
        VERIFY_CONTAINS(request.head.serialised(), "\r\nCookie: a=1; b=2\r\nContent-Length: 3\r\n");
        QCOMPARE(request.body, "a=1");
    }

    void whatCouldSmuggleReachesNoServer()
    {
        Http2Rig rig;
        rig.put("form", "GET /smuggled HTTP/1.1\r\nHost: good.test\r\n\r\n");
        for (const char *header : {"content-length: 0", "content-length: 500", "transfer-encoding: chunked",
                                   "host: bad.test", "x: a\r\n\r\nGET /smuggled HTTP/1.1", ":path: / HTTP/1.1\r\nX: ",
                                   ":path: /a b", ":method: GET /smuggled", "upgrade: websocket"}) {
            finish(rig.nghttp({"--no-content-length", "-H", header, "-d", rig.folder.filePath("form"), "@/"}));
            QVERIFY2(rig.server->requests.isEmpty(), header);
        }
        QCOMPARE(rig.guestConnections, 9);
        VERIFY_CONTAINS(finish(replyOn(rig.request("/", "bad.test"))), "403 Glovebox blocked");
        QCOMPARE(rig.lastVerdict(), "deny network.mismatch");
    }

    void aStreamEndsAlone()
    {
        Http2Rig rig;
        rig.put("free", "hello");
        rig.put("large", QByteArray(30 * MiB, 'x'));
        QVERIFY(rig.startNghttpd({"--no-tls", "PORT"}));
        const auto abandoned = rig.request("/held");
        QTRY_COMPARE(rig.delegate->cards.size(), 1);
        abandoned->abort(false);
        QTRY_VERIFY(rig.delegate->cards[0].withdrawn.isCancelled());

        // Nobody reads this one.
        const auto stalled = rig.request("/large");
        QCOMPARE(finish(stalled->readHead()).value().status, 200);
        QCOMPARE(finish(replyOn(rig.request("/free"))), "200 hello");
        rig.setPolicy(rig.gateway->gate().policy().resolvedText().replace("/denied", "/large"));
        VERIFY_CONTAINS(finish(replyOn(stalled)), "reset");
        QCOMPARE(finish(replyOn(rig.request("/free"))), "200 hello");
        QTRY_COMPARE(rig.delegate->outcomes.size(), 3);
        QVERIFY(rig.delegate->outcomes[1].bytesReceived < 5 * MiB);
    }

    void aHaltEndsEveryStream()
    {
        Http2Rig rig;
        rig.put("large", QByteArray(30 * MiB, 'x'));
        QVERIFY(rig.startNghttpd({"--no-tls", "PORT"}));
        const auto held = rig.request("/held");
        const auto flowing = rig.request("/large");
        QCOMPARE(finish(flowing->readHead()).value().status, 200);
        rig.gateway->setSuspended(true);
        rig.delegate->cards.at(0).answer.complete({true});
        for (const auto &stream : {held, flowing})
            QVERIFY(!finish(replyOn(stream)).startsWith("200"));
        QTRY_COMPARE(rig.gateway->streamCount(), 0);
        QCOMPARE(rig.delegate->attempts.last().decision.verdict, Verdict::Deny);
    }

    void grpcCallsAndStreamsWork()
    {
        Http2Rig rig;
        QVERIFY(rig.startGrpc());
        QCOMPARE(finish(rig.grpc({"Once", "hello"})), "HELLO\n");
        QCOMPARE(finish(rig.grpc({"Refuse", "hello"})), "NOT_FOUND no such thing\n");

        rig.usePolicy("network.writes = 'ask'");
        auto chat = rig.grpc({"Chat", "a", "b", "c"});
        QTRY_COMPARE_WITH_TIMEOUT(rig.delegate->cards.size(), 1, 30'000);
        VERIFY_CONTAINS(rig.delegate->cards[0].question.request->omitted, "stream");
        rig.delegate->cards[0].answer.complete({true});
        QCOMPARE(finish(std::move(chat)), "aa bb cc [] OK\n");
    }

    void secretsStayOutOfGrpcRepliesAndTrailers()
    {
        Http2Rig rig;
        VERIFY_OK(rig.secrets->add("word", "hunter22hunter22", {"good.test"}, {}));
        QVERIFY(rig.startGrpc());
        const QString chat = finish(rig.grpc({"Chat", "h", "hunter22"}));
        QVERIFY2(chat.startsWith("hh CANCELLED") && !chat.contains("hunter"), qPrintable(chat));

        Http2Rig trailing;
        const Secret secret = trailing.secrets->add("word", "hunter22hunter22", {"good.test"}, {}).value();
        trailing.put("free", "hello");
        QVERIFY(trailing.startNghttpd({"--trailer=x-echo: hunter22hunter22", "PORT", "PEM", "PEM"}));
        VERIFY_CONTAINS(finish(trailing.nghttp({"-v", "@/free"})), "x-echo: " + secret.placeholder);
    }
};

QTEST_GUILESS_MAIN(Http2Test)
#include "Http2Test.moc"
