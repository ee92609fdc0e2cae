// Taking over, pausing and halting; limits, the judge and unattended runs; on a real VM.

#include "base/Files.h"
#include "base/Json.h"
#include "base/Units.h"
#include "client/EngineConnection.h"
#include "support/MockServer.h"
#include "support/TestEngine.h"

#include <QDir>

using namespace glovebox;
using namespace glovebox::test;

class ControlTest : public QObject {
    Q_OBJECT

    static QJsonObject typing(const QString &text) { return {{"action", "type"}, {"text", text}}; }
    static QJsonObject command(const QString &line)
    {
        return {{"type", "tool_use"}, {"name", "bash"}, {"input", QJsonObject{{"command", line}}}};
    }
    auto start(const QJsonValue &call) const { return m_engine.start({"act", m_id, toJson(call)}); }
    Ran decide(const QStringList &arguments) const
    {
        return m_engine.run(arguments + QStringList{m_engine.waitForApproval().value("id").toString()});
    }
    bool appears(const QString &file) const
    {
        return m_engine.inGuest(m_id, formatted("for i in $(seq 300); do ls %1 && break; sleep 0.1; done", file)) != "";
    }
    /// A round trip through the guest gives a wrongly released call the time to act.
    bool isAbsent(const QString &file) const
    {
        return m_engine.inGuest(m_id, formatted("sleep 1; [ -e %1 ] || echo absent", file)) == "absent\n";
    }
    Result<Message> giveInput(const QJsonValue &events) const
    {
        return finish(m_window->call("control.input", {{"id", m_id}, {"events", events}}));
    }

private Q_SLOTS:
    void initTestCase()
    {
        const QString policy = m_engine.writeFile(
            "policy.toml", formatted("extends = 'standard'\nrecord.bodies = true\nnetwork.allow = ['shop.test']\n"
                                     "network.map.'shop.test' = '%1'\n"
                                     "[[rule]]\nname = 'careful'\non = 'type'\nmatch = 'flagged'\nverdict = 'ask'\n",
                                     m_web.address())
                               .toUtf8());
        m_id = m_engine.newSandbox({"--template", "minimal", "--policy", policy});
        QVERIFY(!m_id.isEmpty());
        m_window = finish(connectToEngine(m_engine.home(), "window", IfStopped::Fail)).value();
    }

    void watchPrintsEachRequestAndRunsTheCommand()
    {
        const QString heard = m_engine.writeFile("heard", {});
        const auto watch = m_engine.start(
            {"approvals", "--watch", "--json", "--exec", "(printenv GLOVEBOX_HEADLINE; cat) >> " + heard});
        const auto held = start(typing("echo flagged $(id)\n"));
        const QString request = m_engine.waitForApproval().value("id").toString();
        QTRY_VERIFY_WITH_TIMEOUT(readFile(heard, MiB).value().contains(request.toUtf8()), 30'000);
        QVERIFY(readFile(heard, MiB).value().startsWith("Type \"echo flagged $(id)\\n\"\n{"));
        VERIFY_EXITS(decide({"deny"}), 0);
        VERIFY_EXITS(waitForExit(*held), 3);

        Ran printed;
        QTRY_VERIFY_WITH_TIMEOUT(printed.out.append(watch->readAllStandardOutput()).count('\n') == 2, 30'000);
        QCOMPARE(printed.jsonLines().first().value("id"), request);
        QCOMPARE(printed.jsonLines().last().value("state"), "denied");
        watch->kill();
        waitForExit(*watch);
    }

    void typingIsAskedAgainOnceAnotherWindowHasTheFocus()
    {
        const auto held = start(typing("touch flagged\n"));
        QVERIFY(!m_engine.waitForApproval().isEmpty());
        // With -wf, the command waits until the window is mapped.
        const auto other = m_engine.start({"exec", m_id, "--", "xterm", "-wf", "-e", "touch opened; cat"});
        QVERIFY(appears("opened"));
        m_engine.act(m_id, json("{'action': 'wait', 'duration': 1}"));
        VERIFY_EXITS(decide({"approve"}), 0);
        VERIFY_CONTAINS(m_engine.waitForApproval().value("again").toString(), "keyboard");
        VERIFY_EXITS(decide({"deny"}), 0);
        VERIFY_EXITS(waitForExit(*held), 3);
        m_engine.act(m_id, json("{'action': 'key', 'text': 'ctrl+d'}"));
        VERIFY_EXITS(waitForExit(*other), 0);
    }

    void pausedAgentWaitsAndThenGoesOn()
    {
        QCOMPARE(m_engine.run({"pause", m_id, "--json"}).json().value("control"), "paused");
        const auto waiting = start(typing("touch after-pause\n"));
        QVERIFY(isAbsent("after-pause"));
        VERIFY_FAILS(giveInput(json("[{'text': 'x'}]")), "Take the sandbox over first");
        VERIFY_EXITS(m_engine.run({"resume", m_id}), 0);
        VERIFY_EXITS(waitForExit(*waiting), 0);
        QVERIFY(appears("after-pause"));
    }

    void whatAPersonEntersStaysOutOfTheLog()
    {
        const auto held = start(typing("touch flagged\n"));
        VERIFY_EXITS(decide({"deny", "--take-over"}), 0);
        const auto stale = start(typing("touch stale\n"));
        const auto look = start(json("{'action': 'screenshot'}"));
        VERIFY_OK(
            giveInput(json("[{'move': [600, 400]}, {'button': 'left', 'down': true}, {'button': 'left'}, "
                           "{'text': 'curl -d amount=7 -d word=sesame42 shop.test/pay/sesame42; clear; touch sent'}, "
                           "{'key': 'Return', 'down': true}, {'key': 'Return'}, {'key': 'Control_L', 'down': true}]")));
        VERIFY_CONTAINS(m_engine.waitForApproval().value("text").toString(), "word: sesame42");
        VERIFY_EXITS(decide({"approve"}), 0);
        QVERIFY(appears("sent"));
        VERIFY_CONTAINS(m_web->requests.last().body, "sesame42");
        for (const auto *call : {&held, &stale, &look})
            QCOMPARE((*call)->state(), QProcess::Running);

        VERIFY_EXITS(m_engine.run({"resume", m_id, "--note", "I have paid."}), 0);
        const Ran told = waitForExit(*held);
        VERIFY_EXITS(told, 3);
        VERIFY_CONTAINS(told.replyText(), "I will do this myself.");
        VERIFY_CONTAINS(told.replyText(), "handed it back, so the screen may have changed. Their note: I have paid.");
        VERIFY_EXITS(waitForExit(*stale), 3);
        VERIFY_EXITS(waitForExit(*look), 0);
        VERIFY_EXITS(m_engine.act(m_id, typing("touch handed-back\n")), 0);
        QVERIFY(appears("handed-back") && isAbsent("stale") && isAbsent("flagged"));

        QCOMPARE(m_engine.events(m_id, "network").last().value("private"), true);
        const QFileInfoList files = QDir(m_engine.home().sessions()).entryInfoList({m_id + '*'});
        QVERIFY(files.size() > 1);
        for (const QFileInfo &file : files)
            QVERIFY2(!readFile(file.filePath(), GiB).value().contains("sesame42"), qPrintable(file.fileName()));
    }

    void inputPlannedBeforeATakeoverIsNotPerformed()
    {
        VERIFY_EXITS(m_engine.run({"takeover", m_id}), 0);
        VERIFY_EXITS(m_engine.run({"resume", m_id}), 0);
        const Ran stale = m_engine.act(m_id, typing("touch stale\n"));
        VERIFY_EXITS(stale, 3);
        VERIFY_CONTAINS(stale.replyText(), "A person took over");
    }

    void haltStopsInputAndNetwork()
    {
        const qsizetype sent = m_web->requests.size();
        const auto post = m_engine.start({"exec", m_id, "--", "curl", "-d", "amount=9", "shop.test/pay"});
        const QString request = m_engine.waitForApproval().value("id").toString();
        const auto running = start(command("touch running; sleep 600"));
        QVERIFY(appears("running"));

        VERIFY_EXITS(m_engine.run({"halt"}), 0);
        QCOMPARE(m_engine.run({"status", "--json"}).json().value("halted"), true);
        VERIFY_CONTAINS(waitForExit(*running).replyText(), "A person has stopped");
        VERIFY_CONTAINS(m_engine.run({"approve", request}).err, "it is cancelled");
        QVERIFY(waitForExit(*post).status != 0);
        VERIFY_EXITS(m_engine.act(m_id, typing("touch halted\n")), 3);
        QCOMPARE(m_engine.inGuest(m_id, "curl shop.test"), "");
        QCOMPARE(m_web->requests.size(), sent);

        VERIFY_EXITS(m_engine.act(m_id, json("{'action': 'screenshot'}")), 0);

        VERIFY_EXITS(m_engine.run({"halt", "--release"}), 0);
        QCOMPARE(m_engine.inGuest(m_id, "curl shop.test"), "hello");
        QStringList states;
        for (const QJsonObject &event : m_engine.events(m_id, "control"))
            states += event["state"].toString();
        QCOMPARE(states.last(2), QStringList({"halted", "agent"}));
        VERIFY_EXITS(m_engine.run({"rm", m_id}), 0);
    }

    void unattendedRunHasAJudgeAndLimits()
    {
        MockServer judge;
        judge->handler = [](const ReceivedRequest &request) {
            const QString text = parseJsonObject(request.body).value().value("text").toString();
            return QByteArrayList{httpReply(text.contains("odd")      ? R"({"verdict": "deny", "reason": "Too odd."})"
                                            : text.contains("garble") ? "?"
                                                                      : R"({"verdict": "allow"})")};
        };
        const QString policy =
            m_engine.writeFile("limits.toml", "extends = 'standard'\napproval.hold = 'action'\n[limits]\nactions = "
                                              "5\ncall_timeout = '20s'\nidle = '20s'\n");
        m_id = m_engine.newSandbox(
            {"--template", "minimal", "--policy", policy, "--unattended", "--judge", "http://" + judge.address()});

        VERIFY_CONTAINS(m_engine.act(m_id, command("git push")).replyText(), "this sandbox runs unattended");
        QCOMPARE(m_engine.events(m_id, "decision").value(0).value("by"), "unattended");
        VERIFY_CONTAINS(m_engine.act(m_id, command("echo odd")).replyText(), "Too odd.");
        VERIFY_CONTAINS(m_engine.act(m_id, command("echo garble")).replyText(), "judge.failed");
        VERIFY_EXITS(m_engine.act(m_id, json("{'action': 'left_click', 'coordinate': [600, 400]}")), 0);
        const QJsonObject told = parseJsonObject(judge->requests.last().body).value();
        QVERIFY(told.contains("target") && told.contains("picture"));
        VERIFY_CONTAINS(m_engine.act(m_id, command("sleep 100")).replyText(), "limits.call_timeout");
        VERIFY_CONTAINS(m_engine.act(m_id, command("true")).replyText(), "limits.actions");
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.events(m_id, "session.ended").value(0).value("reason"), "idle", 60'000);
    }

private:
    MockServer m_web;
    TestEngine m_engine;
    std::shared_ptr<RpcClient> m_window;
    QString m_id;
};

QTEST_GUILESS_MAIN(ControlTest)
#include "ControlTest.moc"
