// Other tools' trajectories, through the real program where a user would meet them.

#include "action/Gestures.h"
#include "base/Files.h"
#include "base/Units.h"
#include "exchange/SessionTimeline.h"
#include "exchange/ToolCalls.h"
#include "exchange/Trajectory.h"
#include "pyautogui/PyAutoGui.h"
#include "support/FileContent.h"
#include "support/Property.h"
#include "support/TestEngine.h"
#include "support/WrittenSession.h"

#include <QDir>
#include <QStringEncoder>
#include <QtEndian>

#include <sys/stat.h>

using namespace glovebox;
using namespace glovebox::test;

namespace {

QString summaryOfPython(const QString &code)
{
    const auto calls = readPythonCalls(code);
    const auto action = calls ? readPyAutoGui(*calls, {640, 480}, {10, 20}) : Failure(calls.error());
    return action ? describe(*action, {}).summary : action.error().message;
}

std::vector<Action> oneOfEachGesture()
{
    using namespace gesture;
    const Chord save = *parseChord("ctrl+s");
    return {actionOf(Screenshot{}),
            actionOf(Zoom{{10, 20, 100, 50}}),
            actionOf(FindPointer{}),
            actionOf(Wait{1500ms}),
            actionOf(Move{{2, 4}}),
            actionOf(Click{QPoint(6, 8), Button::Left, 2, *parseChord("shift")}),
            actionOf(Click{QPoint(6, 8), Button::Back}),
            actionOf(SetButton{QPoint(2, 2), true}),
            actionOf(Drag{QPoint(2, 2), {{20, 20}}}),
            actionOf(Drag{QPoint(2, 2), {{20, 20}, {40, 10}}}),
            actionOf(Scroll{QPoint(4, 4), {0, -3}}),
            actionOf(Scroll{QPoint(4, 4), {2, 5}}),
            actionOf(Type{UntrustedText("it's \\ 测试 😀\n")}),
            actionOf(Press{save, 2}),
            actionOf(Press{*parseChord("ctrl+plus")}),
            actionOf(Press{*parseChord("Page_Down"), 1, 250ms}),
            actionOf(SetKeys{save, true}),
            actionOf(FocusBrowser{}),
            actionOf(Shell{UntrustedText("ls -l"), 5s}),
            actionOf(RestartShell{}),
            actionOf(Edit{{{"command", "create"}, {"path", "/tmp/a"}, {"file_text", "b"}}}),
            actionOf(RunCode{{{"language", "python"}, {"code", "1"}, {"timeoutMs", 2000}}}),
            actionOf(Carry{.content = "pasted"}),
            actionOf(Carry{UntrustedText("/tmp/a")})};
}

} // namespace

class ImportTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void pythonIsReadAsASubset_data()
    {
        QTest::addColumn<QString>("code");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char *code, const char *expected) { QTest::newRow(code) << code << expected; };
        row("import pyautogui, time; pyautogui.FAILSAFE = False; pyautogui.click(x=5.9, y=6) # go", "Click at (5, 6)");
        row("pyautogui.click((9999, -4), clicks=2, button='RIGHT')", "Double-right-click at (639, 0)");
        row("pyautogui.moveTo(1, 2, 0.5, pyautogui.easeInQuad)\r\npyautogui.drag(10, 0)",
            "then drag from (1, 2) to (11, 2)");
        row("pyautogui.scroll(-3)", "Scroll down 3 at (10, 20)");
        row("pyautogui.hscroll(2, x=1, y=1)", "Scroll right 2 at (1, 1)");
        row("pyautogui.hotkey(*['ctrlleft', 'S'], interval=0.1)", "Press ctrl+s");
        row("pyautogui.press('pgdn', presses=3); time.sleep(.5)", "Press Page_Down 3 times, then wait 500");
        row("pyautogui.typewrite(['num1', 'enter'])", "Press KP_1, then press Return");
        row("'''Types.'''\nword = 'a\\x41\\u00e9' r'\\n'\npyautogui.write(\n  word,\n)", R"(Type "aAé\n")");
        row("pyautogui.write(\"\"\"say \"hi\"; # now\"\"\")", "say \"hi\"; # now");
        row("pyautogui.click(x=0.41, y=0.63)", "Click at (262, 302)");
        row("pyautogui.dragTo(0.5, 1)", "Drag from (10, 20) to (320, 479)");
        row("pyautogui.moveRel(0.1, 0)", "to (74, 20)");
        row("pyautogui.click(0.41, 300)", "mixes pixels with fractions");
        row("pyautogui.hotkey(keys=['ctrl', 'c'])", "Press ctrl+c");
        row("pyautogui.hotkey('tab', 'tab')", "Press Tab, then press Tab");
        row("pyautogui.write(text='a'); computer.triple_click(1, 2)", "Type \"a\", then triple-click at (1, 2)");
        row("pyperclip.copy('git push'); pyautogui.hotkey('ctrl', 'shift', 'v')", "Type \"git push\"");
        row("pyperclip.copy('a'); pyautogui.keyDown('ctrl'); pyautogui.press('v')", "then type \"a\"");
        row("pyperclip.copy('a'); pyautogui.hotkey('ctrl', 'c'); pyautogui.hotkey('ctrl', 'v')", "then press ctrl+v");
        row("pyautogui.press('a', presses=0)", "presses nothing");
        row("pyautogui.click(1 + 2, 3)", "Line 1 is more than a call with plain values, at \"+ 2, 3)\"");
        row("pyautogui.write(open('/etc/passwd').read())", "Line 1 is more than a call");
        row("pyautogui.write(f'{secret}')", "Line 1 is more than a call");
        row("\nif False:\n  pyautogui.click()", "Line 2 is more than a call");
        row("import os as pyautogui", "Line 1 is more than a call");
        row("os.system('id')", "\"os.system\" is not one of PyAutoGUI's");
        row("pyautogui.click(x, y)", "\"x\" must be a number");
        row("pyautogui.click('ok.png')", "\"x\" must be a number");
        row("pyautogui.dragTo(1, 1, mouseDownUp=False)", "\"mouseDownUp\" is not understood");
        row("pyautogui.write('open", "at its end");
        QTest::newRow("doubling") << "a = 'x'\n" + QString("a = [a, a]\n").repeated(60) << "expand to more than";
        QTest::newRow("nesting") << "f(" + QString(100000, '[') << "Line 1 is more than a call";
    }

    void pythonIsReadAsASubset()
    {
        QFETCH(QString, code);
        QFETCH(QString, expected);
        VERIFY_CONTAINS(summaryOfPython(code), expected);
    }

    void anyTextSurvivesAsAPythonLiteral()
    {
        QVERIFY(holds([] {
            const auto pieces = *rc::gen::container<std::vector<std::string>>(
                rc::gen::element<std::string>("'", "\"", "'''", "\\", "\n", "\r", "#", ";", "(", ")", "[", ",", "=",
                                              "*", "r", "u", "x4", "1", "é", "😀", "f("));
            QString text;
            for (const std::string &piece : pieces)
                text += QString::fromStdString(piece);
            std::ignore = summaryOfPython(text);
            const auto calls = readPythonCalls("f(" + pythonString(text) + ')');
            RC_ASSERT(calls && calls->size() == 1U && calls->front().positional == QJsonArray{text});
        }));
    }

    void everyGestureSurvivesTheLogAndAToolCall()
    {
        const Viewport whole{{640, 480}, {640, 480}};
        const Viewport halved{{640, 480}, {320, 240}};
        for (const Action &action : oneOfEachGesture()) {
            const QJsonArray gestures = describe(action, {}).gestures;
            const auto logged = actionFromGestures(gestures, whole);
            VERIFY_OK(logged);
            QCOMPARE(describe(*logged, {}).gestures, gestures);
            const auto called = readToolCall(toolCallFor(gestures[0].toObject(), halved), halved, false);
            VERIFY_OK(called);
            QCOMPARE(describe(called->at(0), {}).gestures, gestures);
        }
        VERIFY_FAILS(
            actionFromGestures(json("[{'type':'screenshot'},{'type':'bash','command':'id'}]").toArray(), whole),
            "cannot be joined");
        VERIFY_FAILS(actionFromGestures(json("[{'type':'click','points':[[640,0]]}]").toArray(), whole),
                     "off the screen");
        VERIFY_FAILS(actionFromGestures(json("[{'type':'wait','ms':1e9}]").toArray(), whole), "from 0 to 300000");
    }

    void osWorldIsImported()
    {
        const QString folder = bundleWith("traj.jsonl", sample("traj.jsonl"));
        VERIFY_OK(writeFile(folder + "/result.txt", "1.0\r\n"));
        VERIFY_OK(writeFile(folder + "/instruction.txt", "Save a note"));
        const Ran ran = m_engine.run({"import", folder, "--label", "batch 7"});
        VERIFY_EXITS(ran, 0);
        VERIFY_CONTAINS(ran.err, "Line 5: \"os.system\" is not one of");
        QVERIFY(!QFile::exists("evaluated"));
        const QString id = ran.out.trimmed();
        QCOMPARE(fieldOfEvents(id, "action", "summary"),
                 (QStringList{"Click at (120, 80)", "Type \"Grüße\", then press Return", "Right-click at (5, 6)",
                              "Wait " + describeDuration(2s), "import os; os.system('touch evaluated')"}));
        QCOMPARE(fieldOfEvents(id, "action", "time").at(1), "2026-03-01T09:00:04.250Z");
        QCOMPARE(fieldOfEvents(id, "claim", "text"), QStringList{"DONE\nThe note is saved."});
        const QJsonObject started = m_engine.events(id).first();
        QCOMPARE(started["task"], "Save a note");
        QCOMPARE(started["labels"], "score=1.0\nbatch 7");
        QCOMPARE(started["screen"], "640x480");
        VERIFY_EXITS(m_engine.run({"verify", id}), 0);
    }

    void atifIsImported()
    {
        const QString id = imported(bundleWith("trajectory.json", sample("trajectory.json")) + "/trajectory.json");
        QCOMPARE(
            fieldOfEvents(id, "action", "summary"),
            (QStringList{"Double-click at (30, 40)", "Press ctrl+s", "Run \"ls\"", R"(web_search {"query":"notes"})"}));
        QCOMPARE(fieldOfEvents(id, "action", "claim"), (QStringList{"The editor is open.", "", "Checking.", ""}));
        QCOMPARE(fieldOfEvents(id, "action", "time").first(), "2026-03-01T09:00:05.123Z");
        QCOMPARE(fieldOfEvents(id, "result", "text"), (QStringList{"", "", "note.txt", "No results."}));
        QCOMPARE(fieldOfEvents(id, "result", "picture").count(QString()), 3);
        QCOMPARE(fieldOfEvents(id, "claim", "text"), (QStringList{"Save a note for Zoë", "It is saved."}));
        QCOMPARE(m_engine.events(id).first()["time"], "2026-03-01T09:00:00.000Z");
    }

    void stepsOfOtherDataSetsAreReadOrWarnedOf()
    {
        QByteArray rows;
        for (const char *code : {"pyautogui.click(x=0.41, y=0.63)", "pyperclip.copy('git push')",
                                 "pyautogui.hotkey('ctrl', 'v')", "computer.terminate(status='success')"})
            rows += toJson(QJsonObject{{"action", code}, {"screenshot_file", "images/start.png"}}) + '\n';
        const QString folder = bundleWith("traj.jsonl", rows);
        const QString id = imported(folder);
        QCOMPARE(fieldOfEvents(id, "action", "summary"), (QStringList{"Click at (262, 302)", "Type \"git push\""}));
        QCOMPARE(fieldOfEvents(id, "claim", "subject").last(), "outcome");
        QCOMPARE(fieldOfEvents(id, "claim", "text").last(), "success");

        const Ran blind = m_engine.run({"import", folder, "--no-pictures"});
        VERIFY_CONTAINS(blind.err, "no picture tells its size");
        QCOMPARE(m_engine.events(blind.out.trimmed(), "action").first()["points"].toArray(), QJsonArray());

        const Viewport small{{640, 480}, {640, 480}};
        const ToolCall click{"computer", json("{'action': 'left_click', 'coordinate': [0.5, 0.25]}").toObject()};
        QCOMPARE(describe(readToolCall(click, small, false).value().front(), {}).summary, "Click at (320, 120)");
        VERIFY_FAILS(readToolCall(click, anyViewport, false), "fractions of the screen");
        VERIFY_FAILS(readToolCall({"double_click", {{"x", 500}, {"y", 500}}}, anyViewport, true), "thousandths");
    }

    void atifVersionsAreReadInAnySpelling()
    {
        static const QRegularExpression version(R"("ATIF-v[0-9.]+")");
        for (const char *spelling : {R"("1.4")", R"("v1.4")", R"("atif-1.4.0")", "1.4"}) {
            const QByteArray file = QString(sample("trajectory.json")).replace(version, spelling).toUtf8();
            QCOMPARE(fieldOfEvents(imported(bundleWith("trajectory.json", file)), "action", "summary").size(), 4);
        }
    }

    void filesAsPeopleSaveThemGiveTheSameSession()
    {
        const QByteArray clean = sample("traj.jsonl");
        const QString text = QString::fromUtf8(clean);
        const QStringList expected = fieldOfEvents(imported(bundleWith("traj.jsonl", clean)), "action", "summary");
        for (const QByteArray &variant :
             QByteArrayList{"\xef\xbb\xbf" + QByteArray(clean).replace("}\n", "}\r\n\r\n"),
                            QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom).encode(text),
                            clean + "{\"step_num\": 6, \"act"})
            QCOMPARE(fieldOfEvents(imported(bundleWith("traj.jsonl", variant)), "action", "summary"), expected);
    }

    void hostileFilesAreRefused_data()
    {
        QTest::addColumn<QByteArray>("content");
        QTest::addColumn<QString>("cause");
        const auto naming = [](const QString &picture) {
            return toJson(QJsonObject{{"action", "WAIT"}, {"screenshot_file", picture}}) + '\n';
        };
        const QString outside = m_engine.writeFile("outside.png", pngOf(filledScreen(Qt::red)));
        QTest::newRow("parent") << naming("images/../../outside.png") << "lies outside the trajectory's folder";
        QTest::newRow("backslashes") << naming("..\\outside.png") << "lies outside";
        QTest::newRow("absolute") << naming(outside) << "lies outside";
        QTest::newRow("linked file") << naming("link.png") << "is a link that leads outside";
        QTest::newRow("linked folder") << naming("up/outside.png") << "is a link that leads outside";
        QTest::newRow("pipe") << naming("pipe.png") << "is not a plain file";
        QTest::newRow("huge") << naming("huge.png") << "claims 60000x60000 pixels";
        QTest::newRow("repeated") << naming("large.png").repeated(600) << "The pictures come to more than";
        QTest::newRow("drawing") << naming("drawing.png") << "is not a PNG, JPEG";
        QTest::newRow("cut picture") << naming("cut.png") << "damaged";
        QTest::newRow("steps") << naming("").repeated(maxTrajectorySteps + 1) << "at most 50000 steps";
        QTest::newRow("keys")
            << QByteArray("{\"step_num\": 1, \"action\": \"pyautogui.press(['a', 'b'], 500)\"}\n").repeated(201)
            << "at most 200000 clicks, keys";
        QTest::newRow("nesting") << R"({"step_num": )" + QByteArray(100000, '[') + '\n' << "nested more than 64";
        QTest::newRow("broken line") << naming("") + "{oops}\n" + naming("") << "Line 2 is not valid JSON";
        QTest::newRow("compressed") << QByteArray("\x1f\x8b\x08") << "Unpack it first";
        QTest::newRow("foreign") << QByteArray(R"({"log": {}})") << "It is not a session file, an ATIF";
        QTest::newRow("no version") << QByteArray(R"({"steps": []})") << "\"schema_version\" is missing";
        QTest::newRow("tiny steps") << R"({"schema_version": "ATIF-v1.4", "steps": [)" +
                                           QByteArray(R"({"a":1},)").repeated(7'500'000) + "{}]}"
                                    << "1000000 JSON objects";
        QTest::newRow("newer") << QByteArray(R"({"schema_version": "ATIF-v2.0"})") << "reads ATIF-v1.0 to";
        QTest::newRow("atif path") << sample("trajectory.json").replace("images/saved", "../outside")
                                   << "Step 2: \"../outside.png\" lies outside";
        QTest::newRow("escapes") << naming("../\x1b]0;title\a") << "\\u{1b}]0;title";
    }

    void hostileFilesAreRefused()
    {
        QFETCH(QByteArray, content);
        QFETCH(QString, cause);
        const QDir folder(bundleWith("traj.jsonl", content));
        const auto claiming = [](quint32 side) {
            QByteArray png = pngOf(filledScreen(Qt::red, {8, 8}));
            qToBigEndian(side, png.data() + 16);
            qToBigEndian(side, png.data() + 20);
            return png;
        };
        VERIFY_OK(writeFile(folder.filePath("huge.png"), claiming(60000)));
        VERIFY_OK(writeFile(folder.filePath("large.png"), claiming(4096)));
        VERIFY_OK(writeFile(folder.filePath("cut.png"), pngOf(filledScreen(Qt::red)).left(100)));
        VERIFY_OK(writeFile(folder.filePath("drawing.png"), "<svg xmlns='http://www.w3.org/2000/svg'/>"));
        QVERIFY(QFile::link("../outside.png", folder.filePath("link.png")) && QFile::link("..", folder.filePath("up")));
        QCOMPARE(mkfifo(qPrintable(folder.filePath("pipe.png")), 0600), 0);

        const QStringList before = QDir(m_engine.home().sessions()).entryList(QDir::Files | QDir::Hidden);
        const Ran ran = m_engine.run({"import", folder.path()});
        VERIFY_EXITS(ran, 2);
        VERIFY_CONTAINS(ran.err, cause);
        QCOMPARE(QDir(m_engine.home().sessions()).entryList(QDir::Files | QDir::Hidden), before);
    }

    void picturesCanBeLeftOutButNoLinkIsFollowed()
    {
        const QString folder = bundleWith("traj.jsonl", R"({"action": "WAIT", "screenshot_file": "../outside.png"})");
        VERIFY_EXITS(m_engine.run({"import", folder, "--no-pictures"}), 0);
        QVERIFY(QFile::link(m_engine.writeFile("private.txt", "secret"), folder + "/instruction.txt"));
        VERIFY_CONTAINS(m_engine.run({"import", folder, "--no-pictures"}).err, "is a link that leads outside");
    }

private:
    static QByteArray sample(const QString &name) { return contentOf(QFINDTESTDATA("trajectories/" + name)); }

    QString scratchPath(const QString &name)
    {
        return QFileInfo(m_engine.writeFile("scratch", {})).dir().filePath(name);
    }

    /// A new folder with this file, and with the pictures that the samples name.
    QString bundleWith(const QString &name, const QByteArray &content)
    {
        const QDir folder(scratchPath(formatted("bundle-%1", ++m_bundles)));
        folder.mkpath("images");
        m_engine.writeFile(folder.dirName() + '/' + name, content);
        for (const char *picture : {"step_1_20260301@090000", "step_2_20260301@090004", "images/start", "images/saved"})
            m_engine.writeFile(folder.dirName() + '/' + picture + ".png", pngOf(filledScreen(Qt::gray)));
        return folder.path();
    }

    QString imported(const QString &path)
    {
        const Ran ran = m_engine.run({"import", path});
        if (ran.status != 0)
            qWarning() << ran.all();
        return ran.out.trimmed();
    }

    QStringList fieldOfEvents(const QString &session, const QString &kind, const QString &field)
    {
        QStringList values;
        for (const QJsonObject &event : m_engine.events(session, kind))
            values += event[field].toString();
        return values;
    }

    TestEngine m_engine;
    int m_bundles = 0;
};

QTEST_GUILESS_MAIN(ImportTest)
#include "ImportTest.moc"
