#include "base/Files.h"
#include "base/Units.h"
#include "support/ClosedNetwork.h"
#include "support/MockServer.h"
#include "support/TestEngine.h"

#include <QDir>

using namespace glovebox;
using namespace glovebox::test;

namespace {

constexpr int hostsOfPage = 30;

/// One host in three is named by the page, one by its script and one by its style sheet.
QByteArray shopContent(const QByteArray &target)
{
    QByteArray images;
    QByteArray script;
    QByteArray styles;
    for (int number = 0; number < hostsOfPage; ++number) {
        const QByteArray url = "https://static.cdn" + QByteArray::number(number) + ".test/picture";
        if (number % 3 == 0)
            images += "<img src='" + url + "'><p class=c" + QByteArray::number(number + 2) + ">.</p>";
        else if (number % 3 == 1)
            script += "new Image().src = '" + url + "';";
        else
            styles += ".c" + QByteArray::number(number) + " { background: url(" + url + ") }";
    }
    script += "navigator.sendBeacon('https://tracker.test/collect', 'a=b'); onload = () => document.forms[0].submit();";
    if (target == "/script")
        return httpReply(script, "Content-Type: text/javascript\r\n");
    if (target == "/styles")
        return httpReply(styles, "Content-Type: text/css\r\n");
    return httpReply("<!doctype html><link rel=stylesheet href=/styles><script src=/script></script>" + images +
                         "<form method=post action=/pay><input name=amount value=49>"
                         "<input type=hidden name=password value=hunter22></form>",
                     "Content-Type: text/html\r\n");
}

QByteArrayList answerAsTheWeb(const ReceivedRequest &request)
{
    if (request.head.value("Host") == "www.shop.test" && request.head.method == "GET")
        return {shopContent(request.head.target)};
    return {httpReply("got " + request.head.target + request.body + '\n')};
}

/// The /proc/PID/status of each packet stack in this network.
QStringList packetStacks()
{
    QStringList found;
    for (const QString &process : QDir("/proc").entryList({"[0-9]*"})) {
        const QByteArray status = readFile("/proc/" + process + "/status", MiB).value_or(QByteArray());
        if (status.startsWith("Name:\tpacket-stack") &&
            QFileInfo("/proc/" + process + "/ns/net").symLinkTarget().section('/', -1) ==
                QFileInfo("/proc/self/ns/net").symLinkTarget().section('/', -1))
            found += status;
    }
    return found;
}

} // namespace

/// Real curl and Firefox in a real guest. Only the servers of this test exist in its network.
class NetworkTest : public QObject {
    Q_OBJECT

    StandInResolver m_resolver;
    QTemporaryDir m_webKeys;
    MockServer m_web;
    TestEngine m_engine;
    QString m_policy;
    QString m_id;

    QString curl(const QString &arguments) const { return m_engine.inGuest(m_id, "curl -sS " + arguments + " 2>&1"); }
    auto startCurl(const QString &arguments) const
    {
        return m_engine.start({"exec", m_id, "--", "sh", "-c", "curl -sS " + arguments});
    }
    qsizetype received(const QString &part) const { return m_web.requestLines().filter(part).size(); }
    QString agentNews() const { return m_engine.act(m_id, json("{'action':'cursor_position'}")).replyText(); }

    qsizetype pictureHosts() const
    {
        const QStringList lines = m_web.requestLines().filter("/picture");
        return QSet(lines.begin(), lines.end()).size();
    }

    /// Asks seldom, to leave the processor to Firefox.
    QJsonObject slowCard() const
    {
        for (int second = 0; second < 300 && m_engine.approvals().isEmpty(); ++second)
            QTest::qWait(1000);
        return m_engine.approvals().value(0);
    }

    QJsonObject lastAttempt(const QString &host) const
    {
        QList<QJsonObject> attempts = m_engine.events(m_id, "network");
        attempts.removeIf([&](const QJsonObject &attempt) { return attempt["host"] != host; });
        return attempts.value(attempts.size() - 1);
    }

public:
    static void initMain() { enterClosedNetwork(); }

private Q_SLOTS:
    void initTestCase()
    {
        m_web->handler = answerAsTheWeb;
        const auto authority = CertificateAuthority::open(m_webKeys.filePath("web.pem")).value();
        m_web->tls = tlsServerOf(authority);
        VERIFY_OK(writeFile(m_engine.home().config + "/web.pem", authority->certificatePem()));
        VERIFY_OK(writeFile(m_engine.home().config + "/network.toml", "trusted_roots = ['web.pem']"));
        m_policy =
            formatted("extends = 'standard'\nnetwork.map.'*.test' = '%1'\nnetwork.tunnel = ['pinned.good.test']\n"
                      "network.deny = ['bad.test', 'bad.example']\n",
                      m_web.address());
        VERIFY_EXITS(m_engine.run({"secret", "add", "login", "--host", "good.test"}, "replaced later"), 0);
        m_id =
            m_engine.newSandbox({"--policy", m_engine.writeFile("policy.toml", m_policy.toUtf8()), "--secret", "login",
                                 "--allow", "good.test", "--allow", formatted("rebound.example:%1", m_web.port()),
                                 "--forward", QString::number(m_web.port())});
        QVERIFY(!m_id.isEmpty());
        QCOMPARE(m_engine.events(m_id, "network").size(), 0);
        QCOMPARE(packetStacks().size(), 1);
        VERIFY_CONTAINS(packetStacks()[0], "Seccomp:\t2");
    }

    void allowedHostsAnswer()
    {
        QCOMPARE(curl(formatted("http://good.test/a https://www.good.test/b localhost:%1/c", m_web.port())),
                 "got /a\ngot /b\ngot /c\n");
        QCOMPARE(lastAttempt("www.good.test")["url"], "https://www.good.test/b");
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.events(m_id, "network.result").size(), 3, 30'000);
        QVERIFY(m_engine.events(m_id, "network.result")[0]["bytes_received"].toInt() > 0);

        // The guest does not trust the server's own authority, which shows that nothing stood in between.
        VERIFY_CONTAINS(curl("https://pinned.good.test/"), "certificate");
        QCOMPARE(curl("-k https://pinned.good.test/d"), "got /d\n");
        QCOMPARE(lastAttempt("pinned.good.test")["protocol"], "tls");
    }

    void nothingElseLeaves()
    {
        const int connections = m_web->connections;
        const QString asRoot =
            formatted("curl -s http://bad.test https://bad.example http://rebound.example:%1;"
                      "curl -s --connect-to ::good.test: http://bad.test https://bad.test;"
                      "getent hosts looked-up.example; exec 3<>/dev/udp/good.test/443; echo >&3; cat <&3",
                      m_web.port());
        VERIFY_CONTAINS(m_engine.run({"exec", m_id, "--root", "--", "bash", "-c", asRoot}).all(), "Connection refused");
        QCOMPARE(m_web->connections, connections);
        QCOMPARE(m_resolver.askedNames(), QStringList{"rebound.example"});
        QCOMPARE(lastAttempt("rebound.example")["rule"], "network.local");
        QCOMPARE(lastAttempt("bad.example")["rule"], "network.deny");
        QCOMPARE(lastAttempt("good.test")["protocol"], "udp");
        VERIFY_CONTAINS(agentNews(), "Blocked bad.example:443");
        QVERIFY(!agentNews().contains("Blocked"));
    }

    void aPendingNameIsNotResolved()
    {
        const auto waiting = startCurl("https://pending.example/");
        const QJsonObject card = m_engine.waitForApproval();
        QCOMPARE(card["summary"], "Connect to pending.example");
        VERIFY_EXITS(m_engine.run({"deny", card["id"].toString(), "--note", "Not there."}), 0);
        VERIFY_CONTAINS(waitForExit(*waiting).out, "Not there.");
        QVERIFY(!m_resolver.askedNames().contains("pending.example"));
    }

    void aRequestSentAgainKeepsItsCard()
    {
        // In a slow guest, curl can give up before it has sent anything.
        QString complaint;
        const auto leavesACard = [&] {
            complaint = curl("-m 3 -X DELETE http://good.test/item");
            return !m_engine.approvals().isEmpty();
        };
        QVERIFY(QTest::qWaitFor(leavesACard, 60'000));
        VERIFY_CONTAINS(complaint, "timed out");
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.approvals().value(0)["agent_waiting"], false, 30'000);
        const auto again = startCurl("-X DELETE http://good.test/item");
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.approvals().value(0)["agent_waiting"], true, 30'000);
        QCOMPARE(m_engine.approvals().size(), 1);
        QCOMPARE(received("DELETE"), 0);
        VERIFY_EXITS(m_engine.run({"approve", m_engine.waitForApproval()["id"].toString()}), 0);
        QCOMPARE(waitForExit(*again).out, "got /item\n");
        QCOMPARE(received("DELETE"), 1);
    }

    void secretsStayOutside()
    {
        const QString placeholder =
            m_engine.run({"secret", "add", "login", "--host", "good.test"}, "t0p-secret\r\n").out.trimmed();
        QCOMPARE(curl("https://good.test/login -d password=" + placeholder),
                 "got /loginpassword=" + placeholder + '\n');
        QCOMPARE(m_web->requests.last().body, "password=t0p-secret");
        VERIFY_CONTAINS(curl("https://www.good.test/login -d password=" + placeholder), "blocked");
        QCOMPARE(lastAttempt("www.good.test")["alarm"], true);
        const QString other =
            m_engine.run({"secret", "add", "other", "--host", "good.test"}, "not-given").out.trimmed();
        VERIFY_CONTAINS(curl("https://good.test/login?word=" + other), "--secret other");
        VERIFY_EXITS(m_engine.run({"secret", "rm", "other"}), 0);
        QVERIFY(!m_engine.run({"secret", "list", "--json"}).out.contains("t0p-secret"));
        VERIFY_EXITS(m_engine.run({"secret", "rm", "login"}), 0);
    }

    void twoHundredConnectionsKeepApart()
    {
        const QString verdicts = m_engine.inGuest(
            m_id,
            "cd $(mktemp -d); curl -sZ --parallel-immediate --parallel-max 200 -o '#1' 'http://good.test/n[1-200]';"
            "for n in *; do read -r line <$n; [ \"$line\" = \"got /n$n\" ] && echo right; done");
        QCOMPARE(verdicts.count("right"), 200);
    }

    void firefoxNeedsOneCardForASiteAndOneToPay()
    {
        m_engine.inGuest(m_id, "setsid firefox-esr https://www.shop.test/ >/dev/null 2>&1 &");
        const QJsonObject site = slowCard();
        const qsizetype cardsBefore = m_engine.events(m_id, "approval").size();
        QCOMPARE(site["summary"], "Connect to www.shop.test");
        VERIFY_EXITS(m_engine.run({"approve", site["id"].toString()}), 0);

        const QJsonObject payment = slowCard();
        QCOMPARE(payment["text"], "POST https://www.shop.test/pay\namount: 49\npassword: (hidden)");
        QTRY_COMPARE_WITH_TIMEOUT(pictureHosts(), hostsOfPage, 60'000);
        QCOMPARE(received("/pay"), 0);
        VERIFY_CONTAINS(agentNews(), "Waits for a person");
        VERIFY_EXITS(m_engine.run({"approve", payment["id"].toString()}), 0);
        QTRY_COMPARE_WITH_TIMEOUT(received("POST www.shop.test /pay"), 1, 60'000);
        QTRY_COMPARE_WITH_TIMEOUT(lastAttempt("tracker.test")["rule"], "network.deny_background", 30'000);
        QCOMPARE(m_engine.events(m_id, "approval").size(), cardsBefore + 1);
        QCOMPARE(received("tracker.test"), 0);
    }

    void thePolicyChangesWhileItRuns()
    {
        VERIFY_EXITS(m_engine.run({"network", "revoke", m_id, "shop.test"}), 0);
        const QString stricter = m_engine.writeFile("policy.toml", (m_policy + "network.default = 'deny'").toUtf8());
        VERIFY_EXITS(m_engine.run({"policy", "reload", m_id, stricter}), 0);
        VERIFY_CONTAINS(curl("http://late.test/"), "blocked");
        VERIFY_CONTAINS(m_engine.run({"network", "list", m_id}).out, "late.test:80");
        VERIFY_EXITS(m_engine.run({"network", "allow", m_id, "late.test"}), 0);
        VERIFY_EXITS(m_engine.run({"network", "allow", m_id, "bad.test"}), 3);
        QCOMPARE(curl("http://late.test/ http://good.test/"), "got /\ngot /\n");
        QCOMPARE(m_engine.events(m_id, "policy.changed").size(), 2);
    }

    void theLogRemainsAndDraftsAPolicy()
    {
        VERIFY_EXITS(m_engine.run({"rm", m_id}), 0);
        QTRY_COMPARE_WITH_TIMEOUT(packetStacks().size(), 0, 60'000);
        const QByteArray log = readFile(m_engine.home().sessions() + '/' + m_id + ".sqlite", GiB).value();
        QVERIFY(log.contains("www.shop.test") && !log.contains("hunter22") && !log.contains("t0p-secret"));

        const QString draft = m_engine.writeFile("draft.toml", m_engine.run({"policy", "draft", m_id}).out);
        const QByteArray probes = "{\"connect\":\"static.cdn7.test:443\"}\n{\"connect\":\"tracker.test:443\"}\n";
        const QList<QJsonObject> verdicts = m_engine.run({"policy", "test", draft}, probes).jsonLines();
        QCOMPARE(verdicts.value(0)["verdict"], "allow");
        QCOMPARE(verdicts.value(1)["verdict"], "deny");
    }
};

QTEST_GUILESS_MAIN(NetworkTest)
#include "NetworkTest.moc"
