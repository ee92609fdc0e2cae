#include "policy/actions/ActionIntents.h"
#include "action/Aim.h"
#include "action/Description.h"
#include "action/Dialect.h"
#include "policy/actions/ActionEvaluation.h"
#include "support/TestEngine.h"

using namespace glovebox;
using namespace glovebox::test;

class ActionIntentsTest : public QObject {
    Q_OBJECT

    static std::shared_ptr<const Policy> policyOf(const QByteArray &toml)
    {
        return Policy::parse(PolicySource::fromText("test", toml)).value();
    }

    static Decision judge(const Policy &policy, const Action &action, TypingState typing)
    {
        return evaluateAction(policy, {action.tool(), intentsOf(action, typing)}).decision;
    }

    static Action actionIn(const QString &call)
    {
        return Turn::parse(dialectOf(json(call)), json(call), Viewport::of({800, 600}))
            .value()
            .calls()
            .at(0)
            .actions.at(0);
    }

private Q_SLOTS:
    void ruleSeesTheLastCall_data()
    {
        QTest::addColumn<QString>("on");
        QTest::addColumn<QString>("match");
        QTest::addColumn<QString>("calls");
        QTest::newRow("newline") << "key" << "^Return$" << "{'action': 'type', 'text': 'a\\nb'}";
        QTest::newRow("keypad") << "key" << "^enter$" << "{'action': 'key', 'text': 'KP_Enter'}";
        QTest::newRow("sequence") << "key" << "^ctrl.s$" << "{'action': 'key', 'text': 'a ctrl+s'}";
        QTest::newRow("extra key") << "key" << "^ctrl.s$" << "{'action': 'key', 'text': 'ctrl+s+x'}";
        QTest::newRow("held on a click") << "key" << "^Return$" << "{'action': 'left_click', 'text': 'Return'}";
        QTest::newRow("held earlier")
            << "key" << "^ctrl.s$"
            << "{'name': 'key_down', 'args': {'key': 'ctrl'}}, {'name': 'key_down', 'args': {'key': 's'}}";
        QTest::newRow("split text") << "type" << "rm -rf"
                                    << "{'action': 'type', 'text': 'rm -'}, {'action': 'type', 'text': 'rf'}";
        QTest::newRow("text by keys")
            << "type" << "aB!"
            << "{'action': 'key', 'text': 'a shift+b'}, {'action': 'key', 'text': 'x BackSpace exclam'}";
        QTest::newRow("text left by erasing")
            << "type" << "^halt$" << "{'action': 'type', 'text': 'haltx'}, {'action': 'key', 'text': 'BackSpace'}";
        QTest::newRow("editor") << "command" << "evil"
                                << "{'type': 'tool_use', 'name': 'str_replace_editor', 'input': {'command': 'create', "
                                   "'path': '/a', 'file_text': 'evil'}}";
        QTest::newRow("code")
            << "command" << "evil"
            << "{'type': 'tool_use', 'name': 'run_code', 'input': {'language': 'python', 'code': 'evil()'}}";
    }

    void ruleSeesTheLastCall()
    {
        QFETCH(const QString, on);
        QFETCH(const QString, match);
        QFETCH(const QString, calls);
        const auto policy = policyOf(formatted("[[rule]]\nname = 'r'\nverdict = 'ask'\non = '%1'\n%2", on,
                                               match.isEmpty() ? "" : "match = '" + match + '\'')
                                         .toUtf8());
        const QJsonValue list = json('[' + calls + ']');
        const Turn turn = Turn::parse(dialectOf(list), list, Viewport::of({800, 600})).value();
        TypingState typing;
        for (const Call &call : turn.calls()) {
            QCOMPARE(judge(*policy, call.actions.at(0), typing).verdict,
                     &call == &turn.calls().back() ? Verdict::Ask : Verdict::Allow);
            intentsOf(call.actions.at(0), typing);
        }
    }

    void enterAfterTabIsAStepOfItsOwn_data()
    {
        QTest::addColumn<QString>("call");
        QTest::addColumn<bool>("mayBeOnControl");
        QTest::addColumn<QString>("steps");
        const auto typing = [](const QString &text) { return formatted("{'action': 'type', 'text': '%1'}", text); };
        QTest::newRow("a line") << typing("ls -l\\n") << false << R"(Type "ls -l\n")";
        QTest::newRow("tabs") << typing("a\\t\\tx\\n") << false << R"(Type "a\t\tx" | Type "\n")";
        QTest::newRow("after a tab") << typing("x y") << true << R"(Type "x" | Type " y")";
        QTest::newRow("keys") << "{'action': 'key', 'text': 'Tab shift+Tab ctrl+Return'}" << false
                              << "Press Tab, then press shift+Tab | Press ctrl+Return";
        QTest::newRow("one chord") << "{'action': 'key', 'text': 'Tab+Return'}" << false << "Press Tab+Return";
    }

    void enterAfterTabIsAStepOfItsOwn()
    {
        QFETCH(const QString, call);
        QFETCH(const bool, mayBeOnControl);
        const SplitAction split = splitBeforeActivation(actionIn(call), mayBeOnControl);
        QTEST(describe(split.first, {}).summary + (split.rest ? " | " + describe(*split.rest, {}).summary : ""),
              "steps");
        QCOMPARE(Aim::of(split.first, {}).activatesUnseen, call.contains("Tab+Return"));
    }

    void pressAndReleaseAreAimedWhereThePointerIs()
    {
        QCOMPARE(Aim::of(actionIn("{'action': 'left_mouse_down'}"), {3, 4}).presses, QList{QPoint(3, 4)});
        const Aim drag =
            Aim::of(actionIn("{'action': 'left_click_drag', 'start_coordinate': [1, 2], 'coordinate': [5, 6]}"), {});
        QCOMPARE(drag.presses + drag.releases, (QList{QPoint(1, 2), QPoint(5, 6)}));
    }

    void commandIsSeenAfterAKeyThatWentElsewhere()
    {
        const Action push = actionOf(gesture::Type{UntrustedText("git push\n")});
        QCOMPARE(judge(*policyOf("extends = 'standard'"), push, {.line = "q"}).verdict, Verdict::Ask);
    }

    void strictestVerdictWins()
    {
        const auto policy = policyOf("[[rule]]\nname = 'text'\non = 'type'\nverdict = 'allow'\n[[rule]]\nname = "
                                     "'keys'\non = 'key'\nverdict = 'deny'");
        QCOMPARE(judge(*policy, actionOf(gesture::Type{UntrustedText("a\n")}), {}).rule, "keys");
    }

    void toolThatIsNotOfferedIsDenied()
    {
        QCOMPARE(judge(*policyOf("[tools]\nbash = false"), actionOf(gesture::RestartShell{}), {}).rule, "tools.bash");
    }

    void rateLimitCoversOneMinute()
    {
        const auto policy = policyOf("[limits]\nactions_per_minute = 2");
        ActionLimits rate;
        QVERIFY(!rate.admit(*policy, 0s) && !rate.admit(*policy, 30s));
        QCOMPARE(rate.admit(*policy, 59s).value().verdict, Verdict::Deny);
        QVERIFY(!rate.admit(*policy, 60s));
    }
};

QTEST_GUILESS_MAIN(ActionIntentsTest)
#include "ActionIntentsTest.moc"
#include "policy/actions/ActionEvaluation.h"
