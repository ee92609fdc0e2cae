#include "base/Json.h"
#include "sandbox/ApprovalService.h"
#include "sandbox/network/NetworkApprovals.h"
#include "support/Check.h"
#include "support/GatewayRig.h"

using namespace glovebox;
using namespace glovebox::test;

namespace {

const Decision sendClick = [] {
    Decision decision(Verdict::Ask, "send-click");
    decision.pack = "send";
    decision.holdsEffect = true;
    return decision;
}();

/// A sandbox's real gateway, queue, grants and log, with the test as its agent, its guest and the person.
struct WriteRig : GatewayRig {
    explicit WriteRig(const QString &more = {})
        : GatewayRig("extends = 'standard'\nnetwork.map.'*.test' = 'SERVER'\nnetwork.allow = ['app.test']\n" + more)
    {
        context->options.policy = gateway->gate().sharedPolicy();
        context->log = finish(SessionLog::create(folder.filePath("log.sqlite"))).value();
        context->trail = InputTrail([this] { return now; });
        gateway = std::make_shared<Gateway>(gateway->services(), context->options.policy, network);
    }

    ~WriteRig()
    {
        gateway->stop();
        queue.cancelAll("The test is over.");
        finish(gateway->waitUntilIdle(2s));
        finish(context->log->close());
    }

    void act(InputTrail::Cause cause)
    {
        cause.seq = ++steps;
        context->trail.begin(cause);
        context->trail.end();
    }

    /// "METHOD target body"
    Task<QByteArray> send(const QString &line, const QByteArray &headers = {},
                          const QByteArray &host = "app.test") const
    {
        return exchange(host + ":80",
                        httpRequest(line.section(' ', 0, 1).toUtf8(), host, headers, line.section(' ', 2).toUtf8()));
    }

    QJsonArray cards() const { return queue.toJson().value("approvals").toArray(); }

    QJsonObject nextCard() const
    {
        std::ignore = QTest::qWaitFor([this] { return !cards().isEmpty(); }, 30'000);
        return cards().at(0).toObject();
    }

    Result<QString> decide(const ApprovalService::Ruling &ruling)
    {
        GB_LET(const auto approval, queue.findPending(nextCard().value("id").toString()));
        return finish(ApprovalService(context.get()).decide(approval, ruling, {"ann"}));
    }

    QJsonObject lastAttempt() const
    {
        const auto &events = context->log->recent();
        return std::find_if(events.rbegin(), events.rend(),
                            [](const Event &one) { return one.kind == EventKind::Network; })
            ->toJson();
    }

    Milliseconds now = 1h;
    qint64 steps = 0;
    std::shared_ptr<SandboxContext> context = std::make_shared<SandboxContext>(SandboxContext{.id = "box"});
    ApprovalQueue &queue = *context->approvals;
    Grants &grants = *context->grants;
    std::shared_ptr<NetworkApprovals> network = std::make_shared<NetworkApprovals>(context);
};

} // namespace

/// A write's whole way, from the guest's bytes to the card, the log and the agent's next result.
class HeldWriteTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void oneCardShowsTheClickAndTheRequest()
    {
        WriteRig rig;
        rig.act({.typed = {"Invoice"}});
        rig.act({.words = R"(Click "Send")", .points = {{5, 6}}, .submits = true, .deferred = {sendClick}});
        auto reply = rig.send("POST / _token=t0k&_cc=&_action=send&_to=bob@corp.test&_subject=Invoice");
        const QJsonObject card = rig.nextCard();
        QCOMPARE(card["headline"], "Send to bob@corp.test: Invoice");
        QCOMPARE(card["details"][u"cause"], R"(Click "Send")");
        QCOMPARE(toJson(card["points"]), "[[5,6]]");
        QCOMPARE(card["text"], "POST http://app.test/\n_subject: Invoice\n_action: send\n_to: bob@corp.test");
        QCOMPARE(rig.server->connections, 0);

        VERIFY_FAILS(rig.decide({.approves = true, .fingerprint = "00"}), "not the one that was shown");
        VERIFY_OK(rig.decide({.approves = true, .fingerprint = card["fingerprint"].toString().toUtf8()}));
        VERIFY_CONTAINS(finish(std::move(reply)), "hello");
        QCOMPARE(rig.lastAttempt().value("by"), "ann");
        QCOMPARE(rig.lastAttempt().value("step"), 2);
        VERIFY_CONTAINS(rig.network->takeNews(true), "POST http://app.test/: A person approved it");
        VERIFY_CONTAINS(finish(rig.send("GET /sent")), "hello");
    }

    void aTakeoverKeepsOnlyItsOwnHostsPrivate()
    {
        WriteRig rig;
        rig.context->control->takeOver({"ann"});
        auto theirs = rig.send("GET /private", {}, "bank.test");
        QVERIFY(!rig.nextCard().isEmpty());
        rig.context->control->resume();
        QTRY_VERIFY_WITH_TIMEOUT(!rig.context->control->wasPrivateSince(uptime()), 60'000);
        VERIFY_OK(rig.decide({.approves = true, .scope = "host"}));
        VERIFY_CONTAINS(finish(std::move(theirs)), "hello");
        QCOMPARE(rig.lastAttempt().value("private"), true);

        VERIFY_CONTAINS(finish(rig.send("GET /public")), "hello");
        QVERIFY(!rig.lastAttempt().contains("private"));
    }

    void pageLoadsBesideARiskyClicksWriteNeedNoCard()
    {
        WriteRig rig;
        rig.act({.submits = true, .deferred = {sendClick}});
        auto preview = rig.send("GET /preview?id=10");
        auto write = rig.send("POST /?action=move id=11");
        VERIFY_CONTAINS(finish(std::move(preview)), "hello");
        QCOMPARE(rig.nextCard().value("rule"), "network.writes");
        QCOMPARE(rig.cards().size(), 1);
    }

    void aYesToALinkLeavesTheWriteStillToBeAsked()
    {
        WriteRig rig("network.trust = ['app.test']");
        rig.act({.submits = true, .deferred = {sendClick}});
        auto first = rig.send("GET /r?id=7");
        auto second = rig.send("GET /r?id=8");
        VERIFY_OK(rig.decide({.approves = true}));
        VERIFY_CONTAINS(finish(std::move(first)), "hello");
        VERIFY_CONTAINS(finish(std::move(second)), "hello");
        detach(rig.send("POST /mail a=b"));
        QCOMPARE(rig.nextCard().value("rule"), "send-click");
    }

    void aSignInMayLandOnAnAddressWithAToken()
    {
        WriteRig rig;
        rig.server->handler = [](const ReceivedRequest &) -> QByteArrayList {
            return {httpReply("", "Location: ./?task=mail&token=t\r\n", "302 Found")};
        };
        rig.act({.submits = true});
        finish(rig.send("POST /login password=a"));
        VERIFY_CONTAINS(finish(rig.send("GET /?task=mail&token=t")), "302");
        detach(rig.send("GET /?task=mail&token=t&id=7"));
        QCOMPARE(rig.nextCard().value("rule"), "network.writes");
    }

    void answersDoNotKeepAPollAskingForEver()
    {
        WriteRig rig;
        rig.act({.submits = true});
        for (int poll = 0; poll < 4; ++poll) {
            auto reply = rig.send("POST /stats n=1");
            VERIFY_OK(rig.decide({}));
            finish(std::move(reply));
            rig.now += 20s;
        }
        VERIFY_CONTAINS(finish(rig.send("POST /stats n=1")), "network.background");
    }

    void aRefusalNamesThatRequestAndThePageGoesOn()
    {
        WriteRig rig("network.trust = ['app.test']");
        rig.act({.submits = true, .deferred = {sendClick}});
        auto reply = rig.send("POST /mail a=b", "Accept: text/html\r\n");
        VERIFY_OK(rig.decide({.note = "Not <b>yet</b>."}));
        const QString page = finish(std::move(reply));
        VERIFY_CONTAINS(page, "Not &lt;b&gt;yet");
        VERIFY_CONTAINS(page, "Go back");
        const QString news = rig.network->takeNews(true);
        VERIFY_CONTAINS(news, "POST http://app.test/mail: Not performed: a person denied it");
        VERIFY_CONTAINS(news, "even if the page shows success");
        QVERIFY(!news.contains("Blocked"));
        VERIFY_CONTAINS(finish(rig.send("GET /inbox")), "hello");

        // Neither a second try nor waiting gets it past a trusted site.
        rig.now += 1h;
        VERIFY_CONTAINS(finish(rig.send("POST /notes a=b")), "hello");
        detach(rig.send("POST /mail a=b"));
        QCOMPARE(rig.nextCard().value("rule"), "send-click");
    }

    void aYesWaitsForARequestThatWasGivenUp()
    {
        WriteRig rig;
        rig.act({.submits = true});
        auto guest = rig.connectTo("app.test:80");
        VERIFY_OK(finish(guest->write(httpRequest("POST /notes", "app.test", {}, "a=b"))));
        rig.nextCard();
        guest.reset();
        QTRY_COMPARE(rig.nextCard().value("agent_waiting"), false);
        VERIFY_OK(rig.decide({.approves = true}));
        QString news;
        QVERIFY(
            QTest::qWaitFor([&] { return news.append(rig.network->takeNews(true)).contains("had stopped waiting"); }));
        VERIFY_CONTAINS(finish(rig.send("POST /notes a=b")), "hello");
        QCOMPARE(rig.server->requests.size(), 1);
    }

    void aBackgroundWriteIsRefusedAndListed()
    {
        WriteRig rig;
        rig.act({.typed = {"a secret plan"}});
        rig.now += 5min;
        for (int time = 0; time < 2; ++time)
            VERIFY_CONTAINS(finish(rig.send("POST /stats/7 n=1")), "network.background");
        const QJsonValue listed = rig.network->activity().refusedWrites().toJson().at(0);
        QCOMPARE(listed["shape"], "POST /stats/*");
        QCOMPARE(listed["count"], 2);
        QCOMPARE(rig.cards().size(), 0);

        detach(rig.send("POST /notes text=a+secret+plan"));
        QCOMPARE(rig.nextCard().value("rule"), "network.writes");
        QCOMPARE(rig.server->connections, 0);
    }

    void autosavesShareOneCard()
    {
        WriteRig rig;
        rig.act({.typed = {"Dear Bob"}});
        auto first = rig.send("POST /mail draft=1&to=bob&message=Dear+Bob");
        rig.nextCard();
        auto second = rig.send("POST /mail draft=1&to=bob&message=Dear+Bob,");
        VERIFY_CONTAINS(rig.nextCard().value("details")[u"covers"].toString(), "later saves");
        VERIFY_OK(rig.decide({.approves = true}));
        VERIFY_CONTAINS(finish(std::move(first)), "hello");
        VERIFY_CONTAINS(finish(std::move(second)), "hello");
        rig.now += 5min;
        VERIFY_CONTAINS(finish(rig.send("POST /mail draft=1&to=bob&message=Dear+Bob,+hi")), "hello");

        rig.act({.submits = true});
        detach(rig.send("POST /mail draft=&to=bob&message=Dear+Bob,+hi"));
        QCOMPARE(rig.nextCard().value("rule"), "network.writes");
        QCOMPARE(rig.server->requests.size(), 3);
    }

    void aRefusedAutosaveDoesNotAskAgain()
    {
        WriteRig rig;
        rig.act({.typed = {"Dear Bob"}});
        auto first = rig.send("PUT /notes/a text=Dear+Bob");
        VERIFY_OK(rig.decide({}));
        finish(std::move(first));
        VERIFY_CONTAINS(finish(rig.send("PUT /notes/a text=Dear+Bob,")), "refused an earlier one");
    }

    void aShapeIsGrantedOnlyIfItSaysWhatItDoes()
    {
        WriteRig rig;
        rig.act({.submits = true});
        auto reply = rig.send("POST /wiki.php do=save&id=a");
        QCOMPARE(toJson(rig.nextCard().value("offers")), R"(["shape"])");
        const QString grant = rig.decide({.approves = true, .grantsShape = true}).value();
        finish(std::move(reply));
        VERIFY_CONTAINS(finish(rig.send("POST /wiki.php do=save&id=b")), "hello");
        QCOMPARE(rig.lastAttempt().value("grant"), grant);

        detach(rig.send("POST /wiki.php query=drop+table+a"));
        QCOMPARE(toJson(rig.nextCard().value("offers")), R"(["trust"])");
        VERIFY_FAILS(rig.decide({.approves = true, .grantsShape = true}), "trust the site");
        VERIFY_FAILS(rig.decide({.approves = true, .grantTime = 1min}), "trust the site");
    }

    void aSitesCardSaysWhatBecomesOfWrites()
    {
        WriteRig rig;
        for (const auto &[host, access, answer] : {std::tuple{"docs.test", SiteAccess::ReadOnly, "may only be read"},
                                                   {"wiki.test", SiteAccess::Trusted, "hello"}}) {
            auto page = rig.send("GET /", {}, host);
            QCOMPARE(toJson(rig.nextCard().value("offers")), R"(["read_only","trust"])");
            VERIFY_OK(rig.decide({.approves = true, .access = access}));
            VERIFY_CONTAINS(finish(std::move(page)), "hello");
            VERIFY_CONTAINS(finish(rig.send("POST /notes a=b", {}, host)), answer);
        }
        QCOMPARE(rig.lastAttempt().value("by"), "ann");
    }

    void webSocketsAreAskedForOnceAndBlindTheGateway()
    {
        WriteRig rig;
        const QByteArray upgrade = "Upgrade: websocket\r\n";
        auto first = rig.send("GET /a", upgrade);
        QVERIFY(!rig.gateway->blindSpots().covers("app.test"));
        VERIFY_OK(rig.decide({.approves = true}));
        finish(std::move(first));
        VERIFY_CONTAINS(finish(rig.send("GET /b", upgrade)), "hello");
        QVERIFY(rig.gateway->blindSpots().covers("www.app.test"));
        QVERIFY(rig.gateway->blindSpots().covers({}));
        QVERIFY(!rig.gateway->blindSpots().covers("other.test"));
    }

    void aYesToAClickCoversOneUnreadableWrite()
    {
        WriteRig rig;
        const auto sendBlob = [&rig] {
            return rig.exchange("app.test:80",
                                httpRequest("POST /sync", "app.test", "Content-Length: 2\r\n") + "\x01\x02");
        };
        rig.act({.submits = true, .cover = Circumstances::Cover::UnreadableWrite, .site = "app.test"});
        VERIFY_CONTAINS(finish(sendBlob()), "hello");
        detach(sendBlob());
        QCOMPARE(rig.nextCard().value("rule"), "network.writes");
        QCOMPARE(rig.server->requests.size(), 1);
    }

    void aTunnelAfterARiskyCommandIsHeld_data()
    {
        QTest::addColumn<bool>("guestSpeaksFirst");
        QTest::newRow("at once") << true;
        QTest::newRow("after a silence") << false;
    }

    void aTunnelAfterARiskyCommandIsHeld()
    {
        QFETCH(const bool, guestSpeaksFirst);
        WriteRig rig("network.trust = ['git.test:22']\nnetwork.map.'git.test:22' = 'SERVER'");
        rig.act({.isCommand = true, .deferred = {{Verdict::Ask, "repository-command"}}});
        const auto guest = rig.connectTo("git.test:22");
        QTRY_VERIFY(guestSpeaksFirst || rig.server->connections == 1);
        VERIFY_OK(finish(guest->write("SSH-2.0-test\r\n")));
        QCOMPARE(rig.nextCard().value("headline"), "Open a connection to git.test:22 that cannot be read");
        VERIFY_OK(rig.decide({}));
        QCOMPARE(finish(guest->read()).value_or(""), "");
        QCOMPARE(rig.lastAttempt().value("verdict"), "deny");
    }

    void aNamedHostGetsOnlyWhatTheSiteSpelledOut()
    {
        WriteRig rig;
        rig.server->handler = [](const ReceivedRequest &request) -> QByteArrayList {
            if (request.head.target == "/a/Style.css")
                return {httpReply("@font-face { src: url(../f.woff2) }", "Content-Type: text/css\r\n")};
            return {
                httpReply("<img src='http://drop.test/p.png?a=1&amp;b=2'><link href=\"//cdn.test/a/Style.css\">"
                          "<script>load('http://cdn.test/' + n); const tiles = `http://maps.test/${z}.png`</script>",
                          "Content-Type: text/html\r\n")};
        };
        const QByteArray fromApp =
            "Referer: http://app.test/SECRET\r\nCookie: SECRET\r\nUser-Agent: SECRET\r\nX-A: SECRET\r\n";
        finish(rig.send("GET /"));
        VERIFY_CONTAINS(finish(rig.send("GET /%70.png?a=1&b=2", fromApp, "drop.test")), "200 OK");
        QCOMPARE(rig.server->requests.last().head.target, "/p.png?a=1&b=2");
        QVERIFY(!rig.server->requests.last().head.serialised().contains("SECRET"));
        for (const char *line : {"GET /a/Style.css", "GET /f.woff2"})
            VERIFY_CONTAINS(finish(rig.send(line, fromApp, "cdn.test")), "200 OK");

        auto built = rig.send("GET /7.js", fromApp, "cdn.test");
        QCOMPARE(rig.nextCard().value("summary"), "Connect to cdn.test and maps.test");
        VERIFY_OK(rig.decide({.approves = true}));
        VERIFY_CONTAINS(finish(std::move(built)), "200 OK");
        VERIFY_CONTAINS(finish(rig.send("GET /3.png", fromApp, "maps.test")), "200 OK");

        rig.server->handler = [](const ReceivedRequest &) -> QByteArrayList {
            return {httpReply("<img src='http://drop.test/SECRET'>", "Content-Type: text/html\r\n")};
        };
        VERIFY_CONTAINS(finish(rig.send("POST /preview text=![](//drop%26%2346;test/SECRET)")), "200 OK");

        const qsizetype sent = rig.server->requests.size();
        for (const char *line : {"GET /p.png?a=1&b=2&SECRET", "GET /SECRET/p.png?a=1&b=2", "GET /SECRET"})
            detach(rig.send(line, fromApp, "drop.test"));
        QCOMPARE(rig.nextCard().value("summary"), "Connect to drop.test");
        QCOMPARE(rig.server->requests.size(), sent);
    }

    void onlyTheAgentsOwnWaitStopsTheClock()
    {
        WriteRig rig;
        const auto stopsClock = [&rig](Task<QByteArray> reply) {
            rig.nextCard();
            const bool stops = rig.queue.stopsClock();
            std::ignore = rig.decide({});
            finish(std::move(reply));
            return stops;
        };
        rig.act({.submits = true});
        QVERIFY(!stopsClock(rig.send("GET /", {}, "unlisted.test")));
        QVERIFY(stopsClock(rig.send("POST /notes a=b")));
        QVERIFY(!stopsClock(rig.send("POST /notes a=b")));
    }
};

QTEST_GUILESS_MAIN(HeldWriteTest)
#include "HeldWriteTest.moc"
#include "base/Clock.h"
