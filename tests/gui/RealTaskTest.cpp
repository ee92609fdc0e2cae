#include "TestWindow.h"
#include "support/ClosedNetwork.h"
#include "support/LoopbackServer.h"
#include "support/TestEngine.h"

#include <QComboBox>
#include <QPlainTextEdit>

using namespace glovebox;
using namespace glovebox::test;

/// Tasks in the window, with the real runner, real VMs and a scripted model.
class RealTaskTest : public QObject {
    Q_OBJECT

    static constexpr int timeout = 180'000;

public:
    static void initMain() { enterClosedNetwork(); }

private Q_SLOTS:
    void initTestCase()
    {
        qputenv("GLOVEBOX_HOME", QFile::encodeName(m_engine.home().data));
        qputenv("XDG_CONFIG_HOME", QFile::encodeName(m_engine.home().data));
        qunsetenv("ANTHROPIC_API_KEY");
        const QString policy =
            m_engine.writeFile("policy.toml", "rule = [{ on = 'type', match = 'touch', verdict = 'ask' }]");
        m_id = m_engine.newSandbox({"--template", "minimal", "--policy", policy});
        m_ui = std::make_unique<TestWindow>(m_engine.home(), GLOVEBOX_BIN_DIR "/glovebox");
        m_ui->ready("screen");
    }

    void aMissingKeyIsAskedForAndTheTaskIsKept()
    {
        m_ui->trigger("showConversation");
        enter("taskText", "Write a note");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->visible("taskKey"), timeout);
        VERIFY_CONTAINS(m_ui->text("taskProblem"), "ANTHROPIC_API_KEY");
        QVERIFY(!m_ui->visible("taskServer"));
    }

    void theModelWorksAsksAndIsStopped()
    {
        m_ui->ready<QComboBox>("taskModel")->setCurrentText("qwen3-vl:8b");
        m_ui->type("taskServer", m_model.url());
        m_ui->click("startTask");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("taskState").startsWith("Waiting for your decision"), timeout);
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("cardClaims").contains("I write the note in the terminal"), timeout);
        keepPicture("task-card");
        m_ui->click("approveButton");
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->text("taskAnswer"), "The note is there. <b>Shall I</b> keep a copy?", timeout);
        QCOMPARE(m_ui->text("taskState"), "Your turn\nStep 2 · 3,000 tokens in, 80 out");

        enter("taskMessage", "Yes, please");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("transcript").contains("I wait for the copy."), timeout);
        keepPicture("task-working");
        m_ui->click("stopTask");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("transcript").contains("It was stopped."), timeout);
        QCOMPARE(m_ui->text("sandboxTitle"), "Write a note");
        VERIFY_CONTAINS(m_ui->rows("actions").join('\n'), "The agent is told: Yes, please");
        m_engine.inGuest(m_id, "until [ -e ~/approved ]; do sleep 0.1; done");
    }

    void theConversationEndsWithItsSandbox()
    {
        VERIFY_EXITS(m_engine.run({"rm", m_id}), 0);
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("taskState").startsWith("Ended"), timeout);
        QVERIFY(!m_ui->visible("taskMessage")->isEnabled());
    }

    void theFirstPageMakesASandboxForATask()
    {
        m_ui->trigger("showTaskBox");
        keepPicture("task-box");
        m_ui->ready<QComboBox>("taskModel")->setCurrentText("qwen3-vl:8b");
        m_ui->type("taskServer", "http://127.0.0.1:1");
        enter("taskText", "--help me");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("transcript").contains("Connection refused"), timeout);
        QCOMPARE(m_ui->text("sandboxTitle"), "--help me");
        m_ui->click("newTask");
        QCOMPARE(m_ui->ready<QPlainTextEdit>("taskText")->toPlainText(), "--help me");
    }

private:
    void enter(const QString &name, const QString &text)
    {
        QTest::keyClicks(m_ui->ready(name), text);
        QTest::keyClick(m_ui->ready(name), Qt::Key_Return);
    }

    void keepPicture(const QString &name)
    {
        if (const QString folder = qEnvironmentVariable("GLOVEBOX_PICTURES"); !folder.isEmpty()) {
            QTest::qWait(1500);
            m_ui->window().grab().save(formatted("%1/%2.png", folder, name));
        }
    }

    TestEngine m_engine;
    LoopbackServer m_model{"node", {GLOVEBOX_SOURCE_DIR "/tests/gui/scripted-model.mjs"}};
    std::unique_ptr<TestWindow> m_ui;
    QString m_id;
};

QTEST_MAIN(RealTaskTest)
#include "RealTaskTest.moc"
