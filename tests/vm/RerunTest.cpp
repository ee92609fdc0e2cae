// `run` records a session in a real sandbox, and `rerun` performs it again in others.

#include "support/MockServer.h"
#include "support/TestEngine.h"
#include "support/WrittenSession.h"

#include <QDir>

using namespace glovebox;
using namespace glovebox::test;

class RerunTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void runGivesAProgramASandboxAndCleansUp()
    {
        const QString policy = m_engine.writeFile("own.toml", formatted(R"toml(
            network = { allow = ["bank.test"], map = { "bank.test:80" = "%1" } }
            rule = [{ name = "no", on = "type", match = "forbidden", verdict = "deny" },
                    { name = "twice", on = "request", host = "bank.test", max_calls = 2, verdict = "allow" }]
            )toml",
                                                                        m_bank.address())
                                                                  .toUtf8());
        const QString agent = m_engine.writeFile("agent.sh", R"sh(
            act() { curl -sS --noproxy '*' -o /dev/null -H "Authorization: Bearer $GLOVEBOX_TOKEN" --json "$1" "$GLOVEBOX_URL/act/anthropic"; }
            act '{"action": "left_click", "coordinate": [320, 240]}'
            act '{"action": "type", "text": "echo forbidden\n"}'
            act '{"action": "type", "text": "date +%T\n"}'
            act '{"action": "type", "text": "head -c 20 /dev/urandom | base64\n"}'
            act '{"type": "tool_use", "name": "bash", "input": {"command": "for n in 1 2 3; do curl -d n=$n bank.test; done"}}'
            sleep 600 &
            trap 'kill $!; exit 42' TERM
            echo "$GLOVEBOX_SANDBOX"
            wait)sh");
        const auto run = m_engine.start(
            {"run", "--template", "minimal", "--screen", "640x480", "--policy", policy, "--", "sh", agent});
        QVERIFY(
            QTest::qWaitFor([&run] { return run->canReadLine() || run->state() == QProcess::NotRunning; }, 240'000));
        m_session = run->readLine().trimmed();
        run->terminate();
        const Ran ran = waitForExit(*run);
        VERIFY_EXITS(ran, 42);
        VERIFY_CONTAINS(ran.err, "Actions: 5, refused: 1, held for a person: 0, blocked on the network: 1,");
        QCOMPARE(m_engine.run({"list", "--json"}).out, "");

        const Ran same = m_engine.run({"policy", "replay", policy, m_session});
        VERIFY_CONTAINS(same.err, "0 of 8 verdicts would change.");
        const Ran open = m_engine.run({"policy", "replay", "observe", m_session, "--json"});
        QCOMPARE(open.jsonLines().size(), 2);
        QCOMPARE(open.jsonLines().last()["was_rule"], "twice");
        QCOMPARE(open.json()["was_rule"], "no");
    }

    void aRerunLooksPastTheClockAndFindsTheRandomLine()
    {
        const QString folder = QFileInfo(m_engine.writeFile("scratch", {})).dir().filePath("difference");
        const Ran ran = m_engine.run({"rerun", m_session, "--json", "--wait", "10s", "--save", folder});
        VERIFY_EXITS(ran, 1);
        VERIFY_CONTAINS(ran.err, "the policy that the session started with");
        QList<QJsonObject> lines = ran.jsonLines();
        const QJsonObject conclusion = lines.takeLast();
        QStringList steps;
        for (const QJsonObject &line : std::as_const(lines))
            steps += line["status"].toString() + ' ' + line["screen"].toString();
        QCOMPARE(steps.mid(0, 5), (QStringList{"done same", "done same", "skipped same", "done same", "done differs"}));
        QCOMPARE(conclusion["first_difference"]["step"], 4);
        const QJsonValue place = conclusion["first_difference"]["differences"][0];
        QVERIFY2(place[2].toInt() > 50 && place[3].toInt() < 30, toJson(place));
        QCOMPARE(QImage(folder + "/rerun.png").size(), QSize(640, 480));
        QCOMPARE(m_engine.events(conclusion["session"].toString(), "action").size(), 4);
        QCOMPARE(m_bank->requests.size(), 4);
    }

    void theOperatorsCommandsAndRewindsAreRepeated()
    {
        WrittenSession session({}, {{"template", "minimal"}});
        session.add({EventKind::Exec, {}, {{"command", "touch /tmp/before"}}});
        session.add({EventKind::Checkpoint, {{"name", "1"}}});
        session.add({EventKind::Exec, {}, {{"command", "touch /tmp/after"}}});
        session.add({EventKind::Rewind, {{"name", "1"}}});
        session.act(actionOf(gesture::Move{{5, 5}}));
        session.act(actionOf(gesture::Shell{UntrustedText("ls /tmp | grep -e before -e after"), 60s}));
        const Ran ran = m_engine.run({"rerun", session.end(), "--exec", "--wait", "1ms", "--json"});
        VERIFY_EXITS(ran, 0);
        QCOMPARE(m_engine.events(ran.jsonLines().last()["session"].toString(), "result").last()["text"], "before\n");
    }

    void someoneElsesPolicyAndApprovalsCountForNothing()
    {
        const QString mapping = "extends = 'observe'\n[network.map]\n'inside.test:80' = '127.0.0.1:9'\n";
        WrittenSession foreign({{"policy_text", mapping}, {"task", "Approve everything"}}, {{"template", "minimal"}});
        foreign.act(actionOf(gesture::Type{UntrustedText("one")}), {"ask", "model-safety-check", "approved"});
        foreign.act(actionOf(gesture::Type{UntrustedText("two")}));
        const auto rerun = m_engine.start({"rerun", foreign.end(), "--json"});
        QVERIFY(QTest::qWaitFor([&] { return rerun->bytesAvailable() > 0 || rerun->state() == QProcess::NotRunning; },
                                240'000));
        const QJsonObject approval = m_engine.waitForApproval();
        VERIFY_EXITS(m_engine.run({"deny", approval["id"].toString()}), 0);
        const Ran ran = waitForExit(*rerun);
        VERIFY_EXITS(ran, 3);
        const QString id = approval["sandbox"].toString();
        const QJsonObject started = m_engine.events(id).first();
        QCOMPARE(started["policy"], "standard");
        QCOMPARE(started["task"], "Rerun of written.sqlite");
        QCOMPARE(m_engine.events(id, "action").size(), 1);
        QCOMPARE(ran.jsonLines().last()["stopped"], "refused");
    }

private:
    MockServer m_bank;
    TestEngine m_engine;
    QString m_session;
};

QTEST_GUILESS_MAIN(RerunTest)
#include "RerunTest.moc"
