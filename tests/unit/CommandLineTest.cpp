// The real program, in all that it does without a VM.

#include "base/Files.h"
#include "rpc/UnixSocket.h"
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

    void evidenceOpensWithoutLibvirtOrTesseract()
    {
        const QTemporaryDir folder("/tmp/glovebox-alone-XXXXXX");
        QVERIFY(folder.isValid());
        // Under root, doctor looks as the engine's account.
        const QString script = formatted("cd %1 || exit 9; cp \"$(type -P glovebox)\"{,-tools} .; touch libvirt.so.0 "
                                         "libtesseract.so.5; chmod -R a+rX .; LD_LIBRARY_PATH=$PWD ./glovebox ",
                                         folder.path());
        const Ran verified = inBash(script + "verify '" GLOVEBOX_SOURCE_DIR "/tests/unit/expected/session-v2.sqlite'");
        VERIFY_EXITS(verified, 1);
        VERIFY_CONTAINS(verified.all(), "Unknown signer");
        const Ran doctor = inBash(script + "doctor");
        VERIFY_EXITS(doctor, 1);
        VERIFY_CONTAINS(doctor.out, "glovebox-ocr, which belongs beside glovebox");
    }

    void everydayCommandsLoadNoPicturesSqliteOrTls()
    {
        const QTemporaryDir folder;
        QVERIFY(folder.isValid());
        const QString script = formatted("cd %1 || exit 9; cp \"$(type -P glovebox)\" .; touch libQt6Gui.so.6 "
                                         "libsqlite3.so.0 libssl.so.3; LD_LIBRARY_PATH=$PWD ./glovebox ",
                                         folder.path());
        VERIFY_EXITS(inBash(script + "list"), 0);
        const Ran other = inBash(script + "sessions");
        VERIFY_EXITS(other, 1);
        VERIFY_CONTAINS(other.err, "glovebox-tools, which belongs beside glovebox");
    }

    void bashCompletesFromTheCommandTable()
    {
        const auto completed = [this](const QString &words) {
            return inBash(formatted("source <(glovebox completion bash); COMP_WORDS=(glovebox %1); "
                                    "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _glovebox; echo \"${COMPREPLY[@]}\"",
                                    words))
                .all()
                .trimmed();
        };
        QCOMPARE(completed("rer"), "rerun");
        QCOMPARE(completed("policy rep"), "replay");
        QCOMPARE(completed("policy replay lo"), "locked");
        QCOMPARE(completed("policy replay locked lo"), "");
        QCOMPARE(completed("new --task rm --temp"), "--template");
        QCOMPARE(completed("new --template = mi"), "minimal");
        QCOMPARE(completed("export a b --format h"), "html har");
        QCOMPARE(completed("run -- ls --temp"), "");
    }

    void theManPageHasEveryCommand()
    {
        const Ran page = inBash("glovebox man | MANWIDTH=200 man --warnings -l -");
        QCOMPARE(page.err, "");
        for (const char *part :
             {"glovebox policy replay POLICY SESSION [OPTIONS]", "glovebox rm ID...", "--policy NAME_OR_FILE"})
            VERIFY_CONTAINS(page.out, part);
    }

    void runNeedsAProgramThatExists()
    {
        VERIFY_EXITS(m_engine.run({"run"}), 2);
        VERIFY_EXITS(m_engine.run({"run", "--", "no-such-program"}), 127);
        VERIFY_EXITS(m_engine.run({"status"}), 1);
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

    void anEngineThatEndsAsItIsReachedCountsAsNotRunning()
    {
        const TestEngine dying;
        VERIFY_OK(makePrivateFolder(dying.home().runtime));
        const auto server = listenOnSocket(dying.home().operatorSocket()).value();
        connect(server.get(), &QLocalServer::newConnection, server.get(), &QLocalServer::close);
        const Ran ran = dying.run({"stop"});
        QVERIFY(!server->isListening());
        VERIFY_EXITS(ran, 0);
        VERIFY_CONTAINS(ran.err, "The engine was not running.");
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

    void doctorNamesBrokenSettings()
    {
        for (const char *name : {"engine.toml", "network.toml", "sessions.toml"}) {
            const TestEngine engine;
            VERIFY_OK(writeFile(engine.home().config + '/' + name, "\nsprase = 1"));
            const Ran ran = engine.run({"doctor"});
            VERIFY_EXITS(ran, 1);
            VERIFY_CONTAINS(ran.out, QString(name) + ":2");
        }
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
    Ran inBash(const QString &script) const
    {
        QProcess bash;
        bash.setProcessEnvironment(m_engine.environment());
        bash.start("bash", {"-c", "PATH=$0:$PATH; " + script, GLOVEBOX_BIN_DIR});
        return waitForExit(bash);
    }

    TestEngine m_engine;
};

QTEST_GUILESS_MAIN(CommandLineTest)
#include "CommandLineTest.moc"
