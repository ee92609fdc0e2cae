#include "Settings.h"
#include "StandInEngine.h"
#include "TestWindow.h"
#include "base/Files.h"
#include "base/Json.h"
#include "base/Process.h"
#include "base/Version.h"
#include "gateway/pipeline/SecretGuard.h"
#include "screen/ScreenView.h"
#include "support/TestEngine.h"

#include <QAbstractButton>
#include <QCheckBox>
#include <QClipboard>
#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusVariant>
#include <QProgressBar>

using namespace glovebox;
using namespace glovebox::test;

class WindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        m_engine = std::make_unique<StandInEngine>();
        m_engine->answer("engine.status", Message{{{"acceleration", "emulation"}, {"acceleration_reason", "No vmx."}}});
        m_engine->answer("template.list", Message{{{"templates", QJsonArray{QJsonObject{{"name", "minimal"}}}}}});
        open();
    }

    void cleanup() { m_ui.reset(); }

    void emptyWindowSaysWhatToDo()
    {
        QVERIFY(m_ui->visible("connectAgentButton"));
        QTRY_VERIFY(m_ui->text("acceleration").contains("emulated"));
        VERIFY_CONTAINS(m_ui->text("acceleration"), "No vmx.");

        VERIFY_OK(writeFile(inHome("glovebox"), "#!/bin/sh\necho \"glovebox: Cannot run $*.\" >&2\nexit 1\n"));
        QVERIFY(QFile::setPermissions(inHome("glovebox"), QFile::ReadOwner | QFile::ExeOwner));
        m_ui->click("runDemoButton");
        QTRY_COMPARE(m_ui->text("notice"), "The demo stopped. Cannot run demo --no-window.");
    }

    void startUpShowsProgressAndFailureSaysWhy()
    {
        m_engine->publishSandboxes(
            {someSandbox("one", {{"state", "starting"}, {"step", "Booting"}, {"fraction", 0.5}})});
        QTRY_COMPARE(m_ui->text("step"), "Booting");
        QCOMPARE(m_ui->visible<QProgressBar>("progress")->text(), "50%");
        m_engine->publishSandboxes({},
                                   {QJsonObject{{"id", "one"}, {"reason", "start_failed"}, {"message", "Disk full."}}});
        QTRY_COMPARE(m_ui->text("ending"), "This sandbox could not start. Disk full.");
        QCOMPARE(m_ui->rows("sandboxList"), QStringList{"Sandbox one|Failed"});
        m_ui->click("dismissButton");
        QVERIFY(m_ui->visible("welcomePage"));
        QCOMPARE(m_ui->rows("sandboxList"), QStringList());
    }

    void findsTheEngineAgainButDoesNotStartIt()
    {
        m_engine->publishSandboxes({someSandbox("one")});
        m_engine->publishApprovals({someApproval("a")});
        m_ui->ready("approvalCard");
        QTRY_COMPARE(m_engine->calls("screen.watch").size(), 1);
        m_engine->stop();
        QTRY_VERIFY(m_ui->text("engineBanner").contains("stopped"));
        QVERIFY(!m_ui->visible("approvalCard"));
        QCOMPARE(m_ui->rows("sandboxList"), QStringList{"Sandbox one|Ended"});

        m_engine->start();
        m_ui->ready("approvalCard");
        QVERIFY(!m_ui->visible("engineBanner"));
        QCOMPARE(m_ui->rows("sandboxList"), QStringList{"Sandbox one|Running"});
        QTRY_COMPARE(m_engine->calls("screen.watch").size(), 2);
        QCOMPARE(m_ui->startRequests(), 1);

        m_engine->stop();
        m_ui->click("startEngineButton");
        QCOMPARE(m_ui->startRequests(), 2);
    }

    void newDialogKeepsItsErrorsInPlace()
    {
        VERIFY_OK(writeFile(inHome("mine.toml"), "[network]\nalow = []\n"));
        m_ui->click("newSandboxButton");
        m_ui->choose("policy", "From a file");
        m_ui->type("policyFile", inHome("mine.toml"));
        m_ui->click("createButton");
        QTRY_VERIFY(m_ui->text("problem").contains("alow"));
        QCOMPARE(m_engine->calls("sandbox.create").size(), 0);

        m_engine->answer("sandbox.create", badInput("Not enough memory."));
        m_ui->choose("policy", "locked");
        m_ui->type("labels", "red, , green");
        m_ui->ready<QCheckBox>("unattended")->click();
        m_ui->click("createButton");
        QTRY_COMPARE(m_ui->text("problem"), "Not enough memory.");
        QCOMPARE(m_engine->calls("sandbox.create").first().value("labels").toArray(), QJsonArray({"red", "green"}));
        QVERIFY(m_engine->calls("sandbox.create").first().value("unattended").toBool());
    }

    void onlyAConfirmedDestroyEndsASandbox()
    {
        m_engine->publishSandboxes({someSandbox("one")});
        m_ui->click("destroyButton");
        QTest::keyClick(m_ui->ready("question"), Qt::Key_Return);
        QVERIFY(!m_ui->visible("question"));
        m_ui->window().close();
        open();
        QCOMPARE(m_engine->calls("sandbox.remove").size() + m_engine->calls("engine.stop").size(), 0);
        m_ui->click("destroyButton");
        m_ui->click("confirmButton");
        QTRY_COMPARE(m_engine->calls("sandbox.remove").value(0), QJsonObject({{"id", "one"}}));
    }

    void actionsShowVerdictOutcomeAndPlace()
    {
        m_engine->publishSandboxes({someSandbox("one")});
        publishFrame({0, 0, 400, 300}, QByteArray(400 * 300 * 4, '\xff'));
        publishEvents(R"([{"seq":1, "kind":"action", "type":"click", "summary":"Old", "points":[[50,50]]},
                          {"seq":2, "kind":"verdict", "action":1, "verdict":"allow"},
                          {"seq":3, "kind":"result", "action":1, "status":"done"},
                          {"seq":4, "kind":"claim", "text":"All done"}])");
        QTRY_COMPARE(m_ui->rows("actions").size(), 2);
        publishEvents(R"([{"seq":5, "kind":"action", "type":"click", "summary":"Pay", "points":[[150,50]]},
                          {"seq":6, "kind":"verdict", "action":5, "verdict":"deny", "rule":"no-paying"},
                          {"seq":7, "kind":"result", "action":5, "status":"refused"},
                          {"seq":8, "kind":"action", "type":"drag", "summary":"Drag", "points":[[50,200],[350,200]]},
                          {"seq":9, "kind":"verdict", "action":8, "verdict":"allow"}])");
        QTRY_COMPARE(m_ui->rows("actions"),
                     QStringList({"Old|Allowed|Done", "The agent says: All done|Claim|Unverified",
                                  "Pay|Blocked|Not done", "Drag|Allowed|No result yet"}));
        QVERIFY(m_ui->showsMarkAt({200, 200}));
        QVERIFY(!m_ui->showsMarkAt({50, 50}));
        QVERIFY(!m_ui->showsMarkAt({150, 50}));
        m_ui->selectRow("actions", 2);
        QTRY_VERIFY(m_ui->text("actionDetails").contains("no-paying"));
        QVERIFY(m_ui->showsMarkAt({150, 50}));
    }

    void actionsShowLabelsWarningsAndControl()
    {
        m_engine->publishSandboxes({someSandbox("one")});
        publishEvents(R"([{"seq":1, "kind":"action", "type":"click", "summary":"Click", "label":"Pay now"},
                          {"seq":2, "kind":"warning", "message":"It repeats itself."},
                          {"seq":3, "kind":"control", "state":"agent", "note":"Logged in"}])");
        QTRY_COMPARE(m_ui->rows("actions"),
                     QStringList({"Click on \"Pay now\"|No result yet", "Warning: It repeats itself.",
                                  "The agent has the controls again: Logged in"}));
    }

    void inputReachesTheGuestOnlyWhileTakenOver()
    {
        m_engine->publishSandboxes({someSandbox("one")});
        publishFrame({0, 0, 1, 1}, QByteArray(4, '\xff'));
        auto *screen = m_ui->ready<ScreenView>("screen");
        QTest::mouseClick(screen, Qt::LeftButton);
        QApplication::clipboard()->setText("The host's secret");
        m_ui->click("takeOverButton");
        QTRY_COMPARE(m_engine->calls("control.take").size(), 1);
        m_engine->publishSandboxes({someSandbox("one", {{"control", "person"}})});
        QTRY_VERIFY(screen->hasFocus());

        QWindow *window = m_ui->window().windowHandle();
        QTest::mouseClick(screen, Qt::LeftButton, {}, {1, 1});
        QTest::mouseClick(screen, Qt::RightButton, {}, screen->toView().map(QPoint(399, 20)));
        QTest::keyClick(screen, 'A', Qt::ShiftModifier);
        QTest::keyClick(window, Qt::Key_Tab);
        QTest::keyClick(window, Qt::Key_V, Qt::ControlModifier | Qt::ShiftModifier);
        QTest::mousePress(screen, Qt::LeftButton, {}, screen->toView().map(QPoint(399, 20)));
        QTest::keyClick(window, Qt::Key_F7);
        QTRY_COMPARE(inputSent(), "399,20 +right -right A +Tab -Tab +Control_L +Shift_L +v -v -Control_L -Shift_L "
                                  "+left -left");
        QCOMPARE(m_engine->calls("clipboard.write").size(), 0);

        QTest::keyClicks(QApplication::focusWidget(), "Logged in");
        QTest::keyClick(window, Qt::Key_Return);
        QTRY_COMPARE(m_engine->calls("control.resume").value(0), QJsonObject({{"id", "one"}, {"note", "Logged in"}}));
        m_engine->publishSandboxes({someSandbox("one")});
        QTRY_VERIFY(!m_ui->visible("controlBar"));
        QTest::keyClick(screen, 'z');
        m_ui->click("pauseButton");
        QTRY_COMPARE(m_engine->calls("control.pause").size(), 1);
        QVERIFY(!inputSent().contains('z'));
        m_engine->publishSandboxes({someSandbox("one", {{"control", "paused"}, {"control_reason", "Disk full."}})});
        QTRY_COMPARE(m_ui->text("controlBar"), "The agent is paused. Disk full.");
    }

    void oneKeyStopsEverythingEvenInADialog()
    {
        QTest::keyClick(m_ui->window().windowHandle(), Qt::Key_F9);
        m_ui->click("haltButton");
        m_ui->trigger("newSandbox");
        QTest::keyClick(m_ui->ready("task"), Qt::Key_F9);
        QTRY_COMPARE(m_engine->calls("control.halt").size(), 3);
        m_ui->click("cancelButton");
        m_engine->publish("sandbox.watch", {{"sandboxes", QJsonArray{someSandbox("one")}}, {"halted", true}});
        QTRY_COMPARE(m_ui->rows("sandboxList"), QStringList{"Sandbox one|Stopped by you"});
        m_ui->click("releaseButton");
        QTRY_COMPARE(m_engine->calls("control.release").size(), 1);
        m_engine->publishSandboxes({someSandbox("one")});
        QTRY_VERIFY(!m_ui->visible("haltBanner"));
    }

    void resourcesAreShownAndSoIsAWaitForMemory()
    {
        m_engine->publishSandboxes(
            {someSandbox("one", {{"state", "starting"}, {"step", "Waiting for memory: 3 ahead"}})});
        QTRY_COMPARE(m_ui->rows("sandboxList"), QStringList{"Sandbox one|Waiting for memory"});
        QCOMPARE(m_ui->text("step"), "Waiting for memory: 3 ahead");
        const QJsonValue usage = json("{'cpu': 1.9, 'memory': 1048576, 'disk': 2048, 'bytes_sent': 1024,"
                                      "'bytes_received': 2048, 'unusual': ['cpu']}");
        m_engine->publishSandboxes({someSandbox("one", {{"usage", usage}, {"disk_limit", 4096}})});
        QTRY_COMPARE(m_ui->text("usage"), "CPU 190%, unusual\nMemory 1 MiB\nDisk 2 KiB of 4 KiB\nTraffic 3 KiB");
        QCOMPARE(m_ui->rows("sandboxList"), QStringList{"Sandbox one|Running, unusual load"});
    }

    void onlyAConfirmedRewindLosesAnything()
    {
        const QJsonValue checkpoints = json("[{'name': 'early', 'actions': 2}, {'name': 'late', 'actions': 38}]");
        m_engine->publishSandboxes({someSandbox("one", {{"checkpoints", checkpoints}})});
        m_ui->openTab("Checkpoints");
        m_ui->selectRow("checkpoints", 0);
        m_ui->click("rewindButton");
        QTest::keyClick(m_ui->ready("question"), Qt::Key_Return);
        m_engine->answer("sandbox.rewind", failure("The disk is full."));
        m_ui->click("rewindButton");
        m_ui->click("confirmButton");
        QTRY_COMPARE(m_ui->text("notice"), "The disk is full.");
        QCOMPARE(m_engine->calls("sandbox.rewind"), QList{QJsonObject({{"id", "one"}, {"name", "early"}})});

        m_engine->answer("sandbox.fork", Message{someSandbox("two", {{"state", "starting"}})});
        m_ui->click("forkCheckpointButton");
        QTRY_COMPARE(m_ui->text("sandboxTitle"), "Sandbox two");
        QCOMPARE(m_engine->calls("sandbox.fork").first().value("name"), "early");
    }

    void downloadIsListedByWhatWouldBeSaved()
    {
        QJsonArray downloads;
        for (const char *path :
             {"/home/user/Downloads/new/run.sh", "/home/user/Downloads/../.profile", "/etc/motd", ""})
            downloads += QJsonObject{{"name", "report.pdf"}, {"path", path}, {"size", 7}};
        m_engine->answer("downloads.list", Message{{{"downloads", downloads}}});
        m_engine->publishSandboxes({someSandbox("one")});
        m_ui->ready("activityTabs");
        m_ui->openTab("Downloads");
        QTRY_COMPARE(m_ui->rows("downloads").size(), 1);
        QCOMPARE(m_ui->rows("downloads").first().section('|', 0, 0), "new/run.sh");
    }

    void oldTemplateOffersARebuild()
    {
        const QJsonValue old = json("[{'name': 'minimal', 'built': true, 'stale': true, 'age_ms': 3456000000}]");
        m_engine->answer("template.list", Message{{{"templates", old}}});
        m_ui->click("newSandboxButton");
        QTRY_VERIFY(m_ui->text("templateNote").contains("40 days old"));
        m_ui->click("rebuildButton");
        m_engine->answer("template.list", Message{{{"templates", json("[{'name': 'minimal', 'built': true}]")}}});
        QTRY_COMPARE(m_ui->text("templateNote"), "Its packages are new.");
        QCOMPARE(m_engine->calls("template.build").first(), QJsonObject({{"name", "minimal"}, {"force", true}}));
    }

    void aHostThatDefeatsInspectionOffersATunnelWithItsCost()
    {
        const QJsonValue shop = json("{'host': 'shop.test', 'port': 443, 'verdict': 'allow', 'can_tunnel': true}");
        m_engine->publishSandboxes({someSandbox("one")});
        m_engine->publish("network.watch", {{"hosts", QJsonArray{shop}}});
        m_ui->openTab("Network");
        QTRY_COMPARE(m_ui->rows("hosts").size(), 1);
        m_ui->selectRow("hosts", 0);
        QTRY_VERIFY(m_ui->text("tunnelCost").contains("neither held nor logged"));
        m_ui->click("tunnelButton");
        QTRY_COMPARE(m_engine->calls("network.tunnel").value(0),
                     QJsonObject({{"id", "one"}, {"host", "shop.test"}, {"port", 443}}));
    }

    void hostsKeepTheirRowsAndAnAlarmIsShown()
    {
        const QJsonValue ads = json("{'host': 'ads.test', 'port': 443, 'verdict': 'deny', 'reason': 'It is listed.'}");
        const QJsonValue leak = json("{'host': 'leak.test', 'port': 80, 'verdict': 'deny', 'alarm': true}");
        m_engine->publishSandboxes({someSandbox("one")});
        m_engine->publish("network.watch", {{"hosts", QJsonArray{ads}}});
        m_ui->openTab("Network");
        QTRY_COMPARE(m_ui->rows("hosts"), QStringList{"ads.test|Blocked|It is listed."});
        m_ui->selectRow("hosts", 0);
        QTRY_COMPARE(m_ui->text("hostReason"), "It is listed.");
        QVERIFY(!m_ui->visible("allowHostButton"));

        m_engine->publish("network.watch", {{"hosts", QJsonArray{leak, ads}}});
        QTRY_VERIFY(m_ui->rows("hosts").value(1).startsWith("leak.test:80|Alarm"));

        m_ui->trigger("showWelcome");
        QVERIFY(!m_ui->visible("sandboxPage"));
        m_engine->publish("events.watch",
                          {{"events", QJsonArray{QJsonObject{{"alarm", true}, {"host", "leak.test"}}}}});
        QTRY_VERIFY(m_ui->text("alarm").contains("leak.test"));
        m_ui->click("showAlarmButton");
        QTRY_VERIFY(m_ui->text("hostDetails").contains("secret"));
    }

    void screenIgnoresRectanglesThatDoNotFit()
    {
        m_engine->publishSandboxes({someSandbox("one")});
        publishFrame({0, 0, 1, 1}, "\x03\x02\x01\xff");
        const auto *screen = m_ui->ready<ScreenView>("screen");
        QImage expected = screen->frame().copy();
        QCOMPARE(expected.pixel(0, 0), qRgb(1, 2, 3));
        for (const QJsonArray &rect : QList<QJsonArray>{
                 {399, 0, 2, 1}, {0, 299, 1, 2}, {-1, 0, 1, 1}, {0, 0, 400, 300}, {0, INT_MAX, 1, INT_MAX}})
            publishFrame(rect, QByteArray(64, '\xff'));
        publishFrame({399, 299, 1, 1}, QByteArray(4, '\xff'));
        expected.setPixel(399, 299, qRgb(255, 255, 255));
        QTRY_COMPARE(screen->frame(), expected);
    }

    void themeAndSizeAreRemembered()
    {
        m_ui->trigger("darkTheme");
        m_ui->window().resize(1000, 700);
        QTest::qWait(50);
        m_ui->window().close();
        m_ui->trigger("lightTheme");
        open();
        QCOMPARE(m_ui->window().size(), QSize(1000, 700));
        QVERIFY(m_ui->window().grab().toImage().pixelColor(100, 400).lightness() > 200);
        m_ui->trigger("darkTheme");
        QVERIFY(m_ui->window().grab().toImage().pixelColor(100, 400).lightness() < 50);
        QCOMPARE(QSettings(inHome("window.ini"), QSettings::IniFormat).value("theme"), "dark");
    }

    void themeFollowsTheDesktop()
    {
        const auto desktop = QDBusConnection::connectToBus(QDBusConnection::SessionBus, "desktop");
        const auto becomesDark = [&](uint scheme) {
            auto change = QDBusMessage::createSignal("/org/freedesktop/portal/desktop",
                                                     "org.freedesktop.portal.Settings", "SettingChanged");
            change << QString("org.freedesktop.appearance") << QString("color-scheme")
                   << QVariant::fromValue(QDBusVariant(scheme));
            desktop.send(change);
            return &colors() == &darkColors();
        };
        QTRY_VERIFY(!becomesDark(2));
        QTRY_VERIFY(becomesDark(1));
        QTRY_VERIFY(!becomesDark(0));
    }

    void rootKeepsOutOfTheEnginesFolder()
    {
        const Home home = Home::under(serviceAccountFolder);
        QVERIFY(settingsFile(home, 1000).startsWith(home.config));
        QVERIFY(!settingsFile(home, 0).startsWith(home.config));
    }

    void programAnswersWithoutADisplay()
    {
        const auto run = [](const QStringList &arguments) {
            const QString program = GLOVEBOX_BIN_DIR "/glovebox-gui";
            const QStringList command{"-u", "DISPLAY", "-u", "QT_QPA_PLATFORM", program};
            return finish(runProgram("env", command + arguments, 30s));
        };
        VERIFY_CONTAINS(run({"--version"}).value(), productVersion());
        VERIFY_CONTAINS(run({"--help"}).value(), "--select");
        VERIFY_FAILS(run({"--selcet"}), "selcet");
        VERIFY_FAILS(run({"--approvals", "file.sqlite"}), "no single sandbox or session");
        VERIFY_FAILS(run({}), "no display");
    }

private:
    QString inHome(const QString &name) const { return m_engine->home().config + '/' + name; }

    void open()
    {
        m_ui.reset();
        m_ui = std::make_unique<TestWindow>(m_engine->home(), inHome("glovebox"), inHome("window.ini"));
    }

    void publishFrame(const QJsonArray &rect, const QByteArray &pixels)
    {
        QJsonArray rects;
        rects.append(rect);
        m_engine->publish("screen.watch", {{"width", 400}, {"height", 300}, {"rects", rects}}, pixels);
    }

    /// Each event of `control.input` so far, in a word.
    QString inputSent() const
    {
        QStringList words;
        for (const QJsonObject &call : m_engine->calls("control.input")) {
            for (const auto &event : call["events"].toArray()) {
                const QString held = event[u"key"].toString() + event[u"button"].toString();
                const QString move = toJson(event[u"move"].toArray()).mid(1).chopped(1);
                words +=
                    held.isEmpty() ? event[u"text"].toString() + move : (event[u"down"].toBool() ? '+' : '-') + held;
            }
        }
        return words.join(' ');
    }

    void publishEvents(const QByteArray &json)
    {
        m_engine->publish("events.watch", {{"events", parseJson(json).value()}});
    }

    std::unique_ptr<StandInEngine> m_engine;
    std::unique_ptr<TestWindow> m_ui;
};

QTEST_MAIN(WindowTest)
#include "WindowTest.moc"
