// Judging a session again, and what a rerun does and sees.

#include "exchange/PolicyReplay.h"
#include "exchange/RerunPlan.h"
#include "exchange/ScreenDifference.h"
#include "support/TestEngine.h"
#include "support/WrittenSession.h"

#include <QGuiApplication>
#include <QPainter>

using namespace glovebox;
using namespace glovebox::test;

namespace {

constexpr auto openPolicy = "extends = 'observe'\n";

/// Each verdict as "was>now", with "?" where it is in doubt.
QString replayed(const WrittenSession &session, const QByteArray &toml)
{
    const SessionTimeline timeline = session.timeline();
    QStringList verdicts;
    for (const Rejudged &one : replayPolicy(*Policy::parse(PolicySource::fromText("new", toml)).value(), timeline))
        verdicts += (one.was ? verdictName(one.was->verdict) : "") + '>' + verdictName(one.now.verdict) +
                    (one.doubt.isEmpty() ? "" : "?");
    return verdicts.join(' ');
}

QByteArray withRule(const QByteArray &keys)
{
    return openPolicy + ("[[rule]]\nname = 'new'\n" + keys);
}

Action actionTyping(const QString &text)
{
    return actionOf(gesture::Type{UntrustedText(text)});
}

QImage deskWith(const QString &clock, const QString &line, bool showsCaret)
{
    QImage screen = filledScreen(Qt::white, {800, 600});
    QPainter painter(&screen);
    QFont font("DejaVu Sans");
    font.setPixelSize(15);
    painter.setFont(font);
    painter.drawText(620, 585, clock);
    painter.drawText(100, 200, line);
    if (showsCaret)
        painter.fillRect(100, 300, 2, 18, Qt::black);
    return screen;
}

} // namespace

class WhatIfTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void actionsAreJudgedByWhatTheRulesSaw()
    {
        WrittenSession session;
        const Action click = actionOf(gesture::Click{QPoint(1, 1)});
        session.act(click, {.texts = {{"intents", R"([{"click":"Launch rocket"}])"}}});
        session.act(click, {.verdict = "deny", .rule = "old", .texts = {{"intents", R"([{"click":"Help"}])"}}});
        session.act(click);
        session.act(click, {"ask", "model-safety-check", "approved", {{"intents", R"([{"click":"Help"}])"}}});
        QCOMPARE(replayed(session, withRule("on = 'click'\nmatch = 'rocket'\nverdict = 'ask'")),
                 "allow>ask deny>allow allow>allow? ask>ask");
        QCOMPARE(replayed(session, openPolicy + QByteArray("tools.computer = false")),
                 "allow>deny deny>deny allow>deny ask>deny");
        QCOMPARE(replayed(session, openPolicy + QByteArray("limits.actions_per_minute = 2")),
                 "allow>allow deny>allow allow>deny ask>deny");
    }

    void whatAPersonOrTheJudgeDecidedIsNoChange()
    {
        WrittenSession session;
        const qint64 seq = session.add({EventKind::Action, {}, {{"intents", R"([{"type":"rocket"}])"}}});
        session.add({.kind = EventKind::Verdict,
                     .facts = {{"verdict", "allow"}, {"rule", "new"}, {"grant", "g1"}},
                     .action = seq});
        session.act(actionTyping("a"), {"deny", "halt"});
        session.act(actionTyping("b"), {"ask", "judge", "approved"});
        QCOMPARE(replayed(session, withRule("on = 'type'\nmatch = 'rocket'\nverdict = 'ask'")),
                 "ask>ask deny>deny ask>ask");
        QCOMPARE(replayed(session, openPolicy + QByteArray("limits.actions = 2")), "ask>allow deny>deny ask>deny");
    }

    void withoutIntentsTheyAreWorkedOutFromTheGestures()
    {
        WrittenSession session;
        session.act(actionTyping("launch ro"));
        session.act(actionTyping("\n"), {"deny", "old"});
        session.act(actionTyping("cket"));
        QCOMPARE(replayed(session, withRule("on = 'type'\nmatch = 'rocket'\nverdict = 'deny'")),
                 "allow>allow deny>allow allow>deny");
    }

    void tabAndEnterInOneStepAreAnUnreadableTarget()
    {
        WrittenSession session;
        session.act(actionTyping("a\t\n"), {"deny", "clicks.unreadable"});
        QCOMPARE(replayed(session, openPolicy + QByteArray("clicks.unreadable = 'deny'")), "deny>deny");
        QCOMPARE(replayed(session, openPolicy), "deny>allow");
    }

    void queryThatWasTooLongToLogStaysDenied()
    {
        const QByteArray own = "extends = 'standard'\nnetwork.allow = ['good.test']";
        WrittenSession session({{"policy_text", own}});
        session.request("GET https://good.test/", "deny", "request.malformed");
        QCOMPARE(replayed(session, own), "deny>deny?");
    }

    void callsAreCountedInOrder()
    {
        WrittenSession session({{"policy_text", openPolicy}});
        for (const char *amount : {"5", "5000", "6", "7", "(hidden)"})
            session.request("POST https://bank.test/pay", "allow", "network.default",
                            json(formatted("[{'name':'amount','value':'%1'}]", amount)));
        session.request("POST as DELETE https://bank.test/pay", "allow", "network.default");
        QCOMPARE(replayed(session, withRule("on = 'request'\nhost = 'bank.test'\npath = '/pay'\nverdict = "
                                            "'allow'\nmax_calls = 2\nrequire = { amount = '<=100' }")),
                 "allow>allow allow>deny allow>allow allow>deny allow>deny? allow>deny");
        VERIFY_CONTAINS(replayed(session, withRule("on = 'request'\nmethod = 'DELETE'\nverdict = 'ask'")),
                        "allow>allow allow>ask");
    }

    void trafficKeepsItsVerdictUnderItsOwnPolicy()
    {
        const QByteArray own = "extends = 'standard'\nnetwork.allow = ['good.test']\nnetwork.deny = ['bad.test']";
        WrittenSession session({{"policy_text", own}});
        session.request("GET https://good.test/", "allow", "network.allow");
        session.request("GET https://bad.test/", "deny", "network.deny");
        session.request("GET https://granted.test/", "allow", "grant");
        session.request("GET https://refused.test/", "deny", "network.default");
        session.request("GET https://pictures.test/", "allow", "network.page_hosts");
        session.request("POST https://beacon.test/", "deny", "network.deny_background");
        session.request("GET https://good.test/", "deny", "secret.unencrypted");
        QCOMPARE(replayed(session, own), "allow>allow deny>deny ask>ask ask>ask allow>allow deny>deny deny>deny");
        QCOMPARE(replayed(session, openPolicy),
                 "allow>allow deny>allow ask>allow ask>allow allow>allow deny>allow deny>deny");
        QCOMPARE(replayed(session, "extends = 'locked'"),
                 "allow>deny deny>deny ask>deny ask>deny allow>deny deny>deny deny>deny");
    }

    void whatWasNotReadIsInDoubt()
    {
        WrittenSession session({{"policy_text", openPolicy}});
        session.add(
            {EventKind::Network, {{"protocol", "tls"}, {"port", 443}, {"verdict", "allow"}}, {{"host", "bank.test"}}});
        const qint64 seq = session.add({EventKind::Transfer,
                                        {{"type", "files"}, {"direction", "from_guest"}, {"bytes", 5000}},
                                        {{"files", "00 5000 my keys.pem"}}});
        session.add({.kind = EventKind::Verdict, .facts = {{"verdict", "allow"}}, .action = seq});
        session.act(actionOf(gesture::Carry{.content = "a rocket"}));
        QCOMPARE(replayed(session, withRule("on = 'request'\nhost = 'bank.test'\nverdict = 'deny'")),
                 "allow>allow? allow>allow allow>allow");
        QCOMPARE(replayed(session, withRule("on = 'file'\nmatch = 'my keys'\nverdict = 'ask'")),
                 "allow>allow allow>ask? allow>allow");
        QCOMPARE(replayed(session, withRule("on = 'clipboard'\nmatch = 'rocket'\nverdict = 'deny'")),
                 "allow>allow allow>allow allow>deny");
        QCOMPARE(replayed(session, openPolicy + QByteArray("files.max_size = '1KiB'")),
                 "allow>allow allow>deny allow>allow");
    }

    void theCommandReadsFormatOneAndImports()
    {
        const TestEngine engine;
        const QString closed = engine.writeFile("closed.toml", "tools.computer = false");
        const Ran old = engine.run({"policy", "replay", closed, QFINDTESTDATA("expected/session-v1.sqlite"), "--json"});
        VERIFY_EXITS(old, 0);
        QCOMPARE(old.json()["rule"], "tools.computer");

        const QString id = engine.run({"import", QFINDTESTDATA("trajectories/traj.jsonl")}).out.trimmed();
        const Ran ran =
            engine.run({"policy", "replay",
                        engine.writeFile("new.toml", withRule("on = 'key'\nmatch = 'Enter'\nverdict = 'ask'")), id});
        VERIFY_CONTAINS(QString(ran.out).simplified(), "- ask new Type \"Grüße\", then press Return");
        VERIFY_CONTAINS(ran.err, "1 of 5 verdicts would change.");
        VERIFY_CONTAINS(ran.err, "Not certain for 1: The action cannot be read");
    }

    void aRerunRepeatsOnlyWhatHappened()
    {
        WrittenSession session;
        session.act(actionOf(gesture::SetKeys{*parseChord("ctrl"), true}, gesture::SetButton{QPoint(5, 5), true}));
        session.act(actionTyping("no"), {"ask", "rule", "denied"});
        session.act(actionOf(gesture::Click{QPoint(1, 1)}, gesture::Click{QPoint(2, 2)}),
                    {"ask", "model-safety-check", "approved"});
        session.add({EventKind::Exec, {}, {{"command", "id"}}});
        session.add({EventKind::Action, {}, {{"gestures", R"([{"type":"screenshot"}])"}}});
        session.act(actionOf(gesture::Carry{UntrustedText("/tmp/a"), "content"}));
        session.add({EventKind::Exec, {{"redacted", true}}, {{"command", "echo [redacted]"}}});
        session.add({EventKind::Rewind, {{"name", "redacted-away"}}});
        const SessionTimeline timeline = session.timeline();
        const std::vector<RerunStep> steps = planRerun(timeline, false);
        QCOMPARE(steps.size(), 8U);
        VERIFY_CONTAINS(steps[7].skipped, "does not hold the checkpoint");
        QCOMPARE(steps[1].skipped, "It was refused.");
        QCOMPARE(steps[1].actions, (std::vector{json("[{'type':'mouse_up','points':[[0,0]]}]").toArray(),
                                                json("[{'type':'key_up','keys':'ctrl'}]").toArray()}));
        QVERIFY(steps[2].needsConfirmation && steps[2].actions.size() == 2);
        VERIFY_CONTAINS(steps[3].skipped, "--exec");
        VERIFY_CONTAINS(steps[4].skipped, "not known");
        VERIFY_CONTAINS(steps[5].skipped, "not the file");
        VERIFY_CONTAINS(planRerun(timeline, true)[6].skipped, "redacted");
        QCOMPARE(planRerun(timeline, true)[3].skipped, "");
    }

    void someoneElsesSessionCannotPickATemplateWithLogins()
    {
        WrittenSession foreign({}, {{"template", "bank"}});
        foreign.act(actionTyping("pay"));
        const Ran ran = TestEngine().run({"rerun", foreign.end()});
        VERIFY_EXITS(ran, 2);
        VERIFY_CONTAINS(ran.err, "Choose a template with --template");
    }

    void aCaretAndAClockAreNoDifferenceButADigitIs()
    {
        const auto reader = TextReader::load();
        VERIFY_OK(reader);
        const QImage recorded = deskWith("Mon 2 Mar 09:41", "Total: 100 EUR", true);
        const auto differences = [&](const QImage &present, const QList<QRect> &ignored = {}) {
            return screenDifferences(recorded, present, ignored, **reader);
        };
        QCOMPARE(differences(deskWith("Mon 2 Mar 09:42", "Total: 100 EUR", false)), QList<QRect>());
        QCOMPARE(differences(deskWith("Fri 17 Apr 23:05", "Total: 100 EUR", true)), QList<QRect>());
        QVERIFY(!differences(deskWith("Battery is empty", "Total: 100 EUR", true)).isEmpty());

        const QImage dearer = deskWith("Mon 2 Mar 09:42", "Total: 900 EUR", false);
        const QRect digit(135, 185, 25, 20);
        const QList<QRect> found = differences(dearer);
        QCOMPARE(found.size(), 1);
        QVERIFY(digit.contains(found.first()));
        QCOMPARE(differences(dearer, {digit}), QList<QRect>());

        const QImage small = recorded.scaled(600, 450, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
        QCOMPARE(screenDifferences(small, recorded, {}, **reader), QList<QRect>());
        QVERIFY(digit.contains(
            screenDifferences(small, deskWith("Mon 2 Mar 09:41", "Total: 900 EUR", true), {}, **reader).value(0)));
    }
};

int main(int argc, char *argv[])
{
    // Fonts need a platform.
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QGuiApplication application(argc, argv);
    WhatIfTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "WhatIfTest.moc"
