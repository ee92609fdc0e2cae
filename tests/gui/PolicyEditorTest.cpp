#include "StandInEngine.h"
#include "TestWindow.h"
#include "base/Files.h"
#include "base/Units.h"
#include "policy/PolicyDocument.h"
#include "policy/PolicyEdit.h"

#include <QAction>
#include <QDir>
#include <QStringEncoder>
#include <QTextBlock>

#include <sys/stat.h>

using namespace glovebox;
using namespace glovebox::test;

class PolicyEditorTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        m_engine = std::make_unique<StandInEngine>();
        m_ui = std::make_unique<TestWindow>(m_engine->home());
        m_ui->trigger("editPolicy");
        m_editor = m_ui->ready("policyWindow");
        m_editor->activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(m_editor));
    }

    void cleanup()
    {
        delete m_editor;
        m_ui.reset();
    }

    void anEditIsSavedAsUtf8WithItsLineEnds_data()
    {
        QTest::addColumn<QByteArray>("before");
        QTest::addColumn<QByteArray>("after");
        const auto row = [](const char *name, const QString &before, const QString &after,
                            QStringConverter::Encoding encoding = QStringConverter::Utf8) {
            QTest::newRow(name) << QByteArray(QStringEncoder(encoding)(before)) << after.toUtf8();
        };
        const QString comment = u"# Gr\u00fc\u00dfe\u00a0\U0001F600\t "_qs;
        const QString mark = QChar(QChar::ByteOrderMark);
        row("plain", comment + "\n\n[tools]\n", "#new\n" + comment + "\n\n[tools]\n");
        row("no final line end", "[tools] # last", "#new\n[tools] # last");
        row("Notepad", mark + comment + "\r\n[tools]\r\n", "#new\r\n" + comment + "\r\n[tools]\r\n");
        row("empty", "", "#new\n");
        row("UTF-16", mark + comment + "\r\n", "#new\r\n" + comment + "\r\n", QStringConverter::Utf16LE);
    }

    void anEditIsSavedAsUtf8WithItsLineEnds()
    {
        QFETCH(QByteArray, before);
        QFETCH(QByteArray, after);
        const QString path = openFile(before);
        QVERIFY(!m_editor->isWindowModified());
        QTest::keyClicks(edit(), "#new");
        QTest::keyClick(edit(), Qt::Key_Return, Qt::ShiftModifier);
        QVERIFY(m_editor->isWindowModified());
        QCOMPARE(edit()->document()->firstBlock().text(), "#new");
        command("savePolicy");
        QTRY_VERIFY_WITH_TIMEOUT(!m_editor->isWindowModified(), 60'000);
        QCOMPARE(bytesOf(path), after);
        QTRY_COMPARE(m_ui->text("policyStatus"), "The policy is valid.");
    }

    void whatCannotBeShownTrulyIsNotOpened()
    {
        const QString before = edit()->text();
        pick("openPolicy", put("latin.toml", "\n# caf\xe9\n"));
        QTRY_VERIFY(m_ui->text("policyNotice").contains("Line 2 is not UTF-8"));
        pick("openPolicy", put("hidden.toml", "# note\xe2\x80\xa8"
                                              "extends = 'locked'\n"));
        QTRY_VERIFY(m_ui->text("policyNotice").contains("Line 1 has the character U+2028"));
        QCOMPARE(edit()->text(), before);

        QCOMPARE(mkfifo(QFile::encodeName(inHome("pipe.toml")), 0600), 0);
        VERIFY_FAILS(PolicyDocument::open(inHome("pipe.toml")), "not an ordinary file");
        retype(formatted("extends = '%1'", inHome("pipe.toml")));
        QTRY_VERIFY(m_ui->text("policyStatus").contains("not an ordinary file"));
        retype(u"\n# \u202e\n"_qs);
        QTRY_VERIFY(m_ui->text("policyStatus").startsWith("Line 2: An invisible character"));
    }

    void problemsAreMarkedOnTheirLines()
    {
        QTRY_COMPARE(m_ui->text("policyStatus"), "The policy is valid.");
        retype("# one\n[network]\nalow = []\n");
        QTRY_COMPARE(m_ui->text("policyStatus"), "Line 3: network.alow: Unknown key. Did you mean \"allow\"?");
        QCOMPARE(edit()->extraSelections().last().cursor.selectedText(), "alow = []");
        QTest::keyClick(m_editor->windowHandle(), Qt::Key_F8);
        QCOMPARE(edit()->textCursor().blockNumber(), 2);

        retype("[network]\nallow = ['a.test/x',\n'b.test/y']\n");
        QTRY_VERIFY(m_ui->text("policyStatus").contains("Line 3: network.allow: This means all of b.test"));
        for (const int line : {1, 2, 1}) {
            command("nextProblem");
            QCOMPARE(edit()->textCursor().blockNumber(), line);
        }

        put("base.toml", "\n\n\n[limits]\ncpus = 0\n");
        openFile("# mine\nextends = 'base.toml'\n", true);
        QTRY_VERIFY(m_ui->text("policyStatus").startsWith("Line 2: " + inHome("base.toml:5: limits.cpus")));
        retype("extends = 'mine.toml'");
        QTRY_VERIFY(m_ui->text("policyStatus").contains("cycle"));
    }

    void theBoxJudgesTheUnsavedText()
    {
        retype("extends = 'standard'\n[network]\nallow = ['bank.test']\ndeny = ['bad.test']\n"
               "[[rule]]\nname = 'small'\non = 'request'\nhost = 'bank.test'\nrequire = { amount = '<=100' }\n"
               "verdict = 'allow'\n");
        const QString asks = "Waits for your approval";
        const QList<QStringList> trials{{"A host", "bank.test", "", "Allowed", "network.allow"},
                                        {"A host", "https://BAD.test./a?b", "", "Denied", "network.deny"},
                                        {"A host", "bank.test:22", "", asks, "network.default"},
                                        {"A click on a label", "Pay now", "", asks, "risky-click"},
                                        {"A click on a label", "Next", "", "Allowed", "No rule"},
                                        {"A click on a label", "OK", "Delete this album?", asks, "risky-click"},
                                        {"A shell command", "git push", "", asks, "repository-command"},
                                        {"A web request", "post bank.test/transfer", "amount=50", "Allowed", "small"},
                                        {"A web request", "bank.test/transfer", "amount=500", "Denied", "small"}};
        for (const QStringList &trial : trials) {
            m_ui->choose("tryKind", trial[0]);
            m_ui->type("trySubject", trial[1]);
            if (!trial[2].isEmpty())
                m_ui->type("tryDetail", trial[2]);
            QTRY_VERIFY2(m_ui->text("tryVerdict") == trial[3] && m_ui->text("tryNote").contains(trial[4]),
                         qPrintable(trial[1] + ": " + m_ui->text("tryNote")));
        }
        m_ui->choose("tryKind", "A shell command");
        m_ui->type("trySubject", "ls");
        retype("[tools]\nbash = false");
        QTRY_VERIFY(m_ui->text("tryNote").contains("tools.bash"));
        retype("[tools");
        QTRY_VERIFY(m_ui->text("tryNote").contains("no verdict"));
        QVERIFY(!m_ui->visible("tryVerdict"));
    }

    void unsavedWorkIsNotLostUnasked()
    {
        retype("# work\n");
        QVERIFY(!m_editor->close());
        m_ui->click("declineButton");
        command("newPolicy_locked");
        QTest::keyClick(m_ui->ready("question"), Qt::Key_Escape);
        QCOMPARE(edit()->text(), "# work\n");

        m_editor->close();
        QTest::keyClick(m_ui->ready("saveFirstButton"), Qt::Key_Return);
        m_ui->pickFile(inHome("work"));
        QTRY_VERIFY_WITH_TIMEOUT(!m_editor, 60'000);
        QCOMPARE(bytesOf(inHome("work.toml")), "# work\n");
    }

    void discardingLeavesTheFile()
    {
        const QString path = openFile("# kept\n");
        retype("# dropped\n");
        m_editor->close();
        m_ui->click("confirmButton");
        QTRY_VERIFY_WITH_TIMEOUT(!m_editor, 60'000);
        QCOMPARE(bytesOf(path), "# kept\n");
    }

    void aFailedSaveKeepsTheWindowOpen()
    {
        QVERIFY(QDir().mkpath(inHome("gone")));
        pick("openPolicy", put("gone/mine.toml", "# old\n"));
        QTRY_COMPARE(edit()->text(), "# old\n");
        QVERIFY(QDir(inHome("gone")).removeRecursively());
        retype("# new\n");
        m_editor->close();
        m_ui->click("saveFirstButton");
        QTRY_VERIFY(m_ui->text("policyNotice").startsWith("Cannot write"));
        QVERIFY(m_editor->isWindowModified());
    }

    void anothersChangeIsNotOverwrittenUnasked()
    {
        const QString path = openFile("# first\n");
        put("mine.toml", "# theirs\n");
        retype("# ours\n");
        command("savePolicy");
        m_ui->click("declineButton");
        QCOMPARE(bytesOf(path), "# theirs\n");
        command("savePolicy");
        m_ui->click("confirmButton");
        QTRY_VERIFY_WITH_TIMEOUT(!m_editor->isWindowModified(), 60'000);
        QCOMPARE(bytesOf(path), "# ours\n");

        for (const char *text : {"# quick\n", "# quicker\n"}) {
            retype(text);
            command("savePolicy");
        }
        QTRY_COMPARE_WITH_TIMEOUT(bytesOf(path), "# quicker\n", 60'000);
        QTRY_VERIFY_WITH_TIMEOUT(!m_editor->isWindowModified(), 60'000);
        put("mine.toml", "# later\n");
        command("revertPolicy");
        QTRY_COMPARE(edit()->text(), "# later\n");
    }

    void savingKeepsALinkAndThePermissions()
    {
        const QString real = put("real.toml", "# old\n");
        QVERIFY(QFile::setPermissions(real, QFile::ReadOwner | QFile::WriteOwner) &&
                QFile::link(real, inHome("link.toml")));
        const auto permissions = QFile::permissions(real);
        const auto document = PolicyDocument::open(inHome("link.toml"));
        VERIFY_OK(document);
        VERIFY_OK(document->saved("# new\n", document->path(), PolicyDocument::IfChanged::Refuse));
        VERIFY_FAILS(document->saved(QString(2 * MiB, '#'), real, PolicyDocument::IfChanged::Overwrite), "at most");
        QVERIFY(QFileInfo(inHome("link.toml")).isSymLink());
        QCOMPARE(bytesOf(real), "# new\n");
        QCOMPARE(QFile::permissions(real), permissions);
    }

    void theNewDialogTakesWhatTheEditorSaves()
    {
        delete m_editor;
        m_ui->trigger("newSandbox");
        m_ui->choose("policy", "dev");
        m_ui->click("editPolicyButton");
        m_editor = m_ui->ready("policyWindow");
        VERIFY_CONTAINS(edit()->text(), "extends = \"dev\"");
        retype("description = 'Mine'\n");
        pick("savePolicy", inHome("custom.toml"));
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->text("policyNote"), "Mine", 60'000);
        QCOMPARE(m_ui->ready("policyFile")->property("text"), inHome("custom.toml"));
    }

private:
    QString inHome(const QString &name) const { return m_engine->home().data + '/' + name; }
    PolicyEdit *edit() const { return m_editor->findChild<PolicyEdit *>("policyText"); }
    void command(const QString &name) const { m_editor->findChild<QAction *>(name)->trigger(); }
    static QByteArray bytesOf(const QString &path) { return readFile(path, MiB).value_or("(unreadable)"); }

    QString put(const QString &name, const QByteArray &bytes) const
    {
        if (!writeFile(inHome(name), bytes))
            qFatal("Cannot write %s.", qPrintable(name));
        return inHome(name);
    }

    void pick(const QString &commandName, const QString &path)
    {
        command(commandName);
        m_ui->pickFile(path);
    }

    QString openFile(const QByteArray &bytes, bool discards = false)
    {
        QString path = put("mine.toml", bytes);
        pick("openPolicy", path);
        if (discards)
            m_ui->click("confirmButton");
        if (!QTest::qWaitFor([&] { return m_ui->text("policyPath") == path; }, 30'000))
            qFatal("The file was not opened: %s", qPrintable(m_ui->text("policyNotice")));
        return path;
    }

    void retype(const QString &text) const
    {
        edit()->selectAll();
        edit()->insertPlainText(text);
        edit()->moveCursor(QTextCursor::Start);
    }

    std::unique_ptr<StandInEngine> m_engine;
    std::unique_ptr<TestWindow> m_ui;
    QPointer<QWidget> m_editor;
};

QTEST_MAIN(PolicyEditorTest)
#include "PolicyEditorTest.moc"
