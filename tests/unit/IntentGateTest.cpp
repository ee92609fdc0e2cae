#include "sandbox/IntentGate.h"
#include "action/Dialect.h"
#include "support/TestEngine.h"

using namespace glovebox;
using namespace glovebox::test;

class IntentGateTest : public QObject {
    Q_OBJECT

    static std::shared_ptr<const Policy> policyOf(const QByteArray &toml)
    {
        return Policy::parse(PolicySource::fromText("test", toml)).value();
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
        QTest::newRow("press alone") << "click" << "" << "{'action': 'left_mouse_down'}";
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
        ActionRate rate;
        QVERIFY(!rate.admit(*policy, 0s) && !rate.admit(*policy, 30s));
        QCOMPARE(rate.admit(*policy, 59s).value().verdict, Verdict::Deny);
        QVERIFY(!rate.admit(*policy, 60s));
    }
};

QTEST_GUILESS_MAIN(IntentGateTest)
#include "IntentGateTest.moc"
