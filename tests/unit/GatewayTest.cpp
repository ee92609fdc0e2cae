#include "base/Files.h"
#include "support/Check.h"
#include "support/GatewayRig.h"

using namespace glovebox;
using namespace glovebox::test;

namespace {

const QString goodOnly = "network.allow = ['good.test']\nnetwork.map.'*.test' = 'SERVER'\n";
const QString inspected = goodOnly + "network.inspect = ['*']\n";

} // namespace

/// Connections, TLS and HTTP through the gateway.
class GatewayTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aDeniedHostIsNeitherResolvedNorDialled()
    {
        GatewayRig rig("network.allow = ['good.test']\nnetwork.map.'*.test' = 'localhost:PORT'");
        VERIFY_CONTAINS(finish(rig.curl("bad.test:80", {"http://bad.test/"})), "Glovebox blocked");
        VERIFY_CONTAINS(finish(rig.curl("bad.test:443", {"https://bad.test/"})), "access denied");
        QCOMPARE(rig.lastVerdict(), "deny network.default");
        QCOMPARE(rig.lookups, QStringList());
        QCOMPARE(rig.server->connections, 0);

        QCOMPARE(finish(rig.curl("good.test:443", {"https://good.test/"})), "hello");
        QCOMPARE(rig.delegate->attempts.last().protocol, "tls");
        QCOMPARE(rig.lookups, QStringList{"localhost"});
        QTRY_COMPARE(rig.delegate->outcomes.size(), 1);
        QVERIFY(rig.delegate->outcomes[0].bytesSent > 0 && rig.delegate->outcomes[0].bytesReceived > 0);
    }

    void aResolversAnswerIsChecked()
    {
        GatewayRig rig("network.default = 'allow'");
        finish(rig.exchange(formatted("rebound.test:%1", rig.server.port()), httpRequest("GET /", "rebound.test")));
        QCOMPARE(rig.lastVerdict(), "deny network.local");
        finish(rig.exchange(rig.server.address(), httpRequest("GET /", "127.0.0.1")));
        QCOMPARE(rig.lastVerdict(), "deny network.local");
        finish(rig.exchange("missing.test:80", httpRequest("GET /", "missing.test")));
        QCOMPARE(rig.lastVerdict(), "deny network.unresolved");
        QCOMPARE(rig.server->connections, 0);
        // Only text for the filter.
        QCOMPARE(reachableAddresses({"2a00::1", "10.0.0.1", "::ffff:127.0.0.1", "11.0.0.1", "11.0.0.2", "a.test"},
                                    {"11.0.0.2"}),
                 QStringList({"11.0.0.1", "2a00::1"}));
    }

    void noMapLeadsToTheEngine()
    {
        GatewayRig rig(goodOnly);
        rig.ownAddresses->enginePorts.insert(rig.server.port());
        VERIFY_CONTAINS(finish(rig.exchange("good.test:80", httpRequest("GET /", "good.test"))), "own port");
        QCOMPARE(rig.server->connections, 0);
    }

    void namesMustAgree()
    {
        for (const QString &policy : {goodOnly, inspected}) {
            GatewayRig rig(policy);
            finish(rig.curl("good.test:443", {"https://bad.test/"}));
            QCOMPARE(rig.lastVerdict(), "deny network.mismatch");
            for (const QByteArray &request :
                 {httpRequest("GET /", "bad.test"), httpRequest("GET http://bad.test/", "good.test"),
                  httpRequest("GET /", "good.test", "Host: bad.test\r\n"), httpRequest("GET /", "good.test:81")}) {
                VERIFY_CONTAINS(finish(rig.exchange("good.test:80", request)), "network.mismatch");
            }
            QCOMPARE(rig.server->connections, 0);
        }
    }

    void eachRequestOfAConnectionIsJudged()
    {
        GatewayRig rig(inspected);
        finish(rig.exchange("good.test:80",
                            "GET /1 HTTP/1.1\r\nHost: good.test\r\n\r\nGET /2 HTTP/1.1\r\nHost: GOOD.test.\r\n\r\n" +
                                httpRequest("GET /3", "bad.test")));
        QCOMPARE(rig.server.requestLines(), QStringList({"GET good.test /1", "GET GOOD.test. /2"}));
        QCOMPARE(rig.server->connections, 1);
    }

    void whatCouldSmuggleIsRefused()
    {
        GatewayRig rig(goodOnly);
        for (const char *headers :
             {"Content-Length: 1\r\nTransfer-Encoding: chunked\r\n", "Transfer-Encoding: gzip\r\n",
              "Content-Length: 1\r\nContent-Length: 2\r\n", "A : b\r\n", "A: b\nC: d\r\n"})
            VERIFY_CONTAINS(
                finish(rig.exchange("good.test:80", httpRequest("POST /", "good.test", headers) + "0\r\n\r\n")), "403");
        VERIFY_CONTAINS(finish(rig.exchange("good.test:80", httpRequest("CONNECT bad.test:443", "good.test"))),
                        "network.protocol");
        QCOMPARE(rig.server->connections, 0);
    }

    void theRealServerIsVerified()
    {
        GatewayRig rig(inspected);
        QCOMPARE(finish(rig.curl("good.test:443", {"https://good.test/"})), "hello");
        QCOMPARE(rig.delegate->attempts.last().request->url, "https://good.test/");
        rig.server->certifiedName = "other.test";
        VERIFY_CONTAINS(finish(rig.curl("good.test:443", {"https://good.test/"})), "hostname mismatch");
        rig.server->certifiedName.clear();
        rig.server->tls = tlsServerOf(CertificateAuthority::open(rig.folder.filePath("stranger.pem")).value());
        VERIFY_CONTAINS(finish(rig.curl("good.test:443", {"-k", "https://good.test/"})), "Cannot verify");
        QCOMPARE(rig.server->requests.size(), 1);
    }

    void aPinningClientNeverGetsATunnel()
    {
        GatewayRig rig(inspected);
        const QStringList pinned{"--cacert", rig.folder.filePath("server.pem"), "https://good.test/"};
        VERIFY_CONTAINS(finish(rig.curl("good.test:443", pinned)), "certificate");
        QTRY_COMPARE(rig.lastVerdict(), "deny network.inspect");
        QCOMPARE(rig.server->connections, 0);
        rig.setPolicy(inspected + "network.tunnel = ['good.test']");
        QCOMPARE(finish(rig.curl("good.test:443", pinned)), "hello");
    }

    void aPlainServerCanStandBehindHttps()
    {
        GatewayRig rig("network.allow = ['shop.test']\nnetwork.map.'shop.test' = 'http://SERVER'");
        rig.server->tls.reset();
        QCOMPARE(finish(rig.curl("shop.test:443", {"https://shop.test/"})), "hello");
    }

    void bodiesOfEveryShapePass_data()
    {
        QTest::addColumn<QString>("version");
        for (const char *version : {"--http1.1", "--http2"})
            QTest::newRow(version) << version;
    }

    void bodiesOfEveryShapePass()
    {
        QFETCH(const QString, version);
        GatewayRig rig(inspected);
        rig.server->handler = [](const ReceivedRequest &request) -> QByteArrayList {
            if (request.head.target == "/chunks")
                return {"HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\na",
                        "b\r\n1", "\r\nc\r\n0\r\n\r\n"};
            if (request.head.target == "/old")
                return {"HTTP/1.0 200 OK\r\n\r\nd", "e"};
            return {httpReply(QByteArray::number(request.body.size())).chopped(request.head.method == "HEAD" ? 1 : 0)};
        };
        QCOMPARE(finish(rig.curl("good.test:443", {version, "https://good.test/{chunks,old,chunks}"})), "abcdeabc");
        QCOMPARE(finish(rig.curl("good.test:80", {"-0", "http://good.test/chunks"})), "abc");
        VERIFY_CONTAINS(finish(rig.curl("good.test:443", {version, "-I", "https://good.test/{a,b}"})).toLower(),
                        "content-length: 1");

        QFile large(rig.folder.filePath("large"));
        QVERIFY(large.open(QIODevice::WriteOnly) && large.resize(9'000'000));
        for (const char *header : {"Expect: 100-continue", "Transfer-Encoding: chunked"})
            QCOMPARE(finish(rig.curl("good.test:443", {version, "--expect100-timeout", "60", "-H", header, "-T",
                                                       large.fileName(), "https://good.test/up"})),
                     "9000000");
    }

    void aPolicyChangeCutsWhatIsOpen()
    {
        GatewayRig rig(goodOnly);
        rig.server->handler = [](const ReceivedRequest &) {
            return QByteArrayList{"HTTP/1.1 101 Switching\r\nUpgrade: websocket\r\nConnection: upgrade\r\n\r\n"};
        };
        const auto guest = rig.connectTo("good.test:80");
        VERIFY_OK(finish(guest->write(httpRequest("GET /", "good.test", "Upgrade: websocket\r\n"))));
        VERIFY_CONTAINS(finish(guest->read()).value(), "101");
        rig.setPolicy(goodOnly + "network.deny = ['other.test']");
        VERIFY_OK(finish(guest->write("frame")));
        QCOMPARE(finish(guest->read()).value(), "frame");
        rig.setPolicy(goodOnly + "[[rule]]\non = 'request'\nchanges_state = true\nverdict = 'deny'");
        QCOMPARE(finish(guest->read()).value(), "");
    }

    void otherProtocolsNeedTheirPort()
    {
        const LoopbackListener greeter([](int descriptor) { detach(Socket(descriptor, {}).write("SSH-2.0\r\n")); });
        const QString map =
            formatted("extends = 'browse'\nnetwork.map.'git.test:22' = '127.0.0.1:%1'\n", greeter.serverPort());
        GatewayRig rig(map);
        VERIFY_CONTAINS(finish(rig.exchange("git.test:22", "SSH-2.0\r\n\r\n")), "network.protocol");
        rig.setPolicy(map + "network.allow = ['git.test:22']");
        QCOMPARE(finish(rig.exchange("git.test:22", "")), "SSH-2.0\r\n");
    }

    void theProxySeesAllowedNamesOnly()
    {
        GatewayRig rig("network.allow = ['good.test']\nnetwork.inspect = ['*']", true);
        rig.server->handler = [](const ReceivedRequest &request) {
            return QByteArrayList{httpReply(request.head.method == "CONNECT" ? "" : "hello")};
        };
        finish(rig.curl("bad.test:443", {"https://bad.test/"}));
        QCOMPARE(finish(rig.curl("good.test:443", {"https://good.test/a"})), "hello");
        QCOMPARE(finish(rig.curl("good.test:80", {"http://good.test/b"})), "hello");
        QCOMPARE(rig.server.requestLines(), QStringList({"CONNECT good.test:443 good.test:443", "GET good.test /a",
                                                         "GET good.test http://good.test:80/b"}));
        rig.server.stopListening();
        VERIFY_CONTAINS(finish(rig.curl("good.test:443", {"https://good.test/"})), "proxy is down");
        QCOMPARE(rig.lookups, QStringList());
    }

    void theInstallationsSettingsAreRead()
    {
        const QTemporaryDir folder;
        const auto load = [file = folder.filePath("network.toml")](const QByteArray &text) {
            return writeFile(file, text).and_then([&] { return NetworkConfig::load(file); });
        };
        const NetworkConfig config = load("proxy = 'http://me:p%40ss@Proxy.test:3128/'\r\n").value();
        QCOMPARE(config.proxy->toString(), "proxy.test:3128");
        QCOMPARE(config.proxyAuthorization, "Basic " + QByteArray("me:p@ss").toBase64());
        VERIFY_FAILS(load("proxy = 'socks5://proxy.test'"), "Expected an HTTP proxy");
        VERIFY_FAILS(load("trusted_roots = ['network.toml']"), "holds no certificate");
    }

    void noLogNoTraffic()
    {
        GatewayRig rig(goodOnly);
        const auto idle = rig.connectTo("good.test:80");
        rig.delegate->logIsBroken = true;
        QCOMPARE(finish(rig.exchange("good.test:80", httpRequest("GET /", "good.test"))), "");
        QCOMPARE(finish(idle->read()).value(), "");
        QCOMPARE(rig.server->connections, 0);
        QCOMPARE(rig.delegate->failureMessage, "The disk is full.");
        rig.delegate->logIsBroken = false;
        VERIFY_CONTAINS(finish(rig.exchange("good.test:80", httpRequest("GET /", "good.test"))), "hello");
    }

    void largeUploadsWaitTheirTurn()
    {
        GatewayRig rig(goodOnly);
        const QByteArray body(8'000'000, 'x');
        const QByteArray upload = httpRequest("PUT /", "good.test", "Content-Length: 8000000\r\n") + body;
        std::vector<Task<QByteArray>> replies;
        while (replies.size() < 12)
            replies.push_back(rig.exchange("good.test:80", upload));
        replies.push_back(rig.exchange("good.test:80", httpRequest("POST /", "good.test", {}, "a=b")));
        for (auto &reply : replies)
            VERIFY_CONTAINS(finish(std::move(reply)), "hello");
        QCOMPARE(std::ranges::count(rig.server->requests, body, &ReceivedRequest::body), 12);
    }

    void aServerThatReadsNoUploadIsHeardAndLetGo()
    {
        std::vector<std::shared_ptr<Socket>> accepted;
        const LoopbackListener server(
            [&](int descriptor) { accepted.push_back(std::make_shared<Socket>(descriptor, CancelToken())); });
        GatewayRig rig(
            formatted("network.allow = ['good.test']\nnetwork.map.'good.test' = '127.0.0.1:%1'", server.serverPort()));
        const QByteArray upload =
            httpRequest("PUT /", "good.test", "Content-Length: 8000000\r\n") + QByteArray(8'000'000, 'x');
        auto reply = rig.exchange("good.test:80", upload);
        QTRY_COMPARE_WITH_TIMEOUT(accepted.size(), 1, 30'000);
        VERIFY_OK(finish(accepted.front()->write(httpReply("", {}, "413 Too Large"))));
        VERIFY_CONTAINS(finish(std::move(reply)), "413 Too Large");

        auto guest = rig.connectTo("good.test:80");
        VERIFY_OK(finish(guest->write(upload)));
        QTRY_COMPARE_WITH_TIMEOUT(accepted.size(), 2, 30'000);
        guest.reset();
        QTRY_COMPARE_WITH_TIMEOUT(rig.delegate->outcomes.size(), 2, 30'000);
    }

    void aClientThatHasFinishedSendingGetsItsReply()
    {
        GatewayRig rig(goodOnly);
        // The pieces are sent apart, so the reply outlasts several looks at the client.
        rig.server->handler = [](const ReceivedRequest &) { return QByteArrayList(60) << httpReply("late"); };
        const auto guest = rig.connectTo("good.test:80");
        VERIFY_OK(finish(guest->write(httpRequest("GET /", "good.test"))));
        finish(guest->finishWriting());
        VERIFY_CONTAINS(finish(guest->read()).value(), "200 OK");
    }
};

QTEST_GUILESS_MAIN(GatewayTest)
#include "GatewayTest.moc"
