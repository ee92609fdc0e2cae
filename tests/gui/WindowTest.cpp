#include "Settings.h"
#include "StandInEngine.h"
#include "TestWindow.h"
#include "base/Files.h"
#include "base/Json.h"
#include "base/Process.h"
#include "base/Version.h"
#include "network/SecretGuard.h"
#include "screen/ScreenView.h"
#include "support/TestEngine.h"

#include <QAbstractButton>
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
        QCOMPARE(m_ui->ready("connectCommand")->property("text"), "glovebox mcp --print-config");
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
        m_ui->click("createButton");
        QTRY_COMPARE(m_ui->text("problem"), "Not enough memory.");
        QCOMPARE(m_engine->calls("sandbox.create").first().value("labels").toArray(), QJsonArray({"red", "green"}));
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

        m_ui->trigger("connectAgent");
        QVERIFY(!m_ui->visible("sandboxPage"));
        m_engine->publish("events.watch",
                          {{"events", QJsonArray{QJsonObject{{"rule", secretAlarmRule}, {"host", "leak.test"}}}}});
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

    void everyControlHasAName()
    {
        m_engine->publishSandboxes({someSandbox("one")});
        m_engine->publishApprovals({someApproval("a", {{"text", "ls"}})});
        m_ui->ready("approvalCard");
        m_ui->trigger("newSandbox");
        for (const auto *widget : m_ui->window().findChildren<QWidget *>()) {
            if (!widget->isVisible() || !(widget->focusPolicy() & Qt::TabFocus) || widget->focusProxy())
                continue;
            const auto *button = qobject_cast<const QAbstractButton *>(widget);
            QVERIFY2(!widget->accessibleName().isEmpty() || (button && !button->text().isEmpty()) ||
                         !widget->parentWidget()->accessibleName().isEmpty(),
                     widget->metaObject()->className());
        }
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

    void publishEvents(const QByteArray &json)
    {
        m_engine->publish("events.watch", {{"events", parseJson(json).value()}});
    }

    std::unique_ptr<StandInEngine> m_engine;
    std::unique_ptr<TestWindow> m_ui;
};

QTEST_MAIN(WindowTest)
#include "WindowTest.moc"
