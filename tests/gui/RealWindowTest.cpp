#include "TestWindow.h"
#include "base/Json.h"
#include "screen/ScreenView.h"
#include "support/TestEngine.h"

using namespace glovebox;
using namespace glovebox::test;

/// The window on the real engine, with one real VM that the cases share, in order.
class RealWindowTest : public QObject {
    Q_OBJECT

    static constexpr int patience = 60'000;

private Q_SLOTS:
    void initTestCase()
    {
        // For the commands that the window runs.
        qputenv("GLOVEBOX_HOME", QFile::encodeName(m_engine.home().data));
        VERIFY_EXITS(m_engine.run({"serve", "--on-demand"}), 0);
        m_ui = std::make_unique<TestWindow>(m_engine.home(), GLOVEBOX_BIN_DIR "/glovebox");
        m_ui->click("newSandboxButton");
        m_ui->type("task", "Water the plants");
        m_ui->choose("template", "minimal");
        m_ui->choose("screenSize", "1024x768");
        m_ui->choose("policy", "From a file");
        m_ui->type("policyFile", m_engine.writeFile("policy.toml", R"(
            [[rule]]
            name = "touching"
            on = "type"
            match = 'touch'
            verdict = "ask"
        )"));
        m_ui->click("createButton");
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->rows("sandboxList"), QStringList{"Water the plants|Running"}, 3 * patience);
        m_id = m_engine.run({"list", "--json"}).json().value("id").toString();
    }

    void screenShowsTheGuestsPixels()
    {
        const auto *screen = m_ui->ready<ScreenView>("screen");
        QCOMPARE(screen->frame().size(), QSize(1024, 768));
        VERIFY_EXITS(m_engine.act(m_id, typing("printf '\\033[48;2;255;0;0m\\033[2J'\n")), 0);
        const auto middle = [&] { return m_ui->ready("screen")->grab().toImage().pixel(screen->rect().center()); };
        QTRY_COMPARE_WITH_TIMEOUT(middle(), qRgb(255, 0, 0), patience);
    }

    void clickIsListedAndMarked()
    {
        QVERIFY(!m_ui->showsMarkAt({500, 300}));
        const auto agent = m_engine.start({"act", m_id, R"({"action": "left_click", "coordinate": [500, 300]})"});
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->showsMarkAt({500, 300}), patience);
        VERIFY_EXITS(waitForExit(*agent), 0);
        QTRY_VERIFY(lastAction().endsWith("|Click at (500, 300)|Allowed|Done"));
    }

    void deniedActionDoesNothingAndTheAgentGetsTheNote()
    {
        const auto agent = m_engine.start({"act", m_id, toJson(typing("touch ~/denied\n"))});
        m_ui->ready("cardPicture");
        QCOMPARE(m_ui->text("cardText"), "touch ~/denied\\n");
        m_ui->type("cardNote", "Not that one");
        m_ui->click("denyButton");
        const Ran ran = waitForExit(*agent);
        VERIFY_EXITS(ran, 3);
        VERIFY_CONTAINS(ran.replyText(), "Not that one");
        QTRY_VERIFY(lastAction().endsWith("|Denied|Not done"));
        QTRY_VERIFY(!m_ui->visible("approvalCard"));
    }

    void approvedActionRuns()
    {
        const auto agent = m_engine.start({"act", m_id, toJson(typing("touch ~/approved\n"))});
        m_ui->ready("approveButton");
        QCOMPARE(m_ui->rows("sandboxList"), QStringList{"Water the plants|Needs you"});
        const QString listing = "cd; ls approved denied";
        QCOMPARE(m_engine.inGuest(m_id, listing), "");
        m_ui->click("approveButton");
        VERIFY_EXITS(waitForExit(*agent), 0);
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.inGuest(m_id, listing), "approved\n", patience);
        VERIFY_CONTAINS(m_engine.events(m_id, "decision").last().value("by").toString(), "window");
    }

    void longTextIsLoadedFromTheLog()
    {
        VERIFY_EXITS(m_engine.run({"exec", m_id, "--", "true", QString(6000, 'x') + "END"}), 0);
        QTRY_VERIFY(lastAction().contains("xxx") && lastAction().endsWith("Done"));
        m_ui->selectRow("actions", static_cast<int>(m_ui->rows("actions").size()) - 1);
        m_ui->click("loadTextButton");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("actionCommand").contains("END"), patience / 3);
        m_ui->click("actionDetailsClose");
    }

    void destroyLeavesOnlyTheLog()
    {
        m_ui->click("destroyButton");
        m_ui->click("confirmButton");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->visible("welcomePage"), patience);
        QCOMPARE(m_engine.run({"list", "--json"}).out, "");
        QCOMPARE(m_engine.events(m_id).last().value("reason"), "removed");

        VERIFY_EXITS(m_engine.run({"stop"}), 0);
        QTRY_VERIFY(m_ui->text("engineBanner").contains("stopped"));
        QCOMPARE(m_ui->startRequests(), 1);
    }

    void cleanupTestCase() { m_ui.reset(); }

private:
    static QJsonObject typing(const QString &text) { return {{"action", "type"}, {"text", text}}; }

    QString lastAction()
    {
        const QStringList rows = m_ui->rows("actions");
        return rows.value(rows.size() - 1);
    }

    TestEngine m_engine;
    std::unique_ptr<TestWindow> m_ui;
    QString m_id;
};

QTEST_MAIN(RealWindowTest)
#include "RealWindowTest.moc"
