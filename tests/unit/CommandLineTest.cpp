// The real program, in all that it does without a VM.

#include "support/TestEngine.h"

#include <QDir>

using namespace glovebox;
using namespace glovebox::test;

class CommandLineTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyCommandHasHelp()
    {
        VERIFY_CONTAINS(m_engine.run({"--version"}).out, "glovebox 0.");
        for (const QString &name :
             QString("serve stop status doctor template new list rm screenshot act exec mcp endpoint "
                     "approvals approve deny sessions log policy demo")
                 .split(' ')) {
            const Ran ran = m_engine.run({name, "--help"});
            VERIFY_EXITS(ran, 0);
            VERIFY_CONTAINS(ran.out, "Usage: glovebox " + name);
        }
    }

    void listsAreEmptyWithoutAnEngine()
    {
        for (const char *command : {"list", "approvals", "sessions"}) {
            const Ran ran = m_engine.run({command, "--json"});
            VERIFY_EXITS(ran, 0);
            QCOMPARE(ran.out, "");
        }
        VERIFY_EXITS(m_engine.run({"status"}), 1);
        VERIFY_EXITS(m_engine.run({"stop"}), 0);
    }

    void badInputNamesItsCause_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<QString>("cause");
        const QString broken = m_engine.writeFile("broken.toml", "[limits]\nmemroy = '1GiB'\n");
        const QString text =
            m_engine.writeFile("text.sqlite", "This is no database, though it is long enough to be one.");
        QTest::newRow("command") << QStringList{"lsit"} << "Did you mean \"list\"?";
        QTest::newRow("option") << QStringList{"list", "--jsno"} << "--jsno";
        QTest::newRow("subcommand") << QStringList{"template"} << "needs one of: list, build";
        QTest::newRow("policy") << QStringList{"new", "--policy", broken} << "broken.toml:2: limits.memroy";
        QTest::newRow("policy file") << QStringList{"mcp", "--policy", "absent.toml"} << "absent.toml";
        QTest::newRow("screen") << QStringList{"new", "--screen", "9x9"} << "between 640x480";
        QTest::newRow("JSON") << QStringList{"act", "x", "{"} << "Malformed JSON";
        QTest::newRow("no engine") << QStringList{"rm", "nobody"} << "There is no sandbox \"nobody\"";
        QTest::newRow("template") << QStringList{"new", "--template", "minimla"} << "minimal";
        QTest::newRow("sandbox") << QStringList{"screenshot", "\x1b[2J", "-"} << "There is no sandbox \"\\u{1b}[2J\"";
        QTest::newRow("request") << QStringList{"approve", "r-none"} << "There is no request";
        QTest::newRow("exec") << QStringList{"exec", "x", "ls"} << "Put -- before";
        QTest::newRow("session") << QStringList{"log", "nobody"} << "There is no session";
        QTest::newRow("session file") << QStringList{"log", text} << "not a database";
        QTest::newRow("address") << QStringList{"serve", "--listen", "everywhere"} << "neither a port";
    }

    void badInputNamesItsCause()
    {
        QFETCH(const QStringList, arguments);
        QFETCH(const QString, cause);
        const Ran ran = m_engine.run(arguments);
        VERIFY_EXITS(ran, 2);
        VERIFY_CONTAINS(ran.err, cause);
    }

    void oneEngineServesAHome()
    {
        m_engine.run({"stop"});
        const auto engine = m_engine.start({"serve"});
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.run({"status"}).status, 0, 60'000);
        VERIFY_CONTAINS(m_engine.run({"serve"}).err, "running already");
        engine->terminate();
        VERIFY_EXITS(waitForExit(*engine), 0);
        QVERIFY(!QFile::exists(m_engine.home().operatorSocket()));
    }

    void doctorNamesWhatIsWrongAndTheRemedy()
    {
        QDir().mkpath(m_engine.home().templates() + "/empty");
        const Ran ran = m_engine.run({"doctor", "--json"});
        VERIFY_EXITS(ran, 0);
        QMap<QString, QJsonObject> findings;
        for (const QJsonObject &finding : ran.jsonLines()) {
            findings[finding["check"].toString()] = finding;
            QVERIFY(finding["status"] == "ok" || !finding["remedy"].toString().isEmpty());
        }
        QCOMPARE(findings["qemu-img"].value("status").toString(), "ok");
        QVERIFY(findings["engine account"].value("detail") != "root");
        VERIFY_CONTAINS(findings["template empty"].value("detail").toString(), "template.toml");
    }

    void probesGetOneVerdictEach()
    {
        const QString policy = m_engine.writeFile(
            "probe.toml", "[[rule]]\nname = 'enter'\non = 'key'\nmatch = '^enter$'\nverdict = 'ask'\n");
        const Ran ran =
            m_engine.run({"policy", "test", policy}, "\xef\xbb\xbf{\"key\": \"RETURN\"}\r\n\r\n{\"type\": "
                                                     "\"a\\nb\"}\n{\"command\": \"ls\"}\n{\"connect\": \"a b:1\"}");
        VERIFY_EXITS(ran, 0);
        QStringList verdicts;
        for (const QJsonObject &answer : ran.jsonLines())
            verdicts += answer["verdict"].toString();
        QCOMPARE(verdicts.join(' '), "ask ask allow deny");
        VERIFY_CONTAINS(m_engine.run({"policy", "test", policy}, "{}\n").err, "Line 1");
    }

private:
    TestEngine m_engine;
};

QTEST_GUILESS_MAIN(CommandLineTest)
#include "CommandLineTest.moc"
