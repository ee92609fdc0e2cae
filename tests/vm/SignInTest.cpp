// Real Firefox signs in, and the session keeps the password from all but its operator.

#include "base/Json.h"
#include "support/MockServer.h"
#include "support/Sessions.h"
#include "support/TestEngine.h"

using namespace glovebox;
using namespace glovebox::test;

namespace {

/// Nothing but the screen shows that "k" and "j" are passwords, and nothing but its name that "password" is one.
constexpr auto signInPage = R"html(<!doctype html><form action=/in><input name=user autofocus><p>
<input name=k type=password><p><input name=j type=password><p><input name=password onfocus="fetch('/typed')"><p><button>Go</button></form>
<script>onload = () => requestAnimationFrame(() => fetch('/ready'))</script>)html";

} // namespace

class SignInTest : public QObject {
    Q_OBJECT

    MockServer m_web;
    TestEngine m_engine;
    QString m_id;
    const QStringList m_passwords{"Tr0ub4dor", "z9q7x", "plain-s1ght", "c0mmand-line"};

    Ran act(const QString &action, const QString &text) const
    {
        return m_engine.act(m_id, QJsonObject{{"action", action}, {"text", text}});
    }

    QStringList passwordsIn(const QByteArray &bytes) const
    {
        QStringList found = m_passwords;
        found.removeIf([&bytes](const QString &password) { return !bytes.contains(password.toUtf8()); });
        return found;
    }

    QStringList signIns() const { return m_web.requestLines().filter("/in?"); }

private Q_SLOTS:
    void passwordsAreInNoFileButCanBeRevealed()
    {
        m_web->handler = [](const ReceivedRequest &request) {
            return QByteArrayList{
                httpReply(request.head.target == "/" ? signInPage : "Hello", "Content-Type: text/html\r\n")};
        };
        const QString policy =
            formatted("network = { allow = ['shop.test'], map.'shop.test:80' = '%1' }", m_web.address());
        m_id = m_engine.newSandbox({"--policy", m_engine.writeFile("policy.toml", policy.toUtf8()), "--screen",
                                    "800x600", "--task", "Sign in with Tr0ub4dor&3"});
        QVERIFY(!m_id.isEmpty());
        m_engine.inGuest(m_id, "setsid firefox-esr http://shop.test/ >/dev/null 2>&1 &");
        QTRY_VERIFY_WITH_TIMEOUT(!m_web.requestLines().filter("/ready").isEmpty(), 600'000);
        VERIFY_EXITS(m_engine.act(m_id, json("{'action': 'wait', 'duration': 5}")), 0);
        VERIFY_EXITS(act("type", "ann.example.jones\tTr0ub4dor&3\t"), 0);
        for (const char *key : {"z", "9", "q", "7", "x", "Tab"})
            VERIFY_EXITS(act("key", key), 0);
        // A busy guest draws long after the keys have arrived.
        QTRY_VERIFY_WITH_TIMEOUT(!m_web.requestLines().filter("/typed").isEmpty(), 120'000);
        VERIFY_EXITS(m_engine.act(m_id, json("{'action': 'wait', 'duration': 5}")), 0);
        VERIFY_EXITS(act("type", "plain-s1ght\n"), 0);
        QTRY_COMPARE_WITH_TIMEOUT(signIns().size(), 1, 120'000);
        VERIFY_CONTAINS(signIns()[0], "user=ann.example.jones&k=Tr0ub4dor%263&j=z9q7x&password=plain-s1ght");
        m_engine.inGuest(m_id, "curl -u ann:c0mmand-line shop.test/api");

        const QByteArray log = m_engine.run({"log", m_id, "--json"}).out;
        QCOMPARE(passwordsIn(log), QStringList());
        QVERIFY(log.contains("ann.example") && !log.contains("Press q"));
        QCOMPARE(passwordsIn(m_engine.run({"log", m_id, "--json", "--reveal"}).out), m_passwords);
        QTRY_COMPARE_WITH_TIMEOUT(passwordsIn(bytesAt(m_engine.home().sessions())), QStringList(), 60'000);
        VERIFY_EXITS(m_engine.run({"rm", m_id}), 0);
        VERIFY_EXITS(m_engine.run({"verify", m_id}), 0);
    }

    void theIndexAndTheExportsLackThem()
    {
        VERIFY_CONTAINS(m_engine.run({"search", "--wait", "ann.example"}).out, "screen");
        QCOMPARE(passwordsIn(bytesAt(m_engine.home().data + "/search")), QStringList());
        const QTemporaryDir folder;
        for (const QString format : {"sqlite", "jsonl", "har", "html", "atif", "osworld"}) {
            VERIFY_EXITS(m_engine.run({"export", m_id, folder.filePath(format), "--format", format}), 0);
            const QByteArray exported = bytesAt(folder.filePath(format));
            QVERIFY2(exported.contains("ann.example"), qPrintable(format));
            QCOMPARE(passwordsIn(exported), QStringList());
        }
    }

    void aRerunTypesThem()
    {
        m_id = m_engine.newSandbox(
            {"--template", "minimal", "--screen", "640x480", "--policy",
             m_engine.writeFile("open.toml", formatted("network = { allow = ['shop.test'], map.'shop.test:80' = '%1' }",
                                                       m_web.address())
                                                 .toUtf8())});
        VERIFY_EXITS(m_engine.act(m_id, json("{'action': 'left_click', 'coordinate': [320, 240]}")), 0);
        VERIFY_EXITS(
            act("type", "curl -u ann:c0mmand-line shop.test; read -sp 'Password: ' p; echo; curl shop.test/again/$p\n"),
            0);
        VERIFY_EXITS(m_engine.act(m_id, json("{'action': 'wait', 'duration': 5}")), 0);
        VERIFY_EXITS(act("type", "Tr0ub4dor\n"), 0);
        QTRY_COMPARE_WITH_TIMEOUT(m_web.requestLines().filter("/again").size(), 1, 120'000);
        // A rerun ends with its last step, which must leave curl time to start.
        VERIFY_EXITS(m_engine.act(m_id, json("{'action': 'wait', 'duration': 15}")), 0);
        VERIFY_EXITS(m_engine.run({"rm", m_id}), 0);
        const Ran rerun = m_engine.run({"rerun", m_id, "--wait", "60s"});
        QVERIFY2(m_web.requestLines().filter("/again").size() == 2, qPrintable(rerun.all()));
        QCOMPARE(m_web->requests.last().head.target, "/again/Tr0ub4dor");
        QCOMPARE(passwordsIn(rerun.all().toUtf8() + bytesAt(m_engine.home().sessions())), QStringList());
    }
};

QTEST_GUILESS_MAIN(SignInTest)
#include "SignInTest.moc"
