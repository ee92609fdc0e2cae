// The command line with --host, through a real ssh and sshd.

#include "base/Files.h"
#include "base/Json.h"
#include "rpc/MessageChannel.h"
#include "rpc/OperatorProtocol.h"
#include "rpc/UnixSocket.h"
#include "support/TestEngine.h"
#include "support/TestSshd.h"
#include "transfer/FileTree.h"

#include <QDir>
#include <QScopeGuard>

using namespace glovebox;
using namespace glovebox::test;

class RemoteTest : public QObject {
    Q_OBJECT

    static constexpr int timeout = 60'000;

private Q_SLOTS:
    void cleanup()
    {
        m_sshd.setPrelude({});
        m_sshd.restore();
        // No case starts an engine on this side, or leaves a session here.
        QVERIFY(!QFile::exists(m_near.home().runtime));
        QVERIFY(!QFile::exists(m_near.home().sessions()));
    }

    void refusedBeforeAnyLogin_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<QString>("cause");
        for (const char *host : {"-V", "me@-V", "ssh://-V", "two words", "a;b", "a\n", ""})
            QTest::addRow("host %s", qPrintable(visibleText(host)))
                << QStringList{"--host", host, "list"} << "is not a host";
        QTest::newRow("two") << QStringList{"--host", "far", "list", "--host", "keyless"} << "one machine";
        QTest::newRow("serve") << QStringList{"--host", "far", "serve"} << "does not work with --host";
        QTest::newRow("demo") << QStringList{"--host=far", "demo"} << "does not work with --host";
        QTest::newRow("import") << QStringList{"import", "x", "--host", "far"} << "does not work with --host";
        QTest::newRow("endpoint") << QStringList{"--host", "far", "endpoint", "x"} << "mcp --http";
        QTest::newRow("file") << QStringList{"--host", "far", "export", "../a", "b"} << "not the id of a session";
    }

    void refusedBeforeAnyLogin()
    {
        QFETCH(const QStringList, arguments);
        QFETCH(const QString, cause);
        const Ran ran = m_near.run(arguments);
        VERIFY_EXITS(ran, 2);
        VERIFY_CONTAINS(ran.err, cause);
        QCOMPARE(m_sshd.connectionCount(), 0);
    }

    void failuresOfTheLinkAreNamed_data()
    {
        QTest::addColumn<QString>("host");
        QTest::addColumn<QString>("prelude");
        QTest::addColumn<QString>("cause");
        QTest::newRow("host key") << "stranger" << "" << "Host key verification failed";
        QTest::newRow("login") << "keyless" << "" << "Permission denied (publickey)";
        QTest::newRow("not installed") << "far" << "exec no-glovebox" << "not installed on far";
        QTest::newRow("older") << "far" << R"(echo 'Unknown command "relay".' >&2; exit 2)" << "an older Glovebox";
        QTest::newRow("protocol") << "far" << R"(echo 'glovebox-relay {"protocol": 99, "version": "9.9"}'; exit)"
                                  << R"(far has Glovebox "9.9", which does not fit)";
        QTest::newRow("escapes") << "far" << R"(printf '\033[2J' >&2; exit 1)" << R"(\u{1b}[2J)";
        QTest::newRow("flood") << "far" << "head -c 2000000 /dev/zero; exit" << "is not Glovebox";
    }

    void failuresOfTheLinkAreNamed()
    {
        QFETCH(const QString, host);
        QFETCH(const QString, prelude);
        QFETCH(const QString, cause);
        m_sshd.setPrelude(prelude);
        // `list` takes a stopped engine for an empty one, and must not take a broken link for that.
        const Ran ran = m_near.run({"--host", host, "list"});
        VERIFY_EXITS(ran, 1);
        VERIFY_CONTAINS(ran.err, cause);
    }

    void anEngineCannotChooseWhatIsWrittenHere()
    {
        VERIFY_OK(makePrivateFolder(m_far.home().runtime));
        // Run as root, a real engine could not use root's folder.
        const auto tidy = qScopeGuard([this] { QDir(m_far.home().runtime).removeRecursively(); });
        const auto server = listenOnSocket(m_far.home().operatorSocket()).value();
        connect(server.get(), &QLocalServer::newConnection, this, [&server] {
            auto *channel = new MessageChannel(std::unique_ptr<QLocalSocket>(server->nextPendingConnection()), MiB);
            channel->setParent(server.get());
            connect(channel, &MessageChannel::received, channel, [channel](const Message &request) {
                const QJsonValue id = request.json["id"];
                channel->send(
                    {{{"id", id}, {"update", QJsonObject{{"remaining", 0}}}}, FileTree{{{".profile"}}}.pack()});
                channel->send({{{"id", id}, {"result", json("{'version': '9.9', 'text': '', 'id': '--json'}")}}});
            });
        });
        const QTemporaryDir folder;
        const Ran copy = onFar({"cp", "box:report.pdf", folder.path()});
        VERIFY_CONTAINS(copy.err, R"(The versions differ: far runs Glovebox "9.9")");
        VERIFY_CONTAINS(copy.err, "Nothing was written");
        QVERIFY(!QFile::exists(folder.filePath(".profile")));

        const QString policy = m_near.writeFile("mine.toml", "extends = 'locked'\n");
        VERIFY_CONTAINS(onFar({"grants", "save", "g-1", policy}).err, "left as it was");
        QCOMPARE(readFile(policy, KiB).value(), "extends = 'locked'\n");
        VERIFY_CONTAINS(onFar({"new", "--output", folder.path()}).err, "which is none");
    }

    void aSandboxStartsOnTheHostWithAPolicyFromHere()
    {
        m_sshd.setPrelude("echo Welcome; printf 'no line break'");
        VERIFY_EXITS(onFar({"list"}), 0);
        VERIFY_EXITS(onFar({"status"}), 1);
        const QString policy = m_near.writeFile("policy.toml", R"(
            files = { to_guest = "allow", from_guest = "allow" }
            rule = [{ name = "touching", on = "type", match = "touch", verdict = "ask" }])");
        const Ran made = onFar({"new", "--template", "minimal", "--policy", policy, "--label", "it's $HOME; `x`"});
        VERIFY_EXITS(made, 0);
        m_id = made.out.trimmed();
        QCOMPARE(m_far.run({"list", "--json"}).json().value("id"), m_id);
        QCOMPARE(m_near.run({"list", "--json", "--host", "far"}).json().value("id"), m_id);
        QCOMPARE(onFar({"sessions", "--json", "--label", "it's $HOME; `x`"}).jsonLines().size(), 1);
        VERIFY_EXITS(onFar({"exec", m_id, "--", "sh", "-c", "exit 7"}), 7);
    }

    void secretsKeepTheirOwnHostOption()
    {
        VERIFY_EXITS(onFar({"secret", "add", "key", "--host", "shop.test"}, "a long enough value\n"), 0);
        VERIFY_CONTAINS(m_far.run({"secret", "list", "--json"}).out, "shop.test");
    }

    void filesCrossBothWays()
    {
        const QByteArray content = QByteArray("\n~.\r\0\xff", 6).repeated(50'000);
        const QString path = m_near.writeFile("data.bin", content);
        VERIFY_EXITS(onFar({"cp", path, m_id + ':'}), 0);
        VERIFY_EXITS(onFar({"cp", m_id + ":~/Downloads/./data.bin", path + ".back"}), 0);
        QVERIFY(readFile(path + ".back", MiB).value() == content);
    }

    void aDroppedLinkApprovesNothingAndTheWatchReconnects()
    {
        const auto watch = m_near.start({"--host", "far", "approvals", "--watch"});
        const auto agent = m_far.start({"act", m_id, R"({"action": "type", "text": "touch ~/made\n"})"});
        const QString request = m_far.waitForApproval().value("id").toString();
        QByteArray seen;
        const auto hasSeen = [&](const QString &text) {
            seen += watch->readAllStandardOutput() + watch->readAllStandardError();
            return seen.contains(text.toUtf8());
        };
        QTRY_VERIFY_WITH_TIMEOUT(hasSeen(request), timeout);

        m_sshd.cut();
        QTRY_VERIFY_WITH_TIMEOUT(hasSeen("The link to far was lost") && hasSeen("Reconnecting"), timeout);
        VERIFY_EXITS(onFar({"approve", request}), 1);
        m_sshd.restore();
        QCOMPARE(onFar({"approvals", "--json"}).json().value("id"), request);
        QCOMPARE(m_far.events(m_id, "decision").size(), 0);

        VERIFY_EXITS(onFar({"deny", request}), 0);
        VERIFY_EXITS(waitForExit(*agent), 3);
        QTRY_VERIFY_WITH_TIMEOUT(hasSeen(request + "  denied"), timeout);
        QCOMPARE(m_far.inGuest(m_id, "ls ~/made"), "");
        watch->terminate();
        waitForExit(*watch);
    }

    void mcpReachesTheHostsSandbox()
    {
        VERIFY_CONTAINS(onFar({"mcp", "--print-config", "--json"}).out, R"(["--host","far","mcp"])");
        const auto server = m_near.start({"--host", "far", "mcp", "--sandbox", m_id});
        server->write(
            R"({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18"}})"
            "\n"
            R"({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "computer", )"
            R"("arguments": {"action": "screenshot"}}})"
            "\n");
        QByteArray answers;
        QTRY_VERIFY_WITH_TIMEOUT(answers.append(server->readAllStandardOutput()).contains("image/png"), timeout);
        server->closeWriteChannel();
        VERIFY_EXITS(waitForExit(*server), 0);
    }

    void sessionsAreTheHosts()
    {
        VERIFY_EXITS(onFar({"rm", m_id}), 0);
        QCOMPARE(onFar({"log", m_id, "--json"}).out, m_far.run({"log", m_id, "--json"}).out);
        QCOMPARE(onFar({"key"}).out, m_far.run({"key"}).out);
        const Ran absent = onFar({"log", "nobody"});
        VERIFY_EXITS(absent, 2);
        VERIFY_CONTAINS(absent.err, "There is no session");

        const QString copy = m_near.writeFile("copy.sqlite", {});
        VERIFY_EXITS(onFar({"export", m_id, copy}), 0);
        VERIFY_EXITS(m_far.run({"verify", copy}), 0);
        VERIFY_CONTAINS(onFar({"policy", "replay", "observe", m_id}).err, "verdicts would change");
    }

    void runGivesALocalProgramAnAddressThatWorks()
    {
        const QString agent = R"sh(for i in 1 2; do
            curl -sf --noproxy '*' -H "Authorization: Bearer $GLOVEBOX_TOKEN" "$GLOVEBOX_URL/screenshot" | grep -ac IEND &
            done; wait; echo "$GLOVEBOX_URL"; exit 5)sh";
        const Ran ran = onFar({"run", "--json", "--template", "minimal", "--", "sh", "-c", agent});
        VERIFY_EXITS(ran, 5);
        VERIFY_CONTAINS(ran.out, "1\n1\nhttp://127.0.0.1:");
        VERIFY_CONTAINS(ran.err, R"("reason":"removed")");
        QCOMPARE(m_far.run({"list", "--json"}).out, "");
    }

    void stopEndsTheHostsEngine()
    {
        VERIFY_EXITS(onFar({"status"}), 0);
        VERIFY_EXITS(onFar({"stop"}), 0);
        VERIFY_EXITS(m_far.run({"status"}), 1);
    }

private:
    Ran onFar(const QStringList &arguments, const QByteArray &input = {}) const
    {
        return m_near.run(QStringList{"--host", "far"} + arguments, input);
    }

    TestEngine m_near;
    TestEngine m_far;
    TestSshd m_sshd{m_far.home()};
    QString m_id;
};

QTEST_GUILESS_MAIN(RemoteTest)
#include "RemoteTest.moc"
