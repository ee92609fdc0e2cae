#include "base/Json.h"
#include "support/TestEngine.h"

using namespace glovebox;
using namespace glovebox::test;

/// One sandbox from a user's template, which extends `desktop` with a page to type into.
class DesktopTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase()
    {
        QVERIFY(QDir().mkpath(m_engine.home().templates()));
        QCOMPARE(
            QProcess::execute("cp", {"-r", GLOVEBOX_SOURCE_DIR "/tests/vm/typing-page", m_engine.home().templates()}),
            0);
        m_sandbox = m_engine.newSandbox({"--template", "typing-page", "--policy", "locked"});
        QVERIFY(!m_sandbox.isEmpty());
    }

    void cleanupTestCase()
    {
        VERIFY_EXITS(m_engine.run({"rm", m_sandbox}), 0);
        VERIFY_EXITS(m_engine.run({"template", "rm", "typing-page"}), 0);
    }

    void theDesktopHasItsProgramsAndFonts()
    {
        QCOMPARE(inGuest("pgrep -lx 'tint2|xterm|openbox' | cut -d' ' -f2 | sort | xargs"), "openbox tint2 xterm\n");
        QCOMPARE(inGuest("type -P firefox-esr mousepad pcmanfm curl | wc -l; sudo id -un 2>/dev/null || id -un"),
                 "4\nuser\n");
        QCOMPARE(inGuest("for c in 6d4b 3042 d55c 1f600; do fc-list :charset=$c | grep -c -m1 .; done | xargs"),
                 "1 1 1 1\n");
    }

    void firefoxOpensThePageAndNothingElse()
    {
        const Ran opened =
            m_engine.run({"act", m_sandbox, "--dialect", "gemini",
                          toJson(json("{'name': 'navigate', 'args': {'url': 'http://127.0.0.1:8000/'}}"))});
        VERIFY_EXITS(opened, 0);
        QCOMPARE(takeFromPage("focused"), "yes");
        // Firefox drops a page's input until it has been drawn a few times, which may be well after it has the focus.
        const auto takesKeys = [this] {
            return press("End").status == 0 && inGuest("cat /srv/page/listening") == "yes";
        };
        QTRY_VERIFY_WITH_TIMEOUT(takesKeys(), 120'000);
    }

    void typedTextArrivesExactly_data()
    {
        QString printable;
        for (char16_t code = ' '; code <= '~'; ++code)
            printable += code;
        QString distinct;
        for (char16_t code = 0x4e00; code < 0x4e00 + 300; ++code)
            distinct += code;
        QTest::addColumn<QString>("text");
        QTest::newRow("mixed") << "Grüße\n测试 😀 ÜüÉéЯяΩω a\nb\r\nc";
        QTest::newRow("ASCII") << printable + " --help $(id) sort < a.txt";
        QTest::newRow("repeated") << QString("测试中文").repeated(50);
        QTest::newRow("more characters than spare keys") << distinct;
    }

    void typedTextArrivesExactly()
    {
        QFETCH(QString, text);
        QCOMPARE(typeAndReadBack(text), QString(text).replace("\r\n", "\n"));
    }

    void capsLockChangesNothing()
    {
        VERIFY_EXITS(press("Caps_Lock"), 0);
        QCOMPARE(typeAndReadBack("aAüÜяЯ"), "aAüÜяЯ");
        VERIFY_EXITS(press("Caps_Lock"), 0);
    }

    void navigationKeysMeanWhatTheySay()
    {
        VERIFY_EXITS(type("ab"), 0);
        for (const char *key : {"Home", "Right", "Delete"})
            VERIFY_EXITS(press(key), 0);
        QCOMPARE(typeAndReadBack("c"), "ac");
    }

    void firefoxHadOneTab()
    {
        VERIFY_EXITS(press("ctrl+w"), 0);
        QCOMPARE(inGuest("timeout 120 pidwait -x firefox-esr; pgrep -cx firefox-esr"), "0\n");
    }

private:
    QString inGuest(const QString &command) const { return m_engine.inGuest(m_sandbox, command); }
    Ran press(const QString &key) const
    {
        return m_engine.act(m_sandbox, QJsonObject{{"action", "key"}, {"text", key}});
    }
    Ran type(const QString &text) const
    {
        return m_engine.act(m_sandbox, QJsonObject{{"action", "type"}, {"text", text}});
    }

    QString takeFromPage(const QString &name) const
    {
        return inGuest(
            formatted("cd /srv/page; for _ in {1..360}; do [ -e %1 ] && break; sleep 0.5; done; cat %1; rm %1", name));
    }

    QString typeAndReadBack(const QString &text) const
    {
        if (const Ran typed = type(text); typed.status != 0)
            return typed.replyText() + typed.err;
        press("Escape");
        return takeFromPage("typed");
    }

    TestEngine m_engine;
    QString m_sandbox;
};

QTEST_GUILESS_MAIN(DesktopTest)
#include "DesktopTest.moc"

#include <QDir>
