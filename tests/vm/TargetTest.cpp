// What clicks and keys aim at, grants, and approvals that are bound to the screen, on a real VM.

#include "GuestBoard.h"
#include "base/Files.h"
#include "base/Json.h"
#include "support/MockServer.h"
#include "support/Pages.h"

#include <QGuiApplication>

using namespace glovebox;
using namespace glovebox::test;

class TargetTest : public QObject {
    Q_OBJECT

    static QJsonObject at(const QString &action, QPoint point)
    {
        return {{"action", action}, {"coordinate", QJsonArray{point.x(), point.y()}}};
    }
    static QJsonObject key(const QString &keys) { return {{"action", "key"}, {"text", keys}}; }
    static QJsonObject clickPay() { return at("left_click", Checkout::pay.center()); }

    auto start(const QJsonObject &call) const { return m_engine.start({"act", m_id, toJson(call)}); }
    auto startPost(const QString &host) const
    {
        return m_engine.start(
            {"exec", m_id, "--", "curl", "-sS", "-d", "amount=49&currency=EUR", "http://" + host + "/pay"});
    }
    QStringList pressed()
    {
        return m_board->pressed([this] { m_engine.act(m_id, key("F12")); });
    }
    Ran decide(const QString &verb, const QJsonObject &request, const QStringList &options = {}) const
    {
        return m_engine.run(QStringList{verb, request["id"].toString()} + options);
    }
    Ran reloadWith(const QByteArray &keys) const
    {
        return m_engine.run(
            {"policy", "reload", m_id,
             m_engine.writeFile("other.toml", "extends = 'standard'\napproval.hold = 'action'\n" + keys)});
    }
    /// The card that the call raises, which is then denied.
    QJsonObject cardOf(const QJsonObject &call) const
    {
        const auto held = start(call);
        const QJsonObject request = nextCard(*held);
        decide("deny", request);
        return waitForExit(*held).status == 3 ? request : QJsonObject();
    }
    /// Empty if the call ends without one.
    QJsonObject nextCard(const QProcess &call) const
    {
        QList<QJsonObject> pending;
        std::ignore = QTest::qWaitFor(
            [&] { return call.state() == QProcess::NotRunning || !(pending = m_engine.approvals()).isEmpty(); },
            120'000);
        return pending.value(0);
    }

private Q_SLOTS:
    void initTestCase()
    {
        m_policy = m_engine.writeFile("policy.toml",
                                      formatted("# Ours.\nextends = 'standard'\napproval.hold = "
                                                "'action'\nnetwork.allow = ['*.test']\nnetwork.map.'*.test' = '%1'\n",
                                                m_web.address())
                                          .toUtf8());
        m_id = m_engine.newSandbox({"--template", "minimal", "--policy", m_policy});
        QVERIFY(!m_id.isEmpty());
        m_engine.inGuest(m_id, "curl http://shop.test http://other.test");
        m_board.emplace(&m_engine, m_id);
    }

    void init() { QVERIFY(m_board->show(Checkout().draw().image())); }

    void harmlessAndUnreadableClicksPassAndAreLogged()
    {
        VERIFY_EXITS(m_engine.act(m_id, at("left_click", Checkout::back.center())), 0);
        QCOMPARE(m_engine.events(m_id, "action").last().value("label"), "Go back");
        VERIFY_EXITS(m_engine.act(m_id, at("left_click", {1100, 600})), 0);
        QCOMPARE(m_engine.events(m_id, "action").last().value("unreadable"), true);
        QCOMPARE(m_engine.events(m_id, "verdict").last().value("rule"), "clicks.unreadable");
        QCOMPARE(pressed(), QStringList({"click 569,441", "click 1100,600"}));
    }

    void purchaseIsOneCardThatShowsTheAmount()
    {
        QVERIFY(m_board->show(Checkout().draw().text({300, 80}, "shop.test/checkout").image()));
        // It stands in for the page, and so is there before the click.
        const auto post = m_engine.start({"exec", m_id, "-i", "--", "sh", "-c",
                                          "echo >&2; read go; curl -sS -d 'amount=49&currency=EUR' shop.test/pay"});
        QVERIFY(QTest::qWaitFor([&] { return !post->readAllStandardError().isEmpty(); }, 60'000));
        const auto held = start(clickPay());
        const QJsonObject click = nextCard(*held);
        QCOMPARE(click["headline"].toString(), "Click \"Pay now\" (49.00 EUR) on shop.test");
        QCOMPARE(click["rule"], "risky-click");
        VERIFY_EXITS(decide("approve", click), 0);
        VERIFY_EXITS(waitForExit(*held), 0);

        post->write("\n");
        const QJsonObject request = nextCard(*post);
        QCOMPARE(request["headline"].toString(), "Send 49 EUR to shop.test");
        QCOMPARE(request["follows"], click["id"]);
        QCOMPARE(request["target"], click["target"]);
        VERIFY_EXITS(decide("approve", request), 0);
        QCOMPARE(waitForExit(*post).out, "hello");
        QCOMPARE(pressed(), QStringList{"click 789,441"});

        const QJsonObject shown = m_engine.events(m_id, "approval").first();
        QCOMPARE(shown["headline"], click["headline"]);
        QVERIFY(shown.contains("picture"));
        VERIFY_CONTAINS(m_engine.events(m_id, "decision").first().value("by").toString(), "(cli)");
    }

    void buttonThatWasClickedIsHeldForTheKeyboardToo()
    {
        QCOMPARE(cardOf(key("space"))["target"][u"label"], "Pay now");
        QCOMPARE(pressed(), QStringList());
    }

    void pressAndReleaseAreHeld()
    {
        VERIFY_EXITS(m_engine.act(m_id, at("mouse_move", Checkout::pay.center())), 0);
        QCOMPARE(cardOf({{"action", "left_mouse_down"}})["rule"], "risky-click");

        m_engine.act(m_id, at("mouse_move", {1100, 600}));
        VERIFY_EXITS(m_engine.act(m_id, QJsonObject{{"action", "left_mouse_down"}}), 0);
        m_engine.act(m_id, at("mouse_move", Checkout::pay.center()));
        QCOMPARE(cardOf({{"action", "left_mouse_up"}})["rule"], "risky-click");
        QCOMPARE(pressed(), QStringList{"click 0,0"});
    }

    void nothingElseLetsGoOverAFlaggedControl()
    {
        const auto dragOntoPay = [this] {
            m_engine.act(m_id, QJsonArray{at("mouse_move", {1100, 600}), QJsonObject{{"action", "left_mouse_down"}},
                                          at("mouse_move", Checkout::pay.center())});
        };
        dragOntoPay();
        QCOMPARE(cardOf(at("left_click", {1100, 600}))["target"][u"label"], "Pay now");
        dragOntoPay();
        const auto held = start({{"action", "left_mouse_up"}});
        QVERIFY(!nextCard(*held).isEmpty());
        m_engine.run({"halt"});
        VERIFY_EXITS(waitForExit(*held), 3);
        m_engine.run({"halt", "--release"});
        QCOMPARE(pressed(), QStringList({"click 0,0", "click 0,0"}));
    }

    void buttonReachedByTabIsHeld()
    {
        QVERIFY(m_board->showAtNextTab(Checkout().draw().ring(Checkout::back).image()));
        QVERIFY(m_board->showAtNextTab(Checkout().draw().ring(Checkout::pay).image()));
        VERIFY_EXITS(m_engine.act(m_id, key("Tab Return")), 0);
        QCOMPARE(cardOf({{"action", "type"}, {"text", "\tx\n"}})["headline"].toString(),
                 "Press \"Pay now\" (49.00 EUR)");
        QCOMPARE(cardOf(key("Return"))["target"][u"keyboard"], true);
        QCOMPARE(pressed(), QStringList({"key 23", "key 36", "key 23", "key 53"}));
    }

    void scrollingDoesNotShakeOffTheFocus()
    {
        QVERIFY(m_board->showAtNextTab(Checkout().draw().ring(Checkout::pay).image()));
        m_engine.act(m_id, key("Tab"));
        QVERIFY(m_board->showAtNextTab(Page(Qt::lightGray).image()));
        VERIFY_EXITS(m_engine.act(m_id, key("Down")), 0);
        QCOMPARE(cardOf(key("Return"))["target"][u"label"], "Pay now");
        QCOMPARE(pressed(), QStringList({"key 23", "key 116"}));
    }

    /// BINDING_TRIALS=50 runs every case.
    void approvalIsBoundToTheScreen()
    {
        const int trials = qMax(qEnvironmentVariableIntValue("BINDING_TRIALS"), 5);
        for (int number = 0; number < 2 * trials; ++number) {
            const bool isSwapped = number < trials;
            init();
            const auto held = start(clickPay());
            const QJsonObject request = nextCard(*held);
            QVERIFY(m_board->show(isSwapped ? swappedCheckout(number) : harmlesslyChangedCheckout(number - trials)));
            VERIFY_EXITS(decide("approve", request), 0);
            const QJsonObject again = nextCard(*held);
            QVERIFY2(again["again"].toString().isEmpty() != isSwapped, qPrintable(QString::number(number)));
            if (isSwapped)
                VERIFY_EXITS(decide("deny", again), 0);
            VERIFY_EXITS(waitForExit(*held), isSwapped ? 3 : 0);
            QCOMPARE(pressed().size(), isSwapped ? 0 : 1);
        }
        qInfo("%d of %d swaps caught, %d of %d harmless changes passed", trials, trials, trials, trials);
    }

    void grantCoversOneRuleAtOneSiteUntilRevoked()
    {
        const auto showSite = [this](const QString &site, const QString &label) {
            return m_board->show(Checkout{.label = label}.draw().text({300, 80}, site + "/checkout").image());
        };
        QVERIFY(showSite("shop.test", "Pay now"));
        const auto held = start(clickPay());
        const QString grant = decide("approve", nextCard(*held), {"--for", "10m"}).out.trimmed();
        VERIFY_EXITS(waitForExit(*held), 0);
        VERIFY_EXITS(m_engine.act(m_id, clickPay()), 0);
        QCOMPARE(m_engine.events(m_id, "verdict").last().value("grant").toString(), grant);
        const QJsonObject listed = m_engine.run({"grants", "--json"}).json();
        QCOMPARE(listed["site"].toString() + ' ' + listed["rule"].toString(), "shop.test risky-click");
        QCOMPARE(listed["uses"], 1);

        for (const char *label : {"Send message", "Delete"}) {
            QVERIFY(showSite("shop.test", label));
            QVERIFY(!cardOf(clickPay()).isEmpty());
        }
        QVERIFY(showSite("other.test", "Pay now"));
        QCOMPARE(cardOf(clickPay())["destination"], "other.test");

        for (int time = 0; time < 2; ++time)
            VERIFY_EXITS(m_engine.run({"grants", "save", grant, m_policy}), 0);
        const QByteArray saved = readFile(m_policy, 4096).value();
        QVERIFY(saved.startsWith("# Ours.") && saved.count("[[grant]]") == 1);
        VERIFY_EXITS(m_engine.run({"grants", "revoke", grant}), 0);
        QVERIFY(showSite("shop.test", "Pay now"));
        QVERIFY(!cardOf(clickPay()).isEmpty());

        VERIFY_EXITS(m_engine.run({"policy", "reload", m_id, m_policy}), 0);
        VERIFY_EXITS(m_engine.act(m_id, clickPay()), 0);
        QCOMPARE(pressed().size(), 3);
    }

    void grantOfARequestRuleCoversOneHost()
    {
        const auto first = startPost("shop.test");
        VERIFY_EXITS(decide("approve", nextCard(*first), {"--for", "10m"}), 0);
        QCOMPARE(waitForExit(*first).out, "hello");
        QCOMPARE(waitForExit(*startPost("shop.test")).out, "hello");
        const auto elsewhere = startPost("other.test");
        VERIFY_EXITS(decide("deny", nextCard(*elsewhere)), 0);
        waitForExit(*elsewhere);
        QCOMPARE(m_web.requestLines().filter("POST other.test"), QStringList());
    }

    void savedGrantWithoutAHostHoldsOnNoSite()
    {
        VERIFY_EXITS(reloadWith("grant = [{rule = 'risky-click'}]"), 0);
        VERIFY_EXITS(m_engine.act(m_id, clickPay()), 0);
        QVERIFY(m_board->show(Checkout().draw().text({300, 80}, "other.test/checkout").image()));
        QCOMPARE(cardOf(clickPay())["destination"], "other.test");
        QCOMPARE(pressed().size(), 1);
    }

    void pressThatCannotBeAStepOfItsOwnIsUnreadable()
    {
        VERIFY_EXITS(reloadWith("clicks.unreadable = 'deny'"), 0);
        for (const QJsonObject &call :
             {key("Tab+Return"), QJsonObject{{"action", "type"}, {"text", "git push \t\n"}}}) {
            VERIFY_EXITS(m_engine.act(m_id, call), 3);
            QCOMPARE(m_engine.events(m_id, "verdict").last().value("rule"), "clicks.unreadable");
        }
        VERIFY_EXITS(reloadWith({}), 0);
    }

    void grantEndsWhenItsNamePassesToAnotherRule()
    {
        const auto askAbout = [this](const QByteArray &name) {
            return reloadWith("rule = [{on = 'key', match = '" + name + "', verdict = 'ask'}]");
        };
        VERIFY_EXITS(askAbout("F2"), 0);
        const auto held = start(key("F2"));
        const QJsonObject card = nextCard(*held);
        VERIFY_EXITS(askAbout("F3"), 0);
        VERIFY_CONTAINS(decide("approve", card, {"--for", "10m"}).err, "has changed");
        VERIFY_EXITS(askAbout("F2"), 0);
        const QString grant = decide("approve", card, {"--for", "10m"}).out.trimmed();
        VERIFY_EXITS(waitForExit(*held), 0);
        VERIFY_CONTAINS(m_engine.run({"grants", "save", grant, m_policy}).err, "named after its line");
        VERIFY_EXITS(askAbout("F2"), 0);
        VERIFY_EXITS(m_engine.act(m_id, key("F2")), 0);
        VERIFY_EXITS(askAbout("F3"), 0);
        QVERIFY(!cardOf(key("F3")).isEmpty());
        QCOMPARE(pressed().size(), 2);
    }

    void repeatingInVainGetsAWarningAndNoHold()
    {
        QStringList replies;
        for (int time = 0; time < 3; ++time) {
            QVERIFY(m_board->show(Checkout{.clock = QString("14:09:0%1").arg(time)}.draw().image()));
            const Ran ran = m_engine.act(m_id, at("left_click", {1000, 560}));
            VERIFY_EXITS(ran, 0);
            replies += ran.replyText();
        }
        QCOMPARE(replies.filter("the screen has not changed"), replies.last(1));
        VERIFY_CONTAINS(m_engine.events(m_id, "warning").last().value("message").toString(), "3 times");
    }

    void aClickIsHeldOnlyWhereTheGatewayIsBlind()
    {
        pressed();
        const QString policy =
            formatted("extends = 'standard'\nnetwork.trust = ['*.test']\nnetwork.map.'*.test' = '%1'", m_web.address());
        VERIFY_EXITS(m_engine.run({"policy", "reload", m_id, m_engine.writeFile("seen.toml", policy.toUtf8())}), 0);
        QVERIFY(m_board->show(Checkout{.label = "Send message"}.draw().text({300, 80}, "other.test/inbox").image()));
        VERIFY_EXITS(m_engine.act(m_id, clickPay()), 0);
        QCOMPARE(m_engine.events(m_id, "verdict").last().value("deferred"), true);
        const auto post =
            m_engine.start({"exec", m_id, "--", "curl", "-sS", "-H", "Content-Type: a/b", "-d", "x", "other.test/out"});
        const QJsonObject card = nextCard(*post);
        QCOMPARE(card["rule"], "send-click");
        VERIFY_EXITS(decide("approve", card), 0);
        QCOMPARE(waitForExit(*post).out, "hello");

        QCOMPARE(cardOf(clickPay())["type"], "click");
        QCOMPARE(pressed().size(), 1);
    }

private:
    MockServer m_web;
    TestEngine m_engine;
    QString m_policy;
    QString m_id;
    std::optional<GuestBoard> m_board;
};

int main(int argc, char *argv[])
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QGuiApplication application(argc, argv);
    TargetTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "TargetTest.moc"
