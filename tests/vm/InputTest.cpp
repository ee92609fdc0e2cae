// Input and pictures on a real VM, whose screen is larger than the agent's picture.

#include "action/Keys.h"
#include "base/Files.h"
#include "base/Json.h"
#include "base/Units.h"
#include "support/TestEngine.h"

#include <QImage>
#include <QRandomGenerator>

#include <thread>

using namespace glovebox;
using namespace glovebox::test;

class InputTest : public QObject {
    Q_OBJECT

    Ran act(const QString &call) { return m_engine.act(m_id, json(call)); }
    Ran type(const QString &text) { return m_engine.act(m_id, QJsonObject{{"action", "type"}, {"text", text}}); }
    Ran batch(const QJsonArray &actions)
    {
        return m_engine.act(m_id, QJsonObject{{"type", "computer_call"}, {"actions", actions}});
    }

    static QImage pictureIn(const Ran &reply)
    {
        const QString base64 = reply.json().value("content")[0][u"source"][u"data"].toString();
        return QImage::fromData(QByteArray::fromBase64(base64.toLatin1()));
    }

    /// Has the terminal write what is typed next to a file, which finishTyping() reads.
    void startTyping()
    {
        type("clear; cat > typed; touch finished\n");
        m_engine.inGuest(m_id, "for i in $(seq 300); do [ -e typed ] && break; sleep 0.1; done");
    }

    QString finishTyping()
    {
        act("{'action': 'key', 'text': 'ctrl+d'}");
        return m_engine.inGuest(
            m_id, "for i in $(seq 300); do [ -e finished ] && break; sleep 0.1; done; cat typed; rm -f typed finished");
    }

    /// What the recorder in the guest has seen since the last call.
    QStringList recorded()
    {
        act("{'action': 'key', 'text': 'F12'}");
        const QByteArray marker = "key ffc9 down\nkey ffc9 up\n";
        QByteArray lines;
        std::ignore =
            QTest::qWaitFor([&] { return (lines += m_recorder->readAllStandardOutput()).endsWith(marker); }, 30'000);
        return QString(lines.replace(marker, "")).split('\n', Qt::SkipEmptyParts);
    }

private Q_SLOTS:
    void initTestCase()
    {
        const QString policy = m_engine.writeFile(
            "policy.toml", "[[rule]]\nname = 'no-quit'\non = 'key'\nmatch = '^ctrl\\+q$'\nverdict = 'deny'");
        m_id = m_engine.newSandbox({"--template", "minimal", "--screen", "1920x1080", "--policy", policy});
        QVERIFY(!m_id.isEmpty());
    }

    void textArrivesExactly_data()
    {
        QTest::addColumn<QString>("text");
        QString printable;
        for (char c = ' '; c <= '~'; ++c)
            printable += c;
        QTest::newRow("every printable character") << printable + "\n--help $(id) sort < a.txt\n";
        QTest::newRow("other alphabets") << "Grüße\n测试 😀 Üü\te\u0301\n";
        QTest::newRow("Chinese, 50 times") << QString("测试中文").repeated(50) + '\n';
        QTest::newRow("line endings") << "a\nb\r\nc\r";
    }

    void textArrivesExactly()
    {
        QFETCH(QString, text);
        startTyping();
        VERIFY_EXITS(type(text), 0);
        QCOMPARE(finishTyping(), text.replace("\r\n", "\n").replace('\r', '\n'));
    }

    void longTextArrivesOnABusyHost()
    {
        QRandomGenerator random(1);
        QString text;
        while (text.size() < 2000)
            text += text.size() % 100 == 99 ? QChar('\n') : QChar(random.bounded(' ', '~' + 1));
        startTyping();
        {
            std::vector<std::jthread> load(2 * static_cast<size_t>(std::thread::hardware_concurrency()));
            for (std::jthread &thread : load) {
                thread = std::jthread([](const std::stop_token &stop) {
                    while (!stop.stop_requested()) {
                    }
                });
            }
            // A short text goes by the keyboard, a long one through the helper.
            VERIFY_EXITS(type(text.first(120)), 0);
            VERIFY_EXITS(type(text.sliced(120)), 0);
        }
        QCOMPARE(finishTyping(), text);
    }

    void capsLockAndHeldKeysDoNotChangeText()
    {
        startTyping();
        act("{'action': 'key', 'text': 'Caps_Lock'}");
        act("{'name': 'key_down', 'args': {'key': 'shift'}}");
        type("aB1\n");
        type(QString("aB1\n").repeated(50));
        type("aB1\n");
        act("{'name': 'key_up', 'args': {'key': 'shift'}}");
        act("{'action': 'key', 'text': 'Caps_Lock'}");
        QCOMPARE(finishTyping(), QString("aB1\n").repeated(52));
    }

    void heldKeyRepeats()
    {
        startTyping();
        act("{'action': 'hold_key', 'text': 'x', 'duration': 2}");
        type("\n");
        VERIFY_CONTAINS(finishTyping(), "xxx");
    }

    void picturesAreFresh()
    {
        const auto paint = [](const QString &colour) {
            return QString(R"(printf '\033[48;2;%1m\033[2J')").arg(colour);
        };
        const QPoint middle(640, 360);
        for (const int red : {50, 100, 150, 200}) {
            const QImage picture = pictureIn(type(paint(formatted("%1;0;0", red)) + '\n'));
            QCOMPARE(picture.size(), QSize(1280, 720));
            QCOMPARE(picture.pixelColor(middle), QColor(red, 0, 0));
        }
        // By now QEMU looks at the screen only about once a second.
        QTest::qWait(8000);
        m_engine.inGuest(m_id, paint("0;0;200") +
                                   " > /dev/pts/0; sleep 0.5; "
                                   "for i in $(seq 100); do pgrep -r R,D -x 'xterm|Xorg' || break; sleep 0.1; done");
        QCOMPARE(pictureIn(act("{'action': 'screenshot'}")).pixelColor(middle), QColor(0, 0, 200));
        QCOMPARE(QImage::fromData(m_engine.run({"screenshot", m_id, "-"}).out).size(), QSize(1920, 1080));
    }

    void pictureSaysWhetherTheScreenSettled()
    {
        const auto settled = [this] { return m_engine.events(m_id, "result").last().value("settled"); };
        // Files end these loops, because bash ignores a Ctrl+C that arrives just as a child exits.
        const auto stopLoops = qScopeGuard([this] { m_engine.inGuest(m_id, "touch /tmp/blinked /tmp/counted"); });
        type("clear; printf '\\033[0m'; until [ -e /tmp/blinked ]; do printf '\\033[?25l'; read -t 0.06; "
             "printf '\\033[?25h'; read -t 0.06; done; "
             "until [ -e /tmp/counted ]; do printf '\\r%s' $RANDOM$RANDOM$RANDOM$RANDOM; read -t 0.01; done\n");
        // On a starved host, the terminal may still be busy with the line that was typed.
        const auto isSettled = [&] {
            act("{'action': 'screenshot'}");
            return settled().toBool();
        };
        QVERIFY(QTest::qWaitFor(isSettled, 180'000));
        m_engine.inGuest(m_id, "touch /tmp/blinked");
        // On a starved host, even this screen can stand still for a moment. QTRY would look again after a success.
        const auto isChanging = [this] {
            return act("{'action': 'screenshot'}").replyText().contains("still changing");
        };
        QVERIFY(QTest::qWaitFor(isChanging, 60'000));
    }

    void startRecorder()
    {
        const QByteArray program = readFile(GLOVEBOX_RECORDER, 16 * MiB).value();
        VERIFY_EXITS(
            m_engine.run({"exec", m_id, "-i", "--", "sh", "-c", "cat > recorder && chmod +x recorder"}, program), 0);
        m_recorder = m_engine.start({"exec", m_id, "--", "./recorder"});
        QTRY_VERIFY_WITH_TIMEOUT(m_recorder->canReadLine(), 60'000);
        QCOMPARE(m_recorder->readLine(), "ready\n");
    }

    void pointsAreScaledBothWays()
    {
        act("{'action': 'left_click', 'coordinate': [640, 360]}");
        QCOMPARE(recorded(), (QStringList{"button 1 down 960,540", "button 1 up 960,540"}));
        QCOMPARE(m_engine.events(m_id, "action").rbegin()[1].value("points"), json("[[960, 540]]"));
        QCOMPARE(act("{'action': 'cursor_position'}").replyText(), "X=640,Y=360");
        VERIFY_EXITS(act("{'action': 'left_click', 'coordinate': [1280, 720]}"), 2);
        QCOMPARE(recorded(), QStringList());
    }

    void clicksLandOnTheirPixel()
    {
        QRandomGenerator random(1);
        QList<QPoint> points{{0, 0}, {1278, 718}};
        while (points.size() < 20)
            points += QPoint(random.bounded(640), random.bounded(360)) * 2;
        QJsonArray clicks;
        QStringList expected;
        for (const QPoint point : points) {
            clicks += QJsonObject{{"type", "click"}, {"x", point.x()}, {"y", point.y()}};
            expected += formatted("button 1 down %1,%2", point.x() * 3 / 2, point.y() * 3 / 2);
        }
        VERIFY_EXITS(batch(clicks), 0);
        QCOMPARE(recorded().filter("down"), expected);
    }

    void pointerActions_data()
    {
        QTest::addColumn<QString>("call");
        QTest::addColumn<QString>("buttons");
        const auto openAi = [](const QString &action) {
            return "{'type': 'computer_call', 'action': {'x': 2, 'y': 2, " + action + "}}";
        };
        QTest::newRow("triple") << "{'action': 'triple_click'}" << "111";
        QTest::newRow("middle") << "{'action': 'middle_click'}" << "2";
        QTest::newRow("right") << "{'action': 'right_click'}" << "3";
        QTest::newRow("back") << openAi("'type': 'click', 'button': 'back'") << "8";
        QTest::newRow("forward") << openAi("'type': 'click', 'button': 'forward'") << "9";
        QTest::newRow("40 notches") << "{'action': 'scroll', 'scroll_direction': 'down', 'scroll_amount': 40}"
                                    << QString(40, '5');
        QTest::newRow("400 pixels") << openAi("'type': 'scroll', 'scroll_x': 0, 'scroll_y': 400") << "5555";
        QTest::newRow("up and sideways") << openAi("'type': 'scroll', 'scroll_x': 200, 'scroll_y': -1") << "477";
        QTest::newRow("Gemini down") << "{'name': 'scroll', 'args': {'x': 5, 'y': 5, 'direction': 'down'}}" << "555";
        QTest::newRow("Gemini left") << "{'name': 'scroll', 'args': {'x': 5, 'y': 5, 'direction': 'left'}}" << "666";
    }

    void pointerActions()
    {
        QFETCH(const QString, call);
        VERIFY_EXITS(act(call), 0);
        QString buttons;
        for (const QString &line : recorded().filter("down"))
            buttons += line.section(' ', 1, 1);
        QTEST(buttons, "buttons");
    }

    void dragPassesThroughEachPointWithItsKeysHeld()
    {
        batch(json("[{'type': 'drag', 'keys': ['SHIFT'], 'path': [[10, 10], [200, 20], [100, 300]]}]").toArray());
        const QStringList events = recorded();
        QCOMPARE(events.first(2), (QStringList{"key ffe1 down", "button 1 down 15,15"}));
        QVERIFY(events.contains("drag 300,30"));
        QCOMPARE(events.last(3), (QStringList{"drag 150,450", "button 1 up 150,450", "key ffe1 up"}));
    }

    void everyNamedKeyArrives()
    {
        const QStringList names =
            QString(
                "ENTER ESC TAB SPACE BACKSPACE DEL HOME END PAGEUP PAGEDOWN ARROWUP DOWN LEFT RIGHT CTRL "
                "Control_R SHIFT Shift_R ALT Alt_R CMD Super_R INSERT Menu Print Pause F1 F10 F11 F13 KP_Enter KP_0 "
                "add subtract multiply divide decimal separator semicolon equals A 1 é XF86Back")
                .split(' ');
        QJsonArray presses;
        QStringList expected;
        for (const QString &name : names) {
            presses += QJsonObject{{"type", "keypress"}, {"keys", QJsonArray{name}}};
            const QString keysym = QString::number(parseChord({name}, LetterCase::Ignored).value().first(), 16);
            expected << "key " + keysym + " down" << "key " + keysym + " up";
        }
        VERIFY_EXITS(batch(presses), 0);
        QCOMPARE(recorded(), expected);
        VERIFY_EXITS(act("{'action': 'key', 'text': 'Retrun'}"), 2);
        QCOMPARE(recorded(), QStringList());
    }

    void refusalReleasesWhatIsHeld()
    {
        act("{'name': 'key_down', 'args': {'key': 'control'}}");
        act("{'name': 'mouse_down', 'args': {'x': 0, 'y': 0}}");
        VERIFY_EXITS(act("{'action': 'key', 'text': 'q'}"), 3);
        QCOMPARE(recorded(), (QStringList{"key ffe3 down", "button 1 down 0,0", "button 1 up 0,0", "key ffe3 up"}));
    }

    void withdrawnRequestLeavesALaterHoldAlone()
    {
        const auto held =
            m_engine.start({"act", m_id, toJson(json("{'name': 'wait', 'args': {'safety_decision': {}}}"))});
        QVERIFY(!m_engine.waitForApproval().isEmpty());
        held->kill();
        waitForExit(*held);
        act("{'action': 'left_mouse_down'}");
        QVERIFY(m_engine.approvals().isEmpty());
        QCOMPARE(recorded(), QStringList{"button 1 down 0,0"});
        act("{'action': 'left_mouse_up'}");
        QCOMPARE(recorded(), QStringList{"button 1 up 0,0"});
    }

    void leavingAgentReleasesWhatIsHeld()
    {
        const auto agent = m_engine.start({"mcp", "--sandbox", m_id});
        agent->write(toJson(json("{'jsonrpc': '2.0', 'id': 1, 'method': 'tools/call', "
                                 "'params': {'name': 'computer', 'arguments': {'action': 'left_mouse_down'}}}")) +
                     '\n');
        QTRY_VERIFY_WITH_TIMEOUT(agent->canReadLine(), 60'000);
        agent->kill();
        waitForExit(*agent);
        QCOMPARE(recorded(), (QStringList{"button 1 down 0,0", "button 1 up 0,0"}));
    }

    void inputAndPicturesWorkWithoutTheHelper()
    {
        m_recorder->kill();
        waitForExit(*m_recorder);
        m_engine.inGuest(m_id, "while pgrep -x recorder; do sleep 0.1; done");
        // A root program stops the helper's server, and lets it go on once the typed command has run.
        const auto stopper = m_engine.start(
            {"exec", m_id, "-i", "--root", "--", "sh", "-c",
             "echo ready; read line; kill -STOP $PPID; until [ -e /tmp/blind ]; do sleep 0.2; done; kill -CONT $PPID"});
        QTRY_VERIFY_WITH_TIMEOUT(stopper->canReadLine(), 60'000);
        stopper->closeWriteChannel();
        QTRY_VERIFY_WITH_TIMEOUT(act("{'action': 'key', 'text': 'shift'}").replyText().contains("did not confirm"),
                                 60'000);
        QVERIFY(!pictureIn(type("touch /tmp/blind\n")).isNull());
        VERIFY_EXITS(waitForExit(*stopper, 1min), 0);
    }

private:
    TestEngine m_engine;
    QString m_id;
    std::unique_ptr<QProcess> m_recorder;
};

QTEST_GUILESS_MAIN(InputTest)
#include "InputTest.moc"
