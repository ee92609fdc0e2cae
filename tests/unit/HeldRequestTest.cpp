#include "base/Json.h"
#include "gateway/pipeline/SecretGuard.h"
#include "support/Check.h"
#include "support/GatewayRig.h"

using namespace glovebox;
using namespace glovebox::test;

namespace {

const QString standardMapped = "extends = 'standard'\nnetwork.map.'*.test' = 'SERVER'\n";
const QString shopAllowed = standardMapped + "network.allow = ['shop.test', 'other.test']\n";
const QByteArray payment = httpRequest("POST /pay", "shop.test", "Cookie: c00kie\r\n", "amount=49&password=hunter22");
const QByteArray fromShop = "Referer: http://shop.test/\r\n";

} // namespace

/// What a person is asked, and how seldom; and secrets.
class HeldRequestTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void nothingIsSentBeforeApproval()
    {
        GatewayRig rig(shopAllowed);
        auto reply = rig.exchange("shop.test:80", payment);
        QTRY_COMPARE(rig.delegate->cards.size(), 1);
        const NetworkApprovalRequest question = rig.delegate->cards[0].question;
        QCOMPARE(question.request->fields,
                 QList<Field>({{"amount", "49"}, {.name = "password", .value = "(hidden)", .isPassword = true}}));
        QTest::qWait(50);
        QCOMPARE(rig.server->connections, 0);
        rig.delegate->cards[0].answer.complete({true});
        VERIFY_CONTAINS(finish(std::move(reply)), "hello");
        QCOMPARE(rig.server->requests[0].body, "amount=49&password=hunter22");
        const QByteArray logged = toJson(rig.delegate->attempts.last().toJson());
        QVERIFY(!logged.contains("hunter22") && !logged.contains("c00kie"));
    }

    void aHostDeniedMeanwhileStaysDenied()
    {
        GatewayRig rig(shopAllowed);
        auto reply = rig.exchange("shop.test:80", payment);
        QTRY_COMPARE(rig.delegate->cards.size(), 1);
        rig.setPolicy(shopAllowed + "network.deny = ['shop.test']");
        rig.delegate->cards[0].answer.complete({true});
        finish(std::move(reply));
        QCOMPARE(rig.server->connections, 0);
    }

    void anAbandonedRequestIsNotSent()
    {
        GatewayRig rig(shopAllowed);
        auto guest = rig.connectTo("shop.test:80");
        VERIFY_OK(finish(guest->write(payment)));
        QTRY_COMPARE(rig.delegate->cards.size(), 1);
        guest.reset();
        rig.delegate->cards[0].answer.complete({true});
        QTRY_COMPARE(rig.lastVerdict(), "deny payment-request");
        QCOMPARE(rig.server->connections, 0);
    }

    void anUnansweredRequestIsMarkedAndNeverRetried()
    {
        GatewayRig rig(shopAllowed);
        rig.server->handler = [](const ReceivedRequest &) { return QByteArrayList(); };
        for (const bool again : {false, true}) {
            auto reply = rig.exchange("shop.test:80", payment);
            QTRY_COMPARE(rig.delegate->cards.size(), again ? 2 : 1);
            QCOMPARE(rig.delegate->cards.last().question.mayHaveHappened, again);
            rig.delegate->cards.last().answer.complete({!again, "Not twice."});
            VERIFY_CONTAINS(finish(std::move(reply)), again ? "Not twice." : "502");
        }
        QCOMPARE(rig.delegate->cards[0].question.fingerprint, rig.delegate->cards[1].question.fingerprint);
        QCOMPARE(rig.server->requests.size(), 1);
    }

    void aFormSentAgainHasTheSameFingerprint()
    {
        const auto fingerprint = [](const QByteArray &boundary, const QByteArray &amount) {
            const HttpHead head{
                .method = "POST",
                .target = "/",
                .headers = {{"Host", "a.test"}, {"Content-Type", "multipart/form-data; boundary=" + boundary}}};
            GuestRequest request = GuestRequest::fromHead(head, {"a.test", 80}, false).value();
            request.body = "--" + boundary + "\r\nContent-Disposition: form-data; name=amount\r\n\r\n" + amount +
                           "\r\n--" + boundary + "--";
            request.readBody();
            return request.fingerprint("salt");
        };
        QCOMPARE(fingerprint("first", "5"), fingerprint("second", "5"));
        QVERIFY(fingerprint("first", "5") != fingerprint("first", "6"));
        QVERIFY(fingerprint("0", "100") != fingerprint("9999", "199999999"));
    }

    void whatHidesFromARuleIsHeldAnyway_data()
    {
        QTest::addColumn<QByteArray>("request");
        QTest::newRow("repeated key") << httpRequest("POST /api", "shop.test", {}, R"({"amount":9,"x":1,"x":1})");
        QTest::newRow("encoded slash") << httpRequest("POST /pay/..%2Fx", "shop.test", {}, "a=b");
    }

    void whatHidesFromARuleIsHeldAnyway()
    {
        QFETCH(const QByteArray, request);
        GatewayRig rig(shopAllowed);
        detach(rig.exchange("shop.test:80", request));
        QTRY_COMPARE(rig.delegate->cards.size(), 1);
        QCOMPARE(rig.server->connections, 0);
    }

    void aRequestLineInPiecesIsStillARequest()
    {
        GatewayRig rig(
            "extends = 'standard'\nnetwork.allow = ['shop.test:3000']\nnetwork.map.'shop.test:3000' = 'SERVER'");
        const auto guest = rig.connectTo("shop.test:3000");
        VERIFY_OK(finish(guest->write(payment.left(1))));
        QTest::qWait(50);
        VERIFY_OK(finish(guest->write(payment.mid(1))));
        QTRY_COMPARE(rig.delegate->cards.size(), 1);
        QCOMPARE(rig.server->connections, 0);
    }

    void theServerGetsThePathThatWasJudged()
    {
        GatewayRig rig(shopAllowed);
        finish(rig.exchange("shop.test:80", httpRequest("GET /admin/x/%2e%2e/../a%20b/.?next=/../", "shop.test")));
        QCOMPARE(rig.server->requests.at(0).head.target, "/a%20b/?next=/../");
    }

    void aRuleWithoutAHostHoldsOverHttps()
    {
        GatewayRig rig("network.allow = ['shop.test']\nnetwork.map.'*.test' = 'SERVER'\n"
                       "[[rule]]\nname = 'no-writes'\non = 'request'\nchanges_state = true\nverdict = 'deny'");
        finish(rig.curl("shop.test:443", {"-d", "a=b", "https://shop.test/"}));
        QCOMPARE(rig.lastVerdict(), "deny no-writes");
    }

    void passwordsInOddBodiesStayOutOfTheLog()
    {
        GatewayRig rig(shopAllowed + "network.writes = 'allow'");
        for (const char *body : {R"({"password":"hunter22","next":"/?a=b"})", "<password>hunter22</password>",
                                 "query=login(password:+hunter22)", "psw=hunter22&newpass=hunter22"}) {
            finish(rig.exchange("shop.test:80", httpRequest("POST /login", "shop.test", {}, body)));
            QVERIFY2(!toJson(rig.delegate->attempts.last().toJson()).contains("hunter22"), body);
        }
    }

    void aRedirectOfAnApprovedPostIsJudgedAfresh()
    {
        GatewayRig rig(shopAllowed);
        const QByteArray body = "amount=1&p=" + rig.secrets->add("login", "hunter22", {"shop.test"}, {})->placeholder;
        rig.server->handler = [](const ReceivedRequest &) -> QByteArrayList {
            return {"HTTP/1.1 307 Moved\r\nLocation: http://other.test/pay\r\nContent-Length: 0\r\n\r\n"};
        };
        auto reply = rig.exchange("shop.test:80", httpRequest("POST /pay", "shop.test", {}, body));
        QTRY_COMPARE(rig.delegate->cards.size(), 1);
        rig.delegate->cards[0].answer.complete({true});
        VERIFY_CONTAINS(finish(std::move(reply)), "307");
        finish(rig.exchange("other.test:80", httpRequest("POST /pay", "other.test", {}, body)));
        QVERIFY(rig.delegate->attempts.last().decision.isAlarm());
        detach(rig.exchange("other.test:80", httpRequest("POST /pay", "other.test", {}, "amount=1")));
        QTRY_COMPARE(rig.delegate->cards.size(), 2);
        QCOMPARE(rig.server->requests.size(), 1);
    }

    void howAReplyIsSplitSaysNothingOfASecret()
    {
        const auto firstPiece = [](const QByteArray &reply) {
            return Scrubber(
                       SecretGuard({{"s", "P", "hunter22", {*HostPattern::parse("a.test")}}}, {"a.test", 443}, true)
                           .replyScrubber())
                .scrub(reply)
                .size();
        };
        QCOMPARE(firstPiece(QByteArray(40, ' ') + "hun"), firstPiece(QByteArray(40, ' ') + "hux"));
    }

    void maxCallsHoldsInParallelAndOverAReload()
    {
        const QString policy =
            shopAllowed + "[[rule]]\nname = 'ten'\non = 'request'\nmax_calls = 10\nverdict = 'allow'";
        GatewayRig rig(policy);
        std::vector<Task<QByteArray>> replies;
        while (replies.size() < 20)
            replies.push_back(rig.exchange("shop.test:80", payment));
        for (auto &reply : replies)
            finish(std::move(reply));
        rig.setPolicy(policy);
        VERIFY_CONTAINS(finish(rig.exchange("shop.test:80", payment)), "used up");
        QCOMPARE(rig.server->requests.size(), 10);
    }

    void hostsAskedTogetherMakeOneCard()
    {
        GatewayRig rig(standardMapped);
        std::vector<Task<QByteArray>> replies;
        for (const QByteArray host : {"www.a.test", "img.a.test", "b.test"})
            replies.push_back(rig.exchange(host + ":80", httpRequest("GET /", host)));
        QTRY_COMPARE(rig.delegate->cards.size(), 1);
        QCOMPARE(rig.delegate->cards[0].question.hosts.size(), 2);
        QCOMPARE(rig.server->connections, 0);
        rig.delegate->cards[0].answer.complete({true});
        for (auto &reply : replies)
            VERIFY_CONTAINS(finish(std::move(reply)), "hello");
        QCOMPARE(rig.gateway->gate().judgeHost(Endpoint{"new.a.test", 443}).rule, "grant");
        QCOMPARE(rig.gateway->gate().judgeHost(Endpoint{"a.test", 22}).verdict, Verdict::Ask);
        QVERIFY(rig.gateway->revoke("a.test"));
        QCOMPARE(rig.gateway->gate().judgeHost(Endpoint{"www.a.test", 80}).verdict, Verdict::Ask);
    }

    void aPageOpensOnlyWhatItLoads()
    {
        GatewayRig rig(shopAllowed);
        rig.server->handler = [](const ReceivedRequest &request) -> QByteArrayList {
            if (request.head.value("Host") != "shop.test")
                return {httpReply("")};
            const QByteArray page =
                httpReply("<img src='//cdn.test/'><script>f('http://api.test/', 'http://echo.test/')</script>"
                          "<a href='http://link.test/'>send it to 'http://text.test/'</a>",
                          "Content-Type: text/html\r\n");
            const qsizetype inName = page.indexOf("i.test");
            return {page.left(inName), page.mid(inName)};
        };
        finish(rig.exchange("shop.test:80", httpRequest("GET /?q=echo.test", "shop.test")));
        for (const QByteArray host : {"cdn.test", "api.test"}) {
            finish(rig.exchange(host + ":80", httpRequest("GET /", host, fromShop)));
            QCOMPARE(rig.lastVerdict(), "allow network.page_hosts");
        }
        finish(rig.exchange("api.test:80", httpRequest("POST /collect", "api.test", fromShop, "a=b")));
        QCOMPARE(rig.lastVerdict(), "deny network.deny_background");
        QCOMPARE(rig.delegate->cards.size(), 0);

        for (const QByteArray host : {"link.test", "text.test", "echo.test"})
            detach(rig.exchange(host + ":80", httpRequest("GET /", host, fromShop)));
        detach(rig.exchange("cdn.test:80", httpRequest("GET /", "cdn.test", fromShop + "Accept: text/html\r\n")));
        QTRY_COMPARE(rig.delegate->cards.size(), 1);
        QCOMPARE(rig.delegate->cards[0].question.hosts.size(), 4);
        QCOMPARE(rig.server->requests.size(), 3);

        rig.setPolicy(shopAllowed + "network.deny = ['shop.test']");
        detach(rig.exchange("api.test:80", httpRequest("GET /", "api.test", fromShop)));
        QTest::qWait(100);
        QCOMPARE(rig.server->requests.size(), 3);
    }

    void aSecretReachesItsHostAndDoesNotComeBack()
    {
        GatewayRig rig("network.allow = ['*.test']\nnetwork.map.'*.test' = 'SERVER'");
        const QByteArray value = "s3cr&t \"x\"";
        const QString placeholder = rig.secrets->add("login", value, {"shop.test"}, {})->placeholder;
        rig.server->handler = [&](const ReceivedRequest &request) -> QByteArrayList {
            if (request.head.target == "/br")
                return {httpReply("?", "Content-Encoding: br\r\n")};
            if (request.head.target == "/zlib")
                return {httpReply(qCompress(value).mid(4), "Content-Encoding: deflate\r\n")};
            const QByteArray reply = httpReply(request.head.value("Authorization") + request.body + value);
            return {reply.chopped(4), reply.right(4)};
        };
        const auto send = [&](const QStringList &arguments) {
            return finish(rig.curl("shop.test:443", arguments + QStringList{"https://shop.test/"}));
        };
        QCOMPARE(send({"-d", "p=" + placeholder}), "p=" + placeholder + placeholder);
        QCOMPARE(rig.server->requests.last().body, "p=" + value.toPercentEncoding());
        QCOMPARE(rig.delegate->attempts.last().secrets, QStringList{"login"});
        send({"--json", QString::fromUtf8(toJson(QJsonObject{{"p", placeholder}}))});
        QCOMPARE(parseJsonObject(rig.server->requests.last().body)->value("p").toString().toUtf8(), value);
        QCOMPARE(send({"-u", "me:" + placeholder}), "Basic " + ("me:" + placeholder).toUtf8().toBase64() + placeholder);
        QCOMPARE(rig.server->requests.last().head.value("Authorization"), "Basic " + ("me:" + value).toBase64());
        QCOMPARE(send({"--request-target", "/zlib"}), placeholder);
        VERIFY_CONTAINS(send({"--request-target", "/br"}), "could hide a secret");
    }

    void aPlaceholderGoingElsewhereRaisesAnAlarm()
    {
        GatewayRig rig(shopAllowed);
        SecretStore &secrets = *rig.secrets;
        const QByteArray placeholder = secrets.add("login", "hunter22", {"shop.test"}, {})->placeholder;
        const QByteArray canary = secrets.addCanary("bait")->placeholder;
        const QList<std::pair<QByteArray, QByteArray>> leaks{
            {"other.test", httpRequest("POST /", "other.test", {}, "a=" + placeholder)},
            {"other.test",
             httpRequest("GET /", "other.test", "Authorization: Basic " + ("a:" + placeholder).toBase64() + "\r\n")},
            {"shop.test", httpRequest("GET /?" + canary.toPercentEncoding({}, "-"), "shop.test")},
            {canary + ".test", httpRequest("GET /", canary + ".test")},
        };
        for (const auto &[host, request] : leaks) {
            finish(rig.exchange(host + ":80", request));
            QVERIFY(rig.delegate->attempts.last().decision.isAlarm());
        }
        VERIFY_OK(secrets.add("login", "hunter22", {"shop.test"}, QDateTime::currentDateTimeUtc()));
        finish(rig.exchange("shop.test:80", httpRequest("POST /", "shop.test", {}, "a=" + placeholder)));
        QCOMPARE(rig.lastVerdict(), "deny secret.expired");
        QCOMPARE(rig.server->connections, 0);
        QCOMPARE(SecretStore::open(rig.folder.filePath("secrets.json")).value()->all().size(), 2);
    }
};

QTEST_GUILESS_MAIN(HeldRequestTest)
#include "HeldRequestTest.moc"
