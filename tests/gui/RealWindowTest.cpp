#include "TestWindow.h"
#include "base/Files.h"
#include "base/Json.h"
#include "screen/ScreenView.h"
#include "support/ClosedNetwork.h"
#include "support/MockServer.h"
#include "support/TestEngine.h"

#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QMimeData>
#include <QScopeGuard>

#include <csignal>

using namespace glovebox;
using namespace glovebox::test;

/// The window on the real engine, with one real VM that the cases share, in order.
class RealWindowTest : public QObject {
    Q_OBJECT

    static constexpr int timeout = 60'000;

public:
    static void initMain() { enterClosedNetwork(); }

private Q_SLOTS:
    void initTestCase()
    {
        const QString policy = formatted(R"(
            extends = "standard"
            limits.lifetime = "15m"
            network.map."*.test" = "%1"
            files = { to_guest = "allow", from_guest = "allow" }
            clipboard = { to_guest = "ask", from_guest = "allow" }
            rule = [{ name = "pressing", on = "click", match = "Launch", verdict = "ask" },
                    { name = "touching", on = "type", match = "touch", verdict = "ask" },
                    { name = "paying", on = "request", host = "*.test", method = "POST", verdict = "ask" }]
        )",
                                         m_web.address());
        // For the commands that the window runs.
        qputenv("GLOVEBOX_HOME", QFile::encodeName(m_engine.home().data));
        VERIFY_EXITS(m_engine.run({"serve", "--on-demand"}), 0);
        m_ui = std::make_unique<TestWindow>(m_engine.home(), GLOVEBOX_BIN_DIR "/glovebox");
        m_ui->click("newSandboxButton");
        m_ui->type("task", "Water the plants");
        m_ui->choose("template", "minimal");
        m_ui->choose("screenSize", "1024x768");
        m_ui->choose("policy", "From a file");
        m_ui->type("policyFile", m_engine.writeFile("policy.toml", policy.toUtf8()));
        m_ui->click("createButton");
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->rows("sandboxList"), QStringList{"Water the plants|Running"}, 3 * timeout);
        m_id = m_engine.run({"list", "--json"}).json().value("id").toString();
    }

    void screenShowsTheGuestsPixels()
    {
        const auto *screen = m_ui->ready<ScreenView>("screen");
        QCOMPARE(screen->frame().size(), QSize(1024, 768));
        VERIFY_EXITS(m_engine.act(m_id, typing("printf '\\033[48;2;255;0;0m\\033[2J'\n")), 0);
        const auto middle = [&] { return m_ui->ready("screen")->grab().toImage().pixel(screen->rect().center()); };
        QTRY_COMPARE_WITH_TIMEOUT(middle(), qRgb(255, 0, 0), timeout);
    }

    void clickIsListedAndMarked()
    {
        QVERIFY(!m_ui->showsMarkAt({500, 300}));
        const auto agent = m_engine.start({"act", m_id, R"({"action": "left_click", "coordinate": [500, 300]})"});
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->showsMarkAt({500, 300}), timeout);
        VERIFY_EXITS(waitForExit(*agent), 0);
        QTRY_VERIFY_WITH_TIMEOUT(lastAction().endsWith("|Click at (500, 300)|Allowed|Done"), timeout);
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
        QTRY_VERIFY_WITH_TIMEOUT(lastAction().endsWith("|Denied|Not done"), timeout);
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
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.inGuest(m_id, listing), "approved\n", timeout);
        VERIFY_CONTAINS(m_engine.events(m_id, "decision").last().value("by").toString(), "window");
    }

    void grantSparesTheNextCardUntilRevoked()
    {
        const auto agent = m_engine.start({"act", m_id, toJson(typing("touch ~/first\n"))});
        m_ui->click("grantButton");
        m_ui->click("grantShortButton");
        VERIFY_EXITS(waitForExit(*agent), 0);
        VERIFY_EXITS(m_engine.act(m_id, typing("touch ~/second\n")), 0);
        QTRY_VERIFY_WITH_TIMEOUT(lastAction().endsWith("|Granted|Done"), timeout);

        m_ui->openTab("Grants");
        m_ui->selectRow("grants", 0);
        m_ui->click("saveGrantButton");
        const QString saved = m_engine.writeFile("saved.toml", "");
        m_ui->pickFile(saved);
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("grantOutcome").contains("Saved"), timeout);
        m_ui->click("revokeGrantButton");
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->rows("grants"), QStringList(), timeout);
        m_ui->openTab("Actions");
        const QList<QJsonObject> verdicts =
            m_engine.run({"policy", "test", saved}, "{\"type\": \"touch a\"}\n{\"click\": \"Launch\"}\n").jsonLines();
        QCOMPARE(verdicts.value(0).value("verdict"), "allow");
        QCOMPARE(verdicts.value(1).value("rule"), "pressing");
    }

    void pauseAndStopAreLifted()
    {
        m_ui->click("pauseButton");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("controlBar").contains("paused"), timeout);
        m_ui->click("resumeButton");
        QTRY_VERIFY_WITH_TIMEOUT(!m_ui->visible("controlBar"), timeout);
        QTest::keyClick(m_ui->window().windowHandle(), Qt::Key_F9);
        m_ui->ready("haltBanner");
        QVERIFY(m_engine.run({"status", "--json"}).json().value("halted").toBool());
        m_ui->click("releaseButton");
        QTRY_VERIFY_WITH_TIMEOUT(!m_ui->visible("haltBanner"), timeout);
        VERIFY_EXITS(look(), 0);
    }

    void longTextIsLoadedFromTheLog()
    {
        VERIFY_EXITS(m_engine.run({"exec", m_id, "--", "true", QString(6000, 'x') + "END"}), 0);
        QTRY_VERIFY_WITH_TIMEOUT(lastAction().contains("xxx") && lastAction().endsWith("Done"), timeout);
        m_ui->selectRow("actions", static_cast<int>(m_ui->rows("actions").size()) - 1);
        m_ui->click("loadTextButton");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("actionCommand").contains("END"), timeout / 3);
        m_ui->click("actionDetailsClose");
    }

    void deniedHostIsExplainedAndAllowedWithOneClick()
    {
        const auto curl = startCurl("http://www.news.test/");
        m_ui->ready("approveHostsButton");
        QCOMPARE(m_ui->text("cardHosts"), "www.news.test:80");
        m_ui->click("denyButton");
        waitForExit(*curl);
        QCOMPARE(m_web.requestLines(), QStringList());

        m_ui->openTab("Network");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->rows("hosts").value(0).contains("www.news.test:80|Blocked"), timeout);
        m_ui->selectRow("hosts", 0);
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("hostReason").contains("denied"), timeout);
        m_ui->click("allowHostButton");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("networkOutcome").contains("now allowed"), timeout);
        QCOMPARE(waitForExit(*startCurl("http://www.news.test/")).out, "hello");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->rows("hosts").value(0).contains("|Allowed"), timeout);
    }

    void siteIsGrantedAndItsRequestHeld()
    {
        const auto curl = startCurl("http://www.shop.test/");
        m_ui->ready("approveHostsButton");
        m_ui->click("approveButton");
        QCOMPARE(waitForExit(*curl).out, "hello");
        QCOMPARE(waitForExit(*startCurl("http://cdn.shop.test/")).out, "hello");

        const auto payment = startCurl("-d amount=49 http://www.shop.test/pay");
        m_ui->ready("cardFields");
        QCOMPARE(m_ui->text("cardFields"), "amount\n49");
        QCOMPARE(m_web.requestLines().filter("/pay").size(), 0);
        m_ui->click("approveButton");
        QCOMPARE(waitForExit(*payment).out, "hello");
        QCOMPARE(m_web->requests.last().body, "amount=49");

        m_ui->selectRow("hosts", 1);
        m_ui->click("revokeButton");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("networkOutcome").contains("no longer"), timeout);
        const auto again = startCurl("http://cdn.shop.test/again");
        m_ui->click("denyButton");
        waitForExit(*again);
        QCOMPARE(m_web.requestLines().filter("/again").size(), 0);
    }

    void clickAndItsRequestShareACard()
    {
        const QString fill = "printf '\\033[0m'; yes $(printf 'Launch %.0s' {1..9}) | head -80; mkdir ~/filled\n";
        VERIFY_EXITS(m_engine.act(m_id, typing(fill)), 0);
        // A slow guest is still at work when the action returns.
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.inGuest(m_id, "cd; ls -d filled"), "filled\n", timeout);
        // It starts before the click, since a later command would be the request's cause.
        const auto payment =
            m_engine.start({"exec", "--stdin", m_id, "--", "sh", "-c",
                            "echo ready; read go; curl -sS --max-time 60 -d amount=7 http://www.news.test/pay"});
        QTRY_VERIFY_WITH_TIMEOUT(payment->canReadLine(), timeout);
        QCOMPARE(payment->readLine(), "ready\n");
        VERIFY_EXITS(look(), 0);
        const auto agent = m_engine.start({"act", m_id, R"({"action": "left_click", "coordinate": [260, 300]})"});
        m_ui->ready("cardPicture");
        VERIFY_CONTAINS(m_ui->text("cardSummary"), "Launch");
        m_ui->click("approveButton");
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->text("cardTimeLeft"), "Approved", timeout);
        // The engine reads the screen again before it clicks, and only a later request is that click's.
        VERIFY_EXITS(waitForExit(*agent), 0);
        payment->write("\n");
        m_ui->ready("cardFollows");
        VERIFY_CONTAINS(m_ui->text("cardFollows"), "Launch");
        m_ui->ready("cardPicture");
        m_ui->click("approveButton");
        QCOMPARE(waitForExit(*payment).out, "hello");
    }

    void canaryRaisesAnAlarm()
    {
        const QString canary = m_engine.run({"secret", "add", "bait", "--canary"}).out.trimmed();
        waitForExit(*startCurl("http://www.news.test/?key=" + canary));
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("alarm").contains("www.news.test"), timeout);
        QCOMPARE(m_web.requestLines().filter("key=").size(), 0);
    }

    // After the cases that send requests, which would count as the person's for a moment.
    void personDoesItAndHandsBack()
    {
        const auto agent = m_engine.start({"act", m_id, toJson(typing("touch ~/agent\n"))});
        m_ui->click("doItMyselfButton");
        auto *screen = m_ui->ready<ScreenView>("screen");
        QTRY_VERIFY_WITH_TIMEOUT(screen->hasFocus(), timeout);
        QTest::mouseClick(screen, Qt::LeftButton, {}, screen->toView().map(QPoint(500, 300)));
        QTest::keyClicks(screen, "a slip");
        QTest::keyClick(screen, Qt::Key_U, Qt::ControlModifier);
        QTest::keyClicks(screen, "echo Hunter2! >~/person");
        QTest::keyClick(screen, Qt::Key_Return);
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.inGuest(m_id, "rev ~/person"), "!2retnuH\n", timeout);
        QTest::keyClicks(screen, "clear");
        QTest::keyClick(screen, Qt::Key_Return);
        m_ui->type("handBackNote", "I did it");
        m_ui->click("resumeButton");
        const Ran refused = waitForExit(*agent);
        VERIFY_EXITS(refused, 3);
        QTRY_VERIFY_WITH_TIMEOUT(!m_ui->visible("controlBar"), timeout);
        VERIFY_CONTAINS(refused.replyText() + look().replyText(), "I did it");
        QVERIFY(!m_engine.run({"log", m_id, "--json"}).out.contains("Hunter2"));
    }

    void clipboardMovesOnlyWhenAsked()
    {
        const QString readClipboard = "xclip -selection clipboard -out";
        QApplication::clipboard()->setText("Grüße");
        QTest::mouseClick(m_ui->ready("screen"), Qt::LeftButton);
        QCOMPARE(m_engine.inGuest(m_id, readClipboard), "");
        m_ui->click("sendClipboardButton");
        m_ui->ready("cardText");
        QCOMPARE(m_ui->text("cardText"), "Grüße");
        m_ui->click("approveButton");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("notice").contains("now on the clipboard"), timeout);
        QCOMPARE(m_engine.inGuest(m_id, readClipboard), "Grüße");

        m_engine.inGuest(m_id, "printf answer | xclip -selection clipboard >/dev/null 2>&1");
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.inGuest(m_id, readClipboard), "answer", timeout);
        QCOMPARE(QApplication::clipboard()->text(), "Grüße");
        m_ui->click("fetchClipboardButton");
        QTRY_COMPARE_WITH_TIMEOUT(QApplication::clipboard()->text(), "answer", timeout);
    }

    void droppedFileGoesInAndDownloadComesOut()
    {
        QMimeData dragged;
        dragged.setUrls({QUrl::fromLocalFile(m_engine.writeFile("in.txt", "dropped"))});
        QWidget *page = m_ui->ready("sandboxPage");
        QDragEnterEvent enter({50, 50}, Qt::MoveAction | Qt::CopyAction, &dragged, Qt::LeftButton, Qt::ShiftModifier);
        QDropEvent drop(QPointF(50, 50), Qt::MoveAction | Qt::CopyAction, &dragged, Qt::LeftButton, Qt::ShiftModifier);
        QApplication::sendEvent(page, &enter);
        QApplication::sendEvent(page, &drop);
        QCOMPARE(drop.dropAction(), Qt::CopyAction);
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("notice").contains("Files copied"), timeout);
        m_engine.inGuest(m_id, "cd ~/Downloads && tr a-z A-Z <in.txt >out.txt && rm in.txt");

        m_ui->openTab("Downloads");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->rows("downloads").value(0).startsWith("out.txt|7"), timeout);
        m_ui->selectRow("downloads", 0);
        m_ui->click("saveButton");
        const QTemporaryDir folder;
        m_ui->pickFile(folder.path());
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("notice").contains("Saved as"), timeout);
        QCOMPARE(readFile(folder.filePath("out.txt"), 100).value_or(QByteArray()), "DROPPED");
    }

    void checkpointIsTakenRewoundToAndForked()
    {
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("usage").contains("MiB"), timeout);
        m_ui->openTab("Checkpoints");
        m_ui->click("checkpointButton");
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->rows("checkpoints").size(), 1, timeout);
        m_engine.inGuest(m_id, "rm ~/approved");
        m_ui->selectRow("checkpoints", 0);
        m_ui->click("rewindButton");
        m_ui->click("confirmButton");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("notice").startsWith("Rewound"), timeout);
        QCOMPARE(m_engine.inGuest(m_id, "cd; ls approved"), "approved\n");

        m_ui->click("forkCheckpointButton");
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->rows("sandboxList").filter("|Running").size(), 2, timeout);
        VERIFY_CONTAINS(m_ui->text("pageHeader"), "forked from " + m_id);
    }

    void forkIsResetAndItsDiskBecomesATemplate()
    {
        m_ui->openTab("Checkpoints");
        m_ui->trigger("reset");
        m_ui->click("confirmButton");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("notice").contains("fresh desktop"), 3 * timeout);
        m_ui->ready("checkpointButton");
        m_ui->trigger("keep");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("pageHeader").contains("disk kept"), timeout);
        m_ui->click("destroyButton");
        m_ui->click("confirmButton");
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->rows("sandboxList").size(), 1, timeout);

        m_ui->trigger("showKeptDisks");
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->rows("keptDisks").size(), 1, timeout);
        m_ui->selectRow("keptDisks", 0);
        m_ui->click("saveDiskButton");
        m_ui->type("answer", "watered");
        m_ui->click("confirmButton");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("disksOutcome").startsWith("Saved as"), timeout);
        VERIFY_CONTAINS(m_engine.run({"template", "list"}).out, "watered");
        m_ui->click("removeDiskButton");
        m_ui->click("confirmButton");
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->rows("keptDisks").size(), 0, timeout);
        m_ui->click("closeDisksButton");
    }

    void engineThatHangsIsToldFromAnIdleOne()
    {
        const auto engine = static_cast<pid_t>(m_engine.run({"status", "--json"}).json().value("pid").toInt());
        QVERIFY(engine > 1);
        QTRY_VERIFY_WITH_TIMEOUT(!m_ui->visible("hostsBanner"), timeout);
        {
            QCOMPARE(kill(engine, SIGSTOP), 0);
            const auto wake = qScopeGuard([engine] { kill(engine, SIGCONT); });
            QTRY_VERIFY_WITH_TIMEOUT(m_ui->visible("hostsBanner"), timeout);
            VERIFY_CONTAINS(m_ui->text("hostsBanner"), "does not answer");
        }
        QTRY_VERIFY_WITH_TIMEOUT(!m_ui->visible("hostsBanner"), timeout);
    }

    void destroyLeavesOnlyTheLog()
    {
        m_ui->click("destroyButton");
        m_ui->click("confirmButton");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->visible("welcomePage"), timeout);
        QCOMPARE(m_engine.run({"list", "--json"}).out, "");
        QCOMPARE(m_engine.events(m_id).last().value("reason"), "removed");

        VERIFY_EXITS(m_engine.run({"stop"}), 0);
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("engineBanner").contains("stopped"), timeout);
        QCOMPARE(m_ui->startRequests(), 1);
    }

    void sessionIsFoundAndReplayedWithoutTheEngine()
    {
        m_ui->trigger("showSessions");
        m_ui->type("search", "~/approved");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->rows("hits").value(0).contains("An action"), timeout);
        m_ui->selectRow("hits", 0);
        m_ui->click("replaySessionButton");
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->text("actionText"), "touch ~/approved\\n", timeout);
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->ready<ScreenView>("film")->frame().size(), QSize(1024, 768), timeout);
        QVERIFY(m_ui->visible("agentPicture") && m_ui->visible("approvalPicture"));
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->ready<QAbstractButton>("integrity")->text(), "Intact", timeout);
    }

    void cleanupTestCase() { m_ui.reset(); }

private:
    static QJsonObject typing(const QString &text) { return {{"action", "type"}, {"text", text}}; }

    std::unique_ptr<QProcess> startCurl(const QString &arguments) const
    {
        return m_engine.start(QStringList{"exec", m_id, "--", "curl", "-sS", "--max-time", "60"} +
                              arguments.split(' '));
    }

    Ran look() const { return m_engine.act(m_id, QJsonObject{{"action", "screenshot"}}); }

    QString lastAction()
    {
        const QStringList rows = m_ui->rows("actions");
        return rows.value(rows.size() - 1);
    }

    MockServer m_web;
    TestEngine m_engine;
    std::unique_ptr<TestWindow> m_ui;
    QString m_id;
};

QTEST_MAIN(RealWindowTest)
#include "RealWindowTest.moc"
