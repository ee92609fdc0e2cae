// The window with an engine here and one behind a real ssh and sshd.

#include "StandInEngine.h"
#include "TestWindow.h"
#include "base/Json.h"
#include "screen/ScreenView.h"
#include "support/TestEngine.h"
#include "support/TestSshd.h"

using namespace glovebox;
using namespace glovebox::test;

class HostsTest : public QObject {
    Q_OBJECT

    static constexpr int timeout = 60'000;

private Q_SLOTS:
    void aHostCannotPassOffItsRequestAsAnothers()
    {
        StandInEngine here;
        StandInEngine there;
        const TestSshd sshd(there.home());
        there.answer("hello", Message{{{"version", "9.9"}}});
        here.publishApprovals({someApproval("r-1", {{"created", "2"}})});
        there.publishApprovals({someApproval("r-1", {{"created", "1"}, {"host", ""}, {"sandbox", "one@else"}})});
        TestWindow ui(here.home());
        addHost(ui, "far");
        QTRY_VERIFY_WITH_TIMEOUT(ui.text("queuePosition").startsWith("2 of 2"), timeout);
        VERIFY_CONTAINS(ui.text("hostsBanner"), R"(far runs Glovebox "9.9")");

        ui.click("previousRequestButton");
        VERIFY_CONTAINS(ui.text("approvalPanel"), "far");
        ui.click("approveButton");
        QTRY_COMPARE_WITH_TIMEOUT(there.calls("approval.decide").value(0).value("id"), "r-1", timeout);
        QCOMPARE(here.calls("approval.decide").size(), 0);

        // Nor does it vanish with this machine's engine.
        here.stop();
        QTRY_VERIFY_WITH_TIMEOUT(!ui.visible("previousRequestButton"), timeout);
        QVERIFY(ui.visible("approvalCard"));
    }

    void aHostsForkWithoutAnIdGetsNoRow()
    {
        const StandInEngine here;
        StandInEngine there;
        const TestSshd sshd(there.home());
        there.answer("hello", Message{{{"version", "9.9"}}});
        there.answer("sandbox.fork", Message{{{"state", "running"}}});
        there.publishSandboxes({someSandbox("one")});
        TestWindow ui(here.home());
        addHost(ui, "far");
        QTRY_COMPARE_WITH_TIMEOUT(ui.rows("sandboxList").size(), 1, timeout);
        ui.window().select("one@far");
        ui.trigger("fork");
        QTRY_VERIFY_WITH_TIMEOUT(ui.text("notice").contains("did not say which sandbox"), timeout);
        QCOMPARE(ui.rows("sandboxList").size(), 1);
    }

    void theDialogRemembersHostsAndShowsSshsErrors()
    {
        const StandInEngine here;
        const TestSshd sshd(here.home());
        const QTemporaryDir folder;
        const QString settings = folder.filePath("window.ini");
        {
            TestWindow ui(here.home(), {}, settings);
            ui.trigger("showHosts");
            ui.type("hostName", "-V");
            ui.click("addHostButton");
            VERIFY_CONTAINS(ui.text("hostDetail"), "is not a host");
            ui.type("hostName", "stranger");
            ui.click("addHostButton");
            QTRY_COMPARE_WITH_TIMEOUT(ui.rows("hostList"), QStringList{"stranger|Out of reach"}, timeout);
            VERIFY_CONTAINS(ui.text("hostDetail"), "Host key verification failed");
            VERIFY_CONTAINS(ui.text("hostDetail"), "then choose Connect");
        }
        TestWindow ui(here.home(), {}, settings);
        ui.trigger("showHosts");
        QTRY_COMPARE_WITH_TIMEOUT(ui.rows("hostList"), QStringList{"stranger|Out of reach"}, timeout);
        ui.click("removeHostButton");
        QCOMPARE(ui.rows("hostList"), QStringList());
        QVERIFY(!ui.visible("hostsBanner"));
        QCOMPARE(QSettings(settings, QSettings::IniFormat).value("hosts").toStringList(), QStringList());
    }

    // The cases from here on share two real engines with a VM each, in order.
    void sandboxesOfBothShareTheWindow()
    {
        m_sshd = std::make_unique<TestSshd>(m_far.home());
        const QString policy = m_near.writeFile("policy.toml", R"(
            files = { to_guest = "allow" }
            rule = [{ name = "touching", on = "type", match = "touch", verdict = "ask" }])");
        m_nearId = m_near.newSandbox({"--template", "minimal", "--task", "Here", "--policy", policy});
        m_ui = std::make_unique<TestWindow>(m_near.home(), GLOVEBOX_BIN_DIR "/glovebox");
        addHost(*m_ui, "far");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("hostsState").endsWith("1 of 1"), timeout);

        m_ui->trigger("newSandbox");
        m_ui->choose("hostChoice", "far");
        m_ui->type("task", "There");
        m_ui->choose("template", "minimal");
        m_ui->choose("policy", "From a file");
        m_ui->type("policyFile", policy);
        m_ui->click("createButton");
        QTRY_COMPARE_WITH_TIMEOUT(states(), "Running Running", 3 * timeout);
        m_farId = m_far.run({"list", "--json"}).json().value("id").toString();
        QVERIFY(!m_farId.isEmpty());
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->ready<ScreenView>("screen")->frame().size(), QSize(1280, 800), timeout);
    }

    void aDroppedLinkApprovesNothingAndComesBack()
    {
        const QString red = "touch ~/made; printf '\\033[48;2;255;0;0m\\033[2J'\n";
        const auto farAgent = m_far.start({"act", m_farId, typing(red)});
        m_ui->ready("approveButton");
        const auto nearAgent = m_near.start({"act", m_nearId, typing("touch ~/made\n")});
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("queuePosition").startsWith("1 of 2"), timeout);

        // The click is made before the window knows that the link is gone.
        m_sshd->cut();
        QTest::mouseClick(m_ui->visible("approveButton"), Qt::LeftButton);
        QTRY_COMPARE_WITH_TIMEOUT(states(), "Needs you Out of reach", timeout);
        VERIFY_CONTAINS(m_ui->text("hostsBanner"), "Nothing there is approved");
        m_ui->click("denyButton");
        VERIFY_EXITS(waitForExit(*nearAgent), 3);

        m_sshd->restore();
        QTRY_COMPARE_WITH_TIMEOUT(states(), "Running Needs you", timeout);
        QVERIFY(!m_ui->visible("hostsBanner"));
        QCOMPARE(m_far.approvals().size(), 1);
        QCOMPARE(m_far.inGuest(m_farId, "ls ~/made"), "");

        m_ui->click("approveButton");
        VERIFY_EXITS(waitForExit(*farAgent), 0);
        const auto middle = [this] { return m_ui->ready<ScreenView>("screen")->frame().pixel(640, 400); };
        QTRY_COMPARE_WITH_TIMEOUT(middle(), qRgb(255, 0, 0), timeout);
    }

    void stopEverythingReachesBothOrSaysWhereNot()
    {
        const auto isHalted = [](const TestEngine &engine) {
            return engine.run({"status", "--json"}).json().value("halted").toBool();
        };
        m_ui->trigger("halt");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("haltBanner").startsWith("Everything is stopped"), timeout);
        QVERIFY(isHalted(m_near) && isHalted(m_far));
        m_ui->click("releaseButton");
        QTRY_COMPARE_WITH_TIMEOUT(states(), "Running Running", timeout);

        m_sshd->cut();
        m_ui->trigger("halt");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("notice").contains("did not reach the sandboxes on far"), timeout);
        m_sshd->restore();
        QTRY_COMPARE_WITH_TIMEOUT(states(), "Stopped by you Running", timeout);
        VERIFY_CONTAINS(m_ui->text("haltBanner"), "Only the sandboxes on this machine");
        m_ui->click("releaseButton");
        QTRY_COMPARE_WITH_TIMEOUT(states(), "Running Running", timeout);
    }

    void aFileIsSentToTheHostsSandbox()
    {
        m_ui->trigger("sendFiles");
        m_ui->pickFile(m_near.writeFile("in.txt", "carried"));
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("notice").contains("Files copied"), timeout);
        QCOMPARE(m_far.inGuest(m_farId, "cat ~/Downloads/in.txt"), "carried");
    }

    void theHostsSessionIsReadAndReplayed()
    {
        VERIFY_EXITS(m_far.run({"exec", m_farId, "--", "true", QString(6000, 'x') + "END"}), 0);
        QTRY_VERIFY_WITH_TIMEOUT(
            m_ui->rows("actions").last().contains("xxx") && m_ui->rows("actions").last().endsWith("Done"), timeout);
        m_ui->selectRow("actions", static_cast<int>(m_ui->rows("actions").size()) - 1);
        m_ui->click("loadTextButton");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("actionCommand").contains("END"), timeout);

        m_ui->trigger("replay");
        m_ui->ready("replayWindow");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->rows("steps").join('\n').contains("touch ~/made"), timeout);
    }

    void theHostsKeptDisksAreListed()
    {
        TestWindow::closeOthers();
        VERIFY_EXITS(m_far.run({"keep", m_farId}), 0);
        VERIFY_EXITS(m_far.run({"rm", m_farId}), 0);
        m_ui->trigger("showKeptDisks");
        m_ui->choose("hostChoice", "far");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->rows("keptDisks").value(0).contains(m_farId + "@far"), timeout);
    }

    void cleanupTestCase() { m_ui.reset(); }

private:
    static void addHost(TestWindow &ui, const QString &host)
    {
        ui.trigger("showHosts");
        ui.type("hostName", host);
        ui.click("addHostButton");
        ui.click("closeHostsButton");
        ui.window().activateWindow();
    }

    static QString typing(const QString &text) { return toJson(QJsonObject{{"action", "type"}, {"text", text}}); }

    QString states() const
    {
        QStringList all;
        for (const QString &row : m_ui->rows("sandboxList"))
            all += row.section('|', -1);
        return all.join(' ');
    }

    TestEngine m_near;
    TestEngine m_far;
    std::unique_ptr<TestSshd> m_sshd;
    std::unique_ptr<TestWindow> m_ui;
    QString m_nearId;
    QString m_farId;
};

QTEST_MAIN(HostsTest)
#include "HostsTest.moc"
