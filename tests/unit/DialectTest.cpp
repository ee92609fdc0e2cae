#include "action/Dialect.h"
#include "action/Description.h"
#include "action/Tools.h"
#include "base/Json.h"
#include "support/Property.h"
#include "support/TestEngine.h"

using namespace glovebox;
using namespace glovebox::test;

class DialectTest : public QObject {
    Q_OBJECT

    static constexpr Viewport viewport{{1920, 1080}, {1280, 720}};

    static Result<Turn> parse(const QJsonValue &call) { return Turn::parse(dialectOf(call), call, viewport); }

    /// What the call would do, or its error.
    static QString reading(const QJsonValue &call)
    {
        const auto turn = parse(call);
        if (!turn || turn->calls().front().problem)
            return turn ? turn->calls().front().problem->message : turn.error().message;
        QStringList summaries;
        for (const Action &action : turn->calls().front().actions)
            summaries += describe(action, {1, 1}).summary;
        return summaries.join("; ");
    }

    static void row(const QString &call, const QString &expected)
    {
        QTest::newRow(qPrintable(call)) << json(call) << expected;
    }
    static QString openAi(const QString &action)
    {
        return "{'type': 'computer_call', 'call_id': 'c', 'action': {" + action + "}}";
    }
    static QString gemini(const QString &name, const QString &arguments)
    {
        return "{'name': '" + name + "', 'args': {" + arguments + "}}";
    }

    static QJsonValue anyValue(int depth = 0)
    {
        static const QStringList words{"left", "down", "ctrl+s", "Return", "", "wasi", "view", "\n", "测试"};
        switch (*rc::gen::inRange(0, depth > 1 ? 4 : 6)) {
        case 0:
            return *rc::gen::element<double>(0, 1, -1, 0.5, 719, 720, 999, 1000, 1279, 1280, 1e18, -1e300);
        case 1:
            return words.at(*rc::gen::inRange<qsizetype>(0, words.size()));
        case 2:
            return *rc::gen::inRange(0, 700);
        case 3:
            return *rc::gen::arbitrary<bool>() ? QJsonValue(true) : QJsonValue();
        case 4:
            return QJsonArray{anyValue(depth + 1), anyValue(depth + 1)};
        default:
            return QJsonObject{{"x", anyValue(depth + 1)}, {"y", anyValue(depth + 1)}};
        }
    }

private Q_SLOTS:
    void callsAreRead_data()
    {
        QTest::addColumn<QJsonValue>("call");
        QTest::addColumn<QString>("expected");
        row("{'action': 'left_click', 'coordinate': [640, 360]}", "Click at (960, 540)");
        row("{'action': 'double_click', 'coordinate': null, 'text': null}", "Double-click at (1, 1)");
        row("{'action': 'right_click', 'key': 'shift'}", "Right-click at (1, 1) with shift");
        row("{'action': 'left_click_drag', 'coordinate': [2, 2]}", "Drag from (1, 1) to (3, 3)");
        row("{'action': 'scroll', 'scroll_direction': 'down', 'scroll_amount': 3, 'text': 'ctrl'}",
            "Scroll down 3 at (1, 1) with ctrl");
        row("{'action': 'key', 'text': 'ctrl+a Delete'}", "Press ctrl+a, then press Delete");
        row("{'action': 'hold_key', 'text': 'shift', 'duration': 0.5}", "Hold shift for 500 ms");
        row("{'action': 'zoom', 'region': [0, 0, 1280, 720]}", "Zoom in on 1920x1080 at (0, 0)");
        row("{'action': 'type', 'text': 'a\\r\\nb'}", "Type \"a\\nb\"");
        row("{'type': 'tool_use', 'toolset_name': 'computer', 'name': 'key', 'input': {'text': 'tab', 'repeat': 3}}",
            "Press Tab 3 times");
        row("{'type': 'tool_use', 'name': 'bash', 'input': {'restart': true}}", "Restart the shell");
        row("{'type': 'tool_use', 'name': 'str_replace_editor', 'input': {'command': 'insert', 'path': '/a', "
            "'insert_line': 0, 'new_str': 'x'}}",
            "Edit \"/a\"");
        row(openAi("'type': 'click', 'x': 2, 'y': 2, 'button': 'wheel', 'keys': ['CTRL']"),
            "Middle-click at (3, 3) with ctrl");
        row(openAi("'type': 'keypress', 'keys': ['CTRL', 'A']"), "Press ctrl+a");
        row(openAi("'type': 'keypress', 'keys': ['A']"), "Press a");
        row(openAi("'type': 'scroll', 'x': 0, 'y': 0, 'scroll_x': -1, 'scroll_y': 400"),
            "Scroll down 4 and left 1 at (0, 0)");
        row("{'type': 'computer_call', 'actions': [{'type': 'wait'}, {'type': 'screenshot'}]}",
            "Wait 2 s; Take a screenshot");
        row(gemini("click", "'x': 500, 'y': 999"), "Click at (960, 1078)");
        row(gemini("hotkey", "'keys': ['Control', 'L']"), "Press ctrl+l");
        row(gemini("key_combination", "'keys': 'Control+A'"), "Press ctrl+a");
        row(gemini("drag_and_drop", "'start_x': 0, 'start_y': 0, 'end_x': 500, 'end_y': 500"),
            "Drag from (0, 0) to (960, 540)");
        row(gemini("drag_and_drop", "'x': 0, 'y': 0, 'destination_x': 500, 'destination_y': 500"),
            "Drag from (0, 0) to (960, 540)");
        row(gemini("scroll_at", "'x': 0, 'y': 0, 'direction': 'down'"), "Scroll down 9 at (0, 0)");
        row(gemini("scroll", "'x': 0, 'y': 0, 'direction': 'down', 'magnitude_in_pixels': 400"),
            "Scroll down 4 at (0, 0)");
        row(gemini("scroll_document", "'direction': 'down'"), "Press Page_Down");
        row(gemini("type_text_at", "'x': 0, 'y': 0, 'text': 'a'"),
            "Click at (0, 0), then press ctrl+a, then press Delete, then type \"a\", then press Return");
        row(gemini("navigate", "'url': 'shop.test'"), "then type \"https://shop.test\"");
        row("{'type': 'function_call', 'id': 'f', 'name': 'wait_5_seconds', 'arguments': {}}", "Wait 5 s");

        row("{'action': 'left_click', 'coordinate': [1280, 720]}", "off the screen, which is 1280x720");
        row("{'action': 'left_click', 'coordinate': ['one', 2]}", "\"coordinate\" must be a list of 2 numbers");
        row("{'action': 'left_clikc'}", "Did you mean \"left_click\"?");
        row("{'action': 'left_click_drag'}", "\"coordinate\" is missing");
        row("{'action': 'type', 'text': '\\u001b'}", "control character \\u{1b}");
        row("{'action': 'type', 'text': '\\ud83d'}", "half of a surrogate pair");
        row("{'action': 'wait', 'duration': 1e9}", "from 0 to 300");
        row("{'type': 'tool_use', 'toolset_name': 'browser', 'name': 'left_click', 'input': {}}",
            "toolset \"browser\" is not offered");
        row(openAi("'type': 'drag', 'path': []"), "two or more points");
        row("{'type': 'computer_call', 'actions': []}", "\"actions\" is empty");
        row("{'type': 'computer_call', 'actions': [{'type': 'wait'}, {'type': 'click'}]}",
            "Action 2: \"x\" is missing");
        row("{'type': 'computer_call', 'status': 'incomplete', 'action': {'type': 'wait'}}", "only a completed call");
        row(gemini("click", "'x': 1000, 'y': 0"), "from 0 to 999");
        row(gemini("open_app", ""), "Unknown function");
        row("[{'text': 'a', 'repeat': 2}]", "Found no tool call");
        row("[{'type': 'click', 'x': 1, 'y': 1}]", "Found no tool call");
        row("{'type': 'message', 'content': [{'type': 'tool_use', 'name': 'bash'}]}", "Found no tool call");
    }

    void bentCallsDoWhatTheySay_data()
    {
        QTest::addColumn<QJsonValue>("call");
        QTest::addColumn<QString>("expected");
        for (const QString point :
             {"'coordinate': '[640, 360]'", "'coordinate': '640,360'", "'coordinate': '(640, 360)'",
              "'coordinate': ['640', '360']", "'coordinate': {'x': 640, 'y': 360}", "'x': 640, 'y': '360'",
              "'coordinate': [640, 360], 'reason': 'Next.', 'sessionId': 7"})
            row("{'action': 'left_click', " + point + '}', "Click at (960, 540)");
        row("{'action': 'wait', 'duration': '2'}", "Wait 2 s");
        row("{'action': 'key', 'text': 'Tab', 'repeat': 0, 'coordinate': [0, 0], 'key': ''}", "Press Tab");
        row("{'action': 'key', 'text': '', 'key': 'Tab'}", "Press Tab");
        row("{'action': 'key', 'text': 'ctrl a'}", "Press ctrl+a");
        row("{'action': 'key', 'text': 'alt Left'}", "Press alt+Left");
        row("{'action': 'key', 'text': 'ctrl shift t Page_Down'}", "Press ctrl+shift+t, then press Page_Down");
        row("{'action': 'key', 'text': 'ctrl + a Delete'}", "Press ctrl+a, then press Delete");
        row("{'action': 'key', 'text': 'Down+Down'}", "Press Down 2 times");
        row("{'action': 'key', 'text': ['ctrl', 'c']}", "Press ctrl+c");
        row("{'action': 'type', 'text': 42}", "Type \"42\"");
        row("{'action': 'type', 'text': 'null'}", "Type \"null\"");
        row("{'action': 'type', 'text': '[1, 2]'}", "Type \"[1, 2]\"");
        row("{'action': 'type', 'text': 'a', 'coordinate': [2, 2]}", "Click at (3, 3), then type \"a\"");
        row(openAi("'type': 'type', 'text': 'a', 'x': 2, 'y': 2"), "Click at (3, 3), then type \"a\"");
        row(gemini("type", "'text': 'a', 'x': 500, 'y': 500"), "Click at (960, 540), then type \"a\"");
        row(openAi("'type': 'keypress', 'keys': ['ARROWDOWN', 'ARROWDOWN']"), "Press Down 2 times");
        row(openAi("'type': 'keypress', 'keys': ['SHIFT', 'TAB', 'TAB']"), "Press shift+Tab 2 times");
        row(openAi("'type': 'keypress', 'keys': ['CTRL', 'A', 'CTRL', 'C']"), "Press ctrl+a, then press ctrl+c");
        row(openAi("'type': 'keypress', 'keys': ['CTRL+A', 'DELETE']"), "Press ctrl+a, then press Delete");
        row(openAi("'type': 'wait', 'ms': 500"), "Wait 500 ms");
        row(gemini("hotkey", "'keys': ['Tab', 'Tab']"), "Press Tab 2 times");
        row(gemini("move_to", "'x': 500, 'y': 500"), "Move the pointer to (960, 540)");
    }

    void bentCallsDoWhatTheySay()
    {
        QFETCH(const QJsonValue, call);
        QTEST(reading(call), "expected");
    }

    void whatWouldBePassedOverIsAnError_data()
    {
        QTest::addColumn<QJsonValue>("call");
        QTest::addColumn<QString>("expected");
        const auto tool = [](const QString &name, const QString &input) {
            return "{'type': 'tool_use', 'name': '" + name + "', 'input': {" + input + "}}";
        };
        row("{'action': 'left_click', 'coordinates': [5, 5]}", "Did you mean \"coordinate\"?");
        row("{'action': 'left_click', 'coordinate': [5, 5], 'button': 'right'}", "no field \"button\"");
        row("{'action': 'left_click', 'coordinate': [0.4, 0.6]}", "fractions of the screen");
        row("{'action': 'left_click', 'start_coordinate': [5, 5]}", "use left_click_drag");
        row("{'action': 'left_click', 'repeat': 2}", "takes no \"repeat\"");
        row("{'action': 'left_click_drag', 'startCoordinate': [5, 5], 'coordinate': [9, 9]}", "\"start_coordinate\"?");
        row("{'action': 'left_mouse_down', 'text': 'shift'}", "takes no \"text\"");
        row("{'action': 'key', 'text': 'Return', 'coordinate': [5, 5]}", "click there first");
        row("{'action': 'key', 'text': 'a', 'key': 'ctrl'}", "takes no \"key\"");
        row("{'action': 'key', 'text': 'a', 'duration': 3}", "use hold_key");
        row("{'action': 'wait', 'seconds': 30}", "no field \"seconds\"");
        row(tool("bash", "'command': 'ls', 'restart': true"), "\"restart\" alone");
        row(tool("bash", "'command': 'rm *', 'cwd': '/tmp'"), "no field \"cwd\"");
        row(tool("str_replace_editor", "'command': 'str_replace', 'path': '/a', 'old_str': 'a', 'new_string': 'b'"),
            "no field \"new_string\"");
        row(tool("str_replace_editor", "'command': 'str_replace', 'path': '/a', 'old_str': 'a', 'file_text': 'b'"),
            "in \"new_str\"");
        row(openAi("'type': 'keypress', 'keys': ['A'], 'x': 5, 'y': 5"), "Click there first");
        row(gemini("click", "'x': 5, 'y': 5, 'button': 'right'"), "right_click");
        row(gemini("click", "'x': 0.5, 'y': 0.5"), "fractions of the screen");
    }

    void whatWouldBePassedOverIsAnError() { callsAreRead(); }

    void aCallAndItsBentFormsAreOneCall()
    {
        QVERIFY(holds([] {
            static const QJsonArray calls = json(R"([
                ['computer', {'action': 'left_click', 'coordinate': [310, 320], 'text': 'shift'}],
                ['computer', {'action': 'left_click_drag', 'start_coordinate': [0, 0], 'coordinate': [9, 9]}],
                ['computer', {'action': 'double_click'}],
                ['computer', {'action': 'scroll', 'scroll_direction': 'up', 'scroll_amount': 3}],
                ['computer', {'action': 'key', 'text': 'ctrl+s', 'repeat': 2}],
                ['computer', {'action': 'key', 'text': 'Return'}],
                ['computer', {'action': 'hold_key', 'text': 'a', 'duration': 1.5}],
                ['computer', {'action': 'type', 'text': 'true'}],
                ['computer', {'action': 'zoom', 'region': [0, 0, 90, 90]}],
                ['computer', {'action': 'wait'}],
                ['bash', {'command': 'git push'}],
                ['bash', {'command': 'ls', 'timeout': 5}],
                ['bash', {'restart': true}],
                ['str_replace_editor', {'command': 'view', 'path': '/a'}],
                ['str_replace_editor', {'command': 'view', 'path': '/a', 'view_range': [1, -1]}],
                ['str_replace_editor', {'command': 'insert', 'path': '/a', 'insert_line': 0, 'insert_text': 'x'}],
                ['run_code', {'language': 'python', 'code': '1', 'args': ['a', 'b']}],
                ['run_code', {'language': 'wasi', 'path': 'm', 'folders': [{'name': 'a', 'writable': true}]}]])")
                                                .toArray();
            static const QJsonObject blanks = json(R"({
                'computer': {'coordinate': [], 'start_coordinate': [], 'text': '', 'key': '', 'repeat': 0, 'region': [],
                             'scroll_direction': '', 'scroll_amount': 0},
                'bash': {'command': '', 'timeout': 0, 'restart': false},
                'str_replace_editor': {'view_range': [], 'max_characters': 0, 'file_text': '', 'new_str': '', 'old_str': ''},
                'run_code': {'module': '', 'stdin': '', 'args': [], 'folders': [], 'timeout': 0}})")
                                                  .toObject();
            const auto pick = [](qsizetype count) {
                return *rc::gen::resize(100, rc::gen::inRange<qsizetype>(0, count));
            };
            const QJsonValue clean = calls[pick(calls.size())];
            const QString tool = clean[0].toString();
            QJsonObject bent = clean[1].toObject();
            for (const QString &name : blanks[tool].toObject().keys()) {
                if (!bent.contains(name) && pick(2) == 0)
                    bent[name] = QJsonArray{blanks[tool][name], QJsonValue(), ""}.at(pick(3));
            }
            for (const QString &name : bent.keys()) {
                if (!bent[name].isString() && !bent[name].isNull() && pick(2) == 0)
                    bent[name] = QString(toJson(bent[name]));
            }
            const QJsonValue input = pick(2) == 0 ? QJsonValue(bent) : QString(toJson(bent));
            const Call call =
                parse(QJsonObject{{"type", "tool_use"}, {"name", tool}, {"input", input}})->calls().front();
            RC_LOG() << toJson(input).toStdString();
            RC_ASSERT(!call.problem);
            RC_ASSERT(call.fingerprint() == parseToolCall(tool, clean[1].toObject(), viewport)->fingerprint());
        }));
    }

    void aTurnOfProseGetsAnEmptyList()
    {
        for (const char *turn :
             {"[]", "[{'type': 'text', 'text': 'Done.'}]", "[{'text': 'Done.'}]",
              "[{'type': 'reasoning'}, {'type': 'message', 'content': [{'type': 'output_text'}]}]"}) {
            QCOMPARE(parse(json(turn)).value().reply({}), QJsonValue(QJsonArray()));
            QCOMPARE(Turn::parse(openAiDialect(), json(turn), viewport).value().reply({}), QJsonValue(QJsonArray()));
        }
        VERIFY_FAILS(Turn::parse(geminiDialect(), json("[{'type': 'reasoning'}, " + openAi("") + ']'), viewport),
                     "looks like the openai dialect");
    }

    void aSafetyCheckThatIsNotApprovedEndsTheConversation()
    {
        const Outcome denied{Outcome::Status::Refused};
        for (const QString &flagged :
             {gemini("click", "'x': 1, 'y': 1, 'safety_decision': {'decision': 'require_confirmation'}"),
              QString("{'type': 'computer_call', 'action': {'type': 'wait'}, 'pending_safety_checks': [{'id': 's'}]}"),
              QString("{'type': 'computer_call', 'actions': [], 'pending_safety_checks': '[{}]'}")}) {
            QVERIFY(parse(json(flagged))->leavesSafetyCheckOpen({denied}));
            QVERIFY(!parse(json(flagged))->leavesSafetyCheckOpen({{.safetyApproved = true}}));
        }
        QVERIFY(!parse(json(openAi("'type': 'wait'")))->leavesSafetyCheckOpen({denied}));
    }

    void aLargeScreenshotGoesInItsCompactForm()
    {
        const auto reply = [](const QString &call, const QByteArray &compact) {
            return toJson(parse(json(call))->reply({{.png = "exact", .compact = compact}}));
        };
        VERIFY_CONTAINS(reply("{'action': 'screenshot'}", "\xff\xd8."), R"("data":"/9gu","media_type":"image/jpeg")");
        VERIFY_CONTAINS(reply(openAi(""), "\xff\xd8."), "data:image/jpeg;base64,/9gu");
        VERIFY_CONTAINS(reply(gemini("click", ""), "png"), R"("data":"cG5n","mimeType":"image/png")");
        QVERIFY(geminiDialect().takesOnlyPng);
    }

    void callsAreRead()
    {
        QFETCH(const QJsonValue, call);
        QFETCH(const QString, expected);
        VERIFY_CONTAINS(reading(call), expected);
    }

    void onlyToolsetScreenshotsAndZoomsGivePictures()
    {
        const auto pictureOf = [](const QString &call) { return parse(json(call))->calls().front().picture; };
        QCOMPARE(pictureOf("{'action': 'left_click'}"), Call::Picture::OnSuccess);
        QCOMPARE(pictureOf("{'type': 'tool_use', 'toolset_name': 'computer', 'name': 'left_click'}"),
                 Call::Picture::Never);
        QCOMPARE(pictureOf("{'type': 'tool_use', 'toolset_name': 'computer', 'name': 'screenshot'}"),
                 Call::Picture::OnSuccess);
    }

    void repliesHaveTheVendorsShape()
    {
        const Outcome done{.png = "png"};
        const Outcome refused{Outcome::Status::Refused, "No.", "png"};
        const auto reply = [](const QString &call, const Outcome &outcome) {
            return parse(json(call))->reply({outcome});
        };
        QCOMPARE(reply("{'type': 'tool_use', 'id': 't', 'name': 'computer', 'input': {}}", done),
                 json("{'type': 'tool_result', 'tool_use_id': 't', 'content': [{'type': 'image', "
                      "'source': {'type': 'base64', 'media_type': 'image/png', 'data': 'cG5n'}}]}"));
        QCOMPARE(reply("{'type': 'tool_use', 'id': 't', 'toolset_name': 'computer', 'name': 'key'}", refused),
                 json("{'type': 'tool_result', 'tool_use_id': 't', 'toolset_name': 'computer', 'is_error': true, "
                      "'content': [{'type': 'text', 'text': 'No.'}]}"));
        QCOMPARE(
            reply('[' + openAi("") + ']', refused),
            json("[{'type': 'computer_call_output', 'call_id': 'c', 'output': {'type': 'computer_screenshot', "
                 "'image_url': "
                 "'data:image/png;base64,cG5n'}}, {'type': 'message', 'role': 'user', 'content': '[Glovebox] No.'}]"));
        QCOMPARE(reply("{'functionCall': {'name': 'click', 'id': 'f'}}", done),
                 json("{'functionResponse': {'name': 'click', 'id': 'f', 'response': {'url': 'about:blank', "
                      "'screen_settled': true}, "
                      "'parts': [{'inlineData': {'mimeType': 'image/png', 'data': 'cG5n'}}]}}"));
        const QJsonValue interaction = reply("{'type': 'function_call', 'id': 'f', 'name': 'click'}", refused);
        QCOMPARE(interaction[u"call_id"].toString(), "f");
        QVERIFY(interaction[u"is_error"].toBool());
        QCOMPARE(interaction[u"result"][1], json("{'type': 'image', 'mime_type': 'image/png', 'data': 'cG5n'}"));
    }

    void pointsSurviveScalingBothWays()
    {
        QVERIFY(holds([] {
            const Viewport any = Viewport::of({*rc::gen::inRange(640, 2561), *rc::gen::inRange(480, 1601)});
            const QPoint point(*rc::gen::inRange(0, any.picture.width()), *rc::gen::inRange(0, any.picture.height()));
            const QPoint onScreen = any.toScreen(point.x(), point.y()).value();
            RC_ASSERT(QRect({}, any.screen).contains(onScreen));
            RC_ASSERT(any.toPicture(onScreen) == point);
        }));
    }

    void mangledCallsStayOnTheScreenOrAreRefused()
    {
        QVERIFY(holds([] {
            static const QStringList names =
                computerActionNames() +
                QString("click drag move keypress scroll_at type_text_at drag_and_drop hotkey navigate").split(' ');
            QJsonObject fields =
                json("{'x': 1, 'y': 1, 'coordinate': [1, 1], 'start_coordinate': [1, 1], 'path': [[1, 1], [2, 2]], "
                     "'text': 'a', 'keys': ['a'], 'direction': 'up', 'scroll_direction': 'up', 'scroll_amount': 1, "
                     "'scroll_y': 1, 'magnitude': 1, 'duration': 1, 'region': [0, 0, 9, 9], 'end_x': 1, 'end_y': 1, "
                     "'url': 'a'}")
                    .toObject();
            for (const QString &key : fields.keys()) {
                if (*rc::gen::resize(100, rc::gen::inRange(0, 4)) == 0)
                    fields[key] = anyValue();
            }
            const QString name = names.at(*rc::gen::resize(100, rc::gen::inRange<qsizetype>(0, names.size())));
            fields["type"] = name;
            for (const QJsonObject &item :
                 {QJsonObject{{"type", "tool_use"}, {"toolset_name", "computer"}, {"name", name}, {"input", fields}},
                  QJsonObject{{"type", "computer_call"}, {"action", fields}},
                  QJsonObject{{"name", name}, {"args", fields}}}) {
                const Call call = parse(item)->calls().front();
                RC_ASSERT((call.problem ? call.problem->kind == ErrorKind::BadInput : call.actions.size() == 1U));
                for (const Action &action : call.actions) {
                    for (const QPoint point : describe(action, {}).points)
                        RC_ASSERT(QRect({}, viewport.screen).contains(point));
                }
            }
        }));
    }
};

QTEST_GUILESS_MAIN(DialectTest)
#include "DialectTest.moc"
