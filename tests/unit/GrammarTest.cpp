#include "runner/grammars/Grammar.h"
#include "base/Json.h"
#include "support/Check.h"

#include <QRandomGenerator>

using namespace glovebox;

namespace {

Reply readAs(const QString &grammar, const QString &text)
{
    return Grammar::named(grammar, {1280, 800}).value().read(text);
}

/// Each call's values in the order of their names, and then how the reply ends.
QString gist(const Reply &reply)
{
    QStringList parts;
    for (const auto &call : reply.calls) {
        QStringList values;
        for (const auto &value : call.toObject())
            values += value.isArray() ? QString(toJson(value)) : value.toVariant().toString();
        parts += values.join(' ');
    }
    if (reply.kind == Reply::Kind::Unreadable)
        parts += "unreadable: " + reply.problem;
    else if (reply.kind != Reply::Kind::Acts)
        parts += QStringList{"", "answers: ", "asks: ", "gives up: "}[static_cast<int>(reply.kind)] + reply.words;
    return parts.join("; ");
}

QString qwen(const QString &arguments)
{
    return "Action: Do it.\n<tool_call>\n{\"name\": \"computer_use\", \"arguments\": {" + arguments +
           "}}\n</tool_call>";
}

QString tars(const QString &calls)
{
    return "Thought: Do it.\nAction: " + calls;
}

QString python(const QString &code)
{
    return "## Thought:\nDo it.\n## Code:\n```python\n" + code + "\n```";
}

QList<std::array<QString, 3>> samples()
{
    return {
        {"qwen", qwen(R"("action": "left_click", "coordinate": [500, 500])"), "left_click [640,400]"},
        {"qwen", qwen(R"("action": "left_click", "coordinate": [1000, 1000])"), "left_click [1279,799]"},
        {"qwen", qwen(R"("action": "left_click", "coordinate": [1200, 5])"), "unreadable: The point (1200, 5) is off"},
        {"qwen", qwen(R"("action": "left_click", "x": 5, "y": 5)"), "unreadable: "},
        {"qwen2.5", qwen(R"("action": "double_click", "coordinate": [630, 392])"), "double_click [640,400]"},
        {"qwen", qwen(R"("action": "key", "keys": ["['ctrl'", "'S']"])"), "key ctrl+s"},
        {"qwen", qwen(R"("action": "key", "keys": ["ctrl", "["])"), "key ctrl+["},
        {"qwen", qwen(R"("action": "scroll", "pixels": -3)"), "scroll 3 down"},
        {"qwen", qwen(R"("action": "scroll", "pixels": 500)"), "scroll 5 up"},
        {"qwen", qwen(R"("action": "type", "text": "}</tool_call><tool_call>{")"), "type }</tool_call><tool_call>{"},
        {"qwen", qwen(R"("action": "terminate", "status": "failure")"), "gives up: Do it."},
        {"qwen", qwen(R"("action": "answer", "text": "42")"), "answers: 42"},
        {"qwen", qwen(R"("action": "format_disk")"), "unreadable: "},
        {"qwen", R"({"name": "computer", "arguments": "{\"action\": \"wait\", \"time\": 2}"})", "wait 2"},
        {"qwen",
         "<tool_call>\n<function=computer_use>\n<parameter=type>\nleft_click\n</parameter>\n<parameter=coordinate>\n"
         "[250, 250]\n</parameter>\n<parameter=text>\nctrl\n</parameter>\n</function>",
         "left_click [320,200] ctrl"},
        {"qwen", "<function=computer_use><parameter=action>type</parameter><parameter=text>007</parameter>",
         "type 007"},
        {"qwen", qwen(R"("action": "left_click", "point_2d": [5, 5])"), "unreadable: "},
        {"qwen", qwen(R"("action": "left_click", "coordinate": [5, 5], "keys": ["ctrl"])"), "unreadable: "},
        {"qwen", "<function=computer><parameter=action>left_click</parameter><parameter=coordinate>[5,5]</function>",
         "unreadable: Each value"},
        {"qwen", "It is in the drawer.", "answers: It is in the drawer."},
        {"qwen", "Action: Click it.", "unreadable: There is no <tool_call>"},

        {"ui-tars", tars("click(start_box='<|box_start|>(644,406)<|box_end|>')"), "left_click [640,400]"},
        {"ui-tars-1.0", tars("right_single(point='<point>500 500</point>'"), "right_click [640,400]"},
        {"ui-tars-1.0", tars("drag(start_box='[0, 0, 500, 500]', end_point='(1000,0)')"),
         "left_click_drag [1279,0] [320,200]"},
        {"ui-tars", tars(R"(type(content='it's C:\temp\\new \'a\'\n')[EOS])"), "type it's C:\\temp\\new 'a'\n"},
        {"ui-tars", tars("type(content='a\nAction: click(start_box=(1,1)) b')"),
         "type a\nAction: click(start_box=(1,1)) b"},
        {"ui-tars", tars("hotkey(key='ctrl page down')\n\nwait()"), "key ctrl+pagedown; wait 5"},
        {"ui-tars", tars("press(key='shift')\n\npress(key='enter')\n\nrelease(key='shift')"),
         "key_down shift; key enter; key_up shift"},
        {"ui-tars", tars("type(content='a')\nhotkey(key='enter')"), "unreadable: type takes only"},
        {"ui-tars", tars("type(content='a', start_box='(1,2)')"), "unreadable: type takes only"},
        {"ui-tars", tars("scroll(direction='up')"), "scroll 5 up"},
        {"ui-tars", tars("finished(content='Filed.')"), "answers: Filed."},
        {"ui-tars", tars("call_user()"), "asks: Do it."},
        {"ui-tars", tars("wait()\n\nclick(start_box='(9000,1)')"), "unreadable: The point"},
        {"ui-tars", tars("exec(code='rm')"), "unreadable: There is no \"Action:\""},

        {"pyautogui", python("import pyautogui\npyautogui.click(10, 20, clicks=2)  # open"), "double_click [10,20]"},
        {"opencua", python("pyautogui.rightClick(x=644, y=406)"), "right_click [640,400]"},
        {"pyautogui", python("pyautogui.moveTo(0.5, 0.25); pyautogui.dragTo(5, 6)"),
         "mouse_move [640,200]; left_click_drag [5,6] [640,200]"},
        {"pyautogui", python("pyautogui.write('a\\n'); pyautogui.hotkey('ctrl', 's')"), "type a\n; key 1 ctrl+s"},
        {"pyautogui", python("pyautogui.scroll(-3, 1, 2)"), "scroll [1,2] 3 down"},
        {"pyautogui", python("pyautogui.hscroll(3, 1, 2)"), "scroll [1,2] 3 right"},
        {"pyautogui", python("computer.terminate(status='success', answer='42')"), "answers: 42"},
        {"pyautogui", "It cannot be done.\nFAIL", "gives up: It cannot be done."},
        {"pyautogui", python("pyautogui.click(1, 1)\nos.system('id')"), "unreadable: \"os.system\" is not"},
        {"pyautogui", python("pyautogui.write(open('/etc/passwd').read())"), "unreadable: Line 1"},
        {"pyautogui", python("pyautogui.click(5000, 10)"), "unreadable: A point is off"},
        {"pyautogui", python("pyautogui.click(1, 1)\n```\nthen\n```python\npyautogui.write('a')"),
         "unreadable: Put all"},
        {"pyautogui", "I see a terminal.", "unreadable: There is no code"},
    };
}

} // namespace

class GrammarTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void picturesAreResizedAsTheModelsDoIt()
    {
        const auto resized = [](QSize size, int step, qint64 most = 12'845'056) {
            return resizedForModel(size, step, 78'400, most).value_or(QSize());
        };
        QCOMPARE(resized({1280, 800}, 28), QSize(1288, 812));
        QCOMPARE(resized({1280, 800}, 32), QSize(1280, 800));
        QCOMPARE(resized({1920, 1080}, 28), QSize(1932, 1092));
        QCOMPARE(resized({1920, 1080}, 32), QSize(1920, 1088));
        QCOMPARE(resized({1022, 770}, 28), QSize(1008, 784)); // 36.5 and 27.5 steps
        QCOMPARE(resized({3840, 2160}, 28, 2'116'800), QSize(1932, 1064));
        QCOMPARE(resized({200, 100}, 28), QSize(420, 224));
        QCOMPARE(resized({4100, 20}, 28), QSize());
    }

    void repliesAreRead()
    {
        for (const auto &[grammar, text, expected] : samples()) {
            const QString found = gist(readAs(grammar, text));
            QCOMPARE(expected.startsWith("unreadable") ? found.left(expected.size()) : found, expected);
        }
    }

    void wordsAreWhatComesBeforeTheAction()
    {
        QCOMPARE(readAs("qwen", qwen(R"("action": "wait")")).words, "Do it.");
        QCOMPARE(readAs("ui-tars", tars("wait()")).words, "Do it.");
        QCOMPARE(readAs("opencua", "# Step 2:\n" + python("time.sleep(1)")).words, "Do it.");
    }

    void codeWithoutAPointActsWhereTheLastOneLeftOff()
    {
        Grammar grammar = Grammar::named("pyautogui", {1280, 800}).value();
        grammar.read(python("pyautogui.moveTo(30, 40)"));
        QCOMPARE(gist(grammar.read(python("pyautogui.click()"))), "left_click [30,40]");
    }

    void everyGrammarHasAPromptAndReachesEveryCorner()
    {
        for (const QString &name : grammarNames()) {
            const Grammar grammar = Grammar::named(name, {1366, 768}).value();
            QVERIFY(grammar.prompt().size() > 300 && !grammar.prompt().contains("{width}"));
            const QSize edge = grammar.space.extent;
            QCOMPARE(grammar.space.pixelOf({0, 0}).value(), QJsonArray({0, 0}));
            QCOMPARE(grammar.space.pixelOf(QPoint(edge.width(), edge.height())).value(), QJsonArray({1365, 767}));
        }
    }

    void mangledRepliesStayOnTheScreenOrDoNothing()
    {
        QRandomGenerator random(18);
        const auto all = samples();
        const auto below = [&random](qsizetype bound) { return random.bounded(static_cast<int>(bound)); };
        for (int round = 0; round < 4000; ++round) {
            auto [grammar, text, expected] = all[below(all.size())];
            const QString other = all[below(all.size())][1];
            text.replace(below(text.size()), below(4), other.mid(below(other.size()), below(12)));
            const Reply reply = readAs(grammar, text);
            QVERIFY2(reply.kind != Reply::Kind::Unreadable || (reply.calls.isEmpty() && !reply.problem.isEmpty()),
                     qPrintable(text));
            for (const auto &call : reply.calls) {
                const QPoint at(call[u"coordinate"][0].toInt(), call[u"coordinate"][1].toInt());
                QVERIFY2(QRect(0, 0, 1280, 800).contains(at), qPrintable(text));
            }
        }
    }
};

QTEST_GUILESS_MAIN(GrammarTest)
#include "GrammarTest.moc"
