// Policy, approval and the log, through the commands, on a real VM.

#include "base/Ids.h"
#include "base/Json.h"
#include "record/Chain.h"
#include "record/Event.h"
#include "record/SessionReader.h"
#include "support/TestEngine.h"

#include <QRegularExpression>

using namespace glovebox;
using namespace glovebox::test;

class ApprovalTest : public QObject {
    Q_OBJECT

    static QJsonObject typing(const QString &text) { return {{"action", "type"}, {"text", text}}; }
    std::unique_ptr<QProcess> startTyping(const QString &text)
    {
        return m_engine.start({"act", m_id, toJson(typing(text))});
    }

    /// The files that typed commands have made, once the terminal has caught up.
    QString madeFiles()
    {
        m_engine.act(m_id, typing("touch ~/caught-up\n"));
        return m_engine
            .inGuest(
                m_id,
                "for i in $(seq 300); do rm caught-up && break; sleep 0.1; done 2>/dev/null; ls made; rm -f made/*")
            .simplified();
    }

    /// The kinds of the events of the latest action that typed `text`.
    QString storyOf(const QString &text)
    {
        QStringList timeline;
        QJsonValue action;
        for (const QJsonObject &event : m_engine.events(m_id)) {
            if (event["kind"] == "action" && event["text"] == text) {
                action = event["seq"];
                timeline.clear();
            } else if (event["action"] == action) {
                timeline += event["verdict"].toString(
                    event["state"].toString(event["status"].toString(event["kind"].toString())));
            }
        }
        return timeline.join(' ');
    }

private Q_SLOTS:
    void initTestCase()
    {
        m_engine.writeFile(
            "base.toml",
            "extends = 'locked'\n[[rule]]\nname = 'never'\non = 'type'\nmatch = 'forbidden'\nverdict = 'deny'\n");
        const QString policy = m_engine.writeFile(
            "policy.toml", "extends = 'base.toml'\n"
                           "[[rule]]\nname = 'careful'\non = 'type'\nmatch = 'flagged'\nverdict = 'ask'\n"
                           "[[rule]]\nname = 'upload'\non = 'command'\nmatch = 'curl'\nverdict = 'deny'\n");
        m_id = m_engine.newSandbox(
            {"--template", "minimal", "--policy", policy, "--task", "Try \x1b[2J things", "--label", "a,[b]"});
        QVERIFY(!m_id.isEmpty());
        m_engine.act(m_id, typing("mkdir made; cd made\n"));
    }

    void heldActionDoesNothingUntilApproved()
    {
        const auto held = startTyping("touch flagged\n");
        const QJsonObject request = m_engine.waitForApproval();
        QCOMPARE(request["sandbox"].toString(), m_id);
        QCOMPARE(request["rule"].toString(), "careful");
        QCOMPARE(m_engine.inGuest(m_id, "sleep 1; ls made; echo checked"), "checked\n");
        VERIFY_EXITS(m_engine.act(m_id, json("{'action': 'screenshot'}")), 0);
        QCOMPARE(storyOf("touch flagged\n"), "ask approval");
        VERIFY_CONTAINS(m_engine.run({"log", m_id}).out, "outcome unknown");
        VERIFY_CONTAINS(m_engine.run({"approvals"}).out, "Try \\u{1b}[2J things");

        VERIFY_EXITS(m_engine.run({"approve", request["id"].toString()}), 0);
        VERIFY_EXITS(waitForExit(*held), 0);
        QCOMPARE(madeFiles(), "flagged");
        QCOMPARE(storyOf("touch flagged\n"), "ask approval approved done");
        VERIFY_CONTAINS(m_engine.run({"deny", request["id"].toString()}).err, "no longer pending; it is approved");
    }

    void approvalIsSpentOnceAndRefusalCarriesTheNote()
    {
        const auto held = startTyping("touch flagged\n");
        VERIFY_EXITS(
            m_engine.run({"deny", m_engine.waitForApproval().value("id").toString(), "--note", "Use %1 instead."}), 0);
        const Ran refused = waitForExit(*held);
        VERIFY_EXITS(refused, 3);
        QVERIFY(refused.json().value("is_error").toBool());
        VERIFY_CONTAINS(refused.replyText(), "Their note: Use %1 instead.");
        QCOMPARE(madeFiles(), "");
        QCOMPARE(storyOf("touch flagged\n"), "ask approval denied refused");
    }

    void inheritedRuleAndCommandRuleDeny()
    {
        VERIFY_EXITS(m_engine.act(m_id, typing("touch forbidden\n")), 3);
        VERIFY_EXITS(
            m_engine.act(m_id, json("{'type': 'tool_use', 'name': 'bash', 'input': {'command': 'touch made/curl'}}")),
            3);
        QCOMPARE(madeFiles(), "");
        QCOMPARE(storyOf("touch forbidden\n"), "deny refused");
    }

    void textSplitOverCallsIsStillSeen()
    {
        VERIFY_EXITS(m_engine.act(m_id, typing("touch forbi")), 0);
        VERIFY_EXITS(m_engine.act(m_id, json("{'action': 'key', 'text': 'd'}")), 0);
        VERIFY_EXITS(m_engine.act(m_id, typing("den\n")), 3);
        m_engine.act(m_id, typing("\n"));
        QCOMPARE(madeFiles(), "forbid");
    }

    void otherInputWithdrawsAnAbandonedRequest()
    {
        const auto held = startTyping("touch flagged-2\n");
        const QString request = m_engine.waitForApproval().value("id").toString();
        held->kill();
        waitForExit(*held);
        QCOMPARE(madeFiles(), "");
        VERIFY_CONTAINS(m_engine.run({"approve", request}).err, "it is cancelled");
        QTRY_COMPARE(storyOf("touch flagged-2\n"), "ask approval cancelled refused");
    }

    void resentTurnWithoutIdsRepeatsNothing()
    {
        const QJsonArray turn{typing("mktemp -p . onceXXX\n"), typing("touch flagged\n")};
        const auto first = m_engine.start({"act", m_id, toJson(turn)});
        const QString request = m_engine.waitForApproval().value("id").toString();
        first->kill();
        waitForExit(*first);
        VERIFY_EXITS(m_engine.run({"approve", request}), 0);
        VERIFY_EXITS(m_engine.act(m_id, turn), 0);
        QVERIFY(QRegularExpression("^flagged once...$").match(madeFiles()).hasMatch());
    }

    void batchStopsAtItsFirstRefusal()
    {
        const auto type = [](const QString &name) {
            return QJsonObject{{"type", "type"}, {"text", "touch " + name + '\n'}};
        };
        const Ran ran =
            m_engine.act(m_id, QJsonObject{{"type", "computer_call"},
                                           {"call_id", "c"},
                                           {"actions", QJsonArray{type("one"), type("forbidden"), type("three")}}});
        VERIFY_EXITS(ran, 3);
        VERIFY_CONTAINS(ran.err, "Stopped at action 2 of 3");
        QCOMPARE(ran.json().value("type").toString(), "computer_call_output");
        QCOMPARE(madeFiles(), "one");
    }

    void logHoldsThePictureThatTheAgentGot()
    {
        const Ran reply = m_engine.act(m_id, json("{'action': 'screenshot'}"));
        const QByteArray png =
            QByteArray::fromBase64(reply.json().value("content")[0][u"source"][u"data"].toString().toLatin1());
        auto reader = SessionReader::open(sessionPath(m_engine.home().sessions(), m_id)).value();
        const QString hash = m_engine.events(m_id, "result").last().value("picture").toString();
        QCOMPARE(hash, hexDigest({png}));
        QCOMPARE(reader.image(hash).value(), QImage::fromData(png));
        QCOMPARE(m_engine.run({"sessions", "--json"}).json().value("labels"), json("['a,[b]']"));
    }

    void actionIsNotPerformedWhileTheLogCannotBeWritten()
    {
        {
            auto blocker =
                Database::open(sessionPath(m_engine.home().sessions(), m_id), Database::Mode::Create).value();
            VERIFY_OK(blocker.execute("BEGIN IMMEDIATE"));
            const Ran ran = m_engine.act(m_id, typing("touch unrecorded\n"));
            VERIFY_EXITS(ran, 1);
            VERIFY_CONTAINS(ran.replyText(), "Not performed. The session's log cannot be written");
        }
        QCOMPARE(madeFiles(), "");
    }

    void removingTheSandboxCancelsItsRequest()
    {
        const auto held = startTyping("touch flagged-3\n");
        QVERIFY(!m_engine.waitForApproval().isEmpty());
        VERIFY_EXITS(m_engine.run({"rm", m_id}), 0);
        VERIFY_CONTAINS(waitForExit(*held).replyText(), "The sandbox ended.");
        QVERIFY(m_engine.approvals().isEmpty());
        QCOMPARE(storyOf("touch flagged-3\n"), "ask approval cancelled refused");
    }

    void unansweredRequestExpiresAndLifetimeEnds()
    {
        const QString policy =
            m_engine.writeFile("short.toml", "[limits]\nlifetime = '15s'\n[approval]\nexpires = '17s'\n"
                                             "[[rule]]\nname = 'all'\non = 'key'\nverdict = 'ask'\n");
        m_id = m_engine.newSandbox({"--template", "minimal", "--policy", policy});
        // The lifetime stands still while a person is waited for.
        const Ran ran = m_engine.act(m_id, typing("late\n"));
        VERIFY_EXITS(ran, 3);
        QCOMPARE(storyOf("late\n"), "ask approval expired refused");
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.events(m_id, "session.ended").value(0).value("reason").toString(),
                                  "lifetime", 60'000);
    }

private:
    TestEngine m_engine;
    QString m_id;
};

QTEST_GUILESS_MAIN(ApprovalTest)
#include "ApprovalTest.moc"
