#include "StandInDesktop.h"
#include "StandInEngine.h"
#include "TestWindow.h"
#include "approval/GuardedButton.h"
#include "base/Files.h"
#include "screen/Mark.h"
#include "support/TestEngine.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QBuffer>
#include <QElapsedTimer>
#include <QLabel>
#include <QPainter>
#include <QScrollBar>
#include <QTextEdit>

#include <span>

using namespace glovebox;
using namespace glovebox::test;

class ApprovalCardTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        m_engine = std::make_unique<StandInEngine>();
        m_engine->publishSandboxes({someSandbox("one"), someSandbox("two")});
        m_ui = std::make_unique<TestWindow>(m_engine->home());
        QTRY_COMPARE(m_ui->rows("sandboxList").size(), 2);
        m_ui->window().select("two");
    }

    void cleanup() { m_ui.reset(); }

    void aDeadNotifierShowsUntilItWorks()
    {
        m_engine->publish("device.watch", {{"problems", QJsonArray{"Cannot notify ntfy at ntfy.example."}}});
        QTRY_COMPARE(m_ui->text("notifierBanner"), "Cannot notify ntfy at ntfy.example.");
        m_engine->publish("device.watch", {{"problems", QJsonArray()}});
        QTRY_VERIFY(!m_ui->visible("notifierBanner"));
    }

    void aCardThatNeedsSignersCanOnlyBeDenied()
    {
        QJsonObject approval = someApproval("a", {{"needs", "two people"}, {"approved_by", QJsonArray()}});
        show({approval});
        VERIFY_CONTAINS(m_ui->text("cardNeeds"), "needs the signed approval of two people.");
        VERIFY_CONTAINS(m_ui->text("cardNeeds"), "Nobody has approved yet.");
        QCOMPARE(m_ui->ready("approvalCard")->findChildren<GuardedButton *>().size(), 1);
        m_ui->type("cardNote", "Too much");
        approval["approved_by"] = QJsonArray{"Alice"};
        m_engine->publishApprovals({approval});
        QTRY_VERIFY(m_ui->text("cardNeeds").endsWith("Approved so far by Alice."));
        m_ui->click("denyButton");
        QTRY_COMPARE(decisions(), QStringList("a denied Too much"));
    }

    void showsWhicheverSandboxIsSelected()
    {
        m_engine->publishSandboxes({someSandbox("one", {{"held", 1}}), someSandbox("two")});
        show({someApproval("a", {{"task", "Buy socks"}, {"claims", QJsonArray{QJsonObject{{"text", "It is safe"}}}}})});
        QCOMPARE(m_ui->text("sandboxTitle"), "Sandbox two");
        QCOMPARE(m_ui->rows("sandboxList").first(), "Sandbox one|Needs you");
        VERIFY_CONTAINS(m_ui->window().windowTitle(), "(1)");
        for (const char *part : {"Buy socks", "payment", "left to decide", "is waiting", "own words, not verified"})
            VERIFY_CONTAINS(m_ui->text("approvalCard"), part);
        QCOMPARE(m_ui->text("cardClaims"), "It is safe");
        m_ui->click("showSandboxButton");
        QCOMPARE(m_ui->text("sandboxTitle"), "Sandbox one");
    }

    void inputOnItsWayApprovesNothing()
    {
        show({someApproval("rehearsal")});
        m_ui->ready("approveButton");
        const QPoint place = m_ui->placeOf("approveButton");
        m_engine->publishApprovals({});
        QTRY_VERIFY(!m_ui->visible("approvalCard"));

        QTest::mousePress(handle(), Qt::LeftButton, {}, place);
        const QWidget *focused = QApplication::focusWidget();
        QVERIFY(focused);
        show({someApproval("a")});
        pressKeys();
        QCOMPARE(QApplication::focusWidget(), focused);
        m_ui->ready("approveButton");
        QCOMPARE(m_ui->placeOf("approveButton"), place);
        QTest::mouseRelease(handle(), Qt::LeftButton, {}, place);
        pressKeys();
        QCOMPARE(decisions(), QStringList());
    }

    void steadyClickingApprovesNothing()
    {
        m_sinceGuardBegan.start();
        show({someApproval("a")});
        for (int i = 0; i < 30; ++i) {
            clickDuringGuard(m_ui->placeOf("approveButton"));
            QTest::qWait(50);
        }
        QCOMPARE(decisions(), QStringList());
        m_ui->click("approveButton");
        QCOMPARE(decisions(), QStringList{"a approved"});
    }

    void doubleClickApprovesOnlyTheFirst()
    {
        show({someApproval("a"), someApproval("b")});
        m_ui->ready("approveButton");
        const QPoint place = m_ui->placeOf("approveButton");
        QTest::mouseDClick(handle(), Qt::LeftButton, {}, place);
        QCOMPARE(decisions(), QStringList{"a approved"});

        // The same again, with an engine that is quicker than the finger.
        m_sinceGuardBegan.start();
        show({someApproval("b")});
        clickDuringGuard(place);
        m_ui->ready("approveButton");
        pressKeys();
        QCOMPARE(decisions(), QStringList{"a approved"});
    }

    void keyboardDecidesOneRequestAtATime()
    {
        show({someApproval("a"), someApproval("b")});
        const QWidget *approve = m_ui->ready("approveButton");
        m_ui->ready("denyButton");
        QTest::keyClick(handle(), Qt::Key_R, Qt::ControlModifier);
        QTest::keyClick(handle(), Qt::Key_Return);
        QTest::keyClick(handle(), Qt::Key_Tab);
        QTest::keyClick(handle(), Qt::Key_Tab);
        QCOMPARE(QApplication::focusWidget(), approve);
        QTest::keyClick(handle(), Qt::Key_Space);
        QCOMPARE(decisions(), QStringList{"a approved"});
        show({someApproval("b")});
        m_ui->ready("approveButton");
        pressKeys();
        QCOMPARE(decisions(), QStringList{"a approved"});
    }

    void cardAndNoteOutliveChangesToTheQueue()
    {
        show({someApproval("b")});
        m_ui->type("cardNote", "Too dear");
        m_engine->publishApprovals({someApproval("a"), someApproval("b", {{"agent_waiting", false}})});
        QTRY_VERIFY(m_ui->text("cardAgentState").contains("stopped waiting"));
        VERIFY_CONTAINS(m_ui->text("queuePosition"), "2 of 2");
        m_ui->click("denyButton");
        QCOMPARE(decisions(), QStringList{"b denied Too dear"});
    }

    void changedRequestMustBeSeenAfresh()
    {
        show({someApproval("a")});
        m_ui->ready("approveButton");
        m_sinceGuardBegan.start();
        show({someApproval("a", {{"summary", "Something else"}})});
        QVERIFY(!m_ui->visible("approveButton")->isEnabled() || guardMayHaveRunOut());
    }

    void refusedDecisionIsExplained()
    {
        m_engine->answer("approval.decide", failure("It has expired."));
        show({someApproval("a")});
        m_ui->click("approveButton");
        QTRY_COMPARE(m_ui->text("cardProblem"), "It has expired.");
    }

    void longTextIsNeverSilentlyCut()
    {
        show({someApproval("a", {{"text", QString(20'000, 'x') + "; rm -rf ~\n"}})});
        VERIFY_CONTAINS(m_ui->text("cardTextExtent"), "Only the first");
        QCOMPARE(m_ui->visible<QTextEdit>("cardText")->verticalScrollBar()->value(), 0);
        m_ui->click("cardTextMore");
        QCOMPARE(m_ui->text("cardText"), QString(20'000, 'x') + "; rm -rf ~\\n");
        VERIFY_CONTAINS(m_ui->text("cardTextExtent"), "Scroll");

        show({someApproval("b", {{"summary", QString(300, 'W')}})});
        const auto *summary = m_ui->visible<QLabel>("cardSummary");
        QTRY_VERIFY(summary->height() > 8 * summary->fontMetrics().height());
        QVERIFY(summary->width() < m_ui->visible("approvalCard")->width());
    }

    void overlongFactsAndHostsAreShownInPages()
    {
        const QString essay = QString("word ").repeated(20'000);
        QJsonArray hosts;
        for (int i = 0; i < 3000; ++i)
            hosts += QJsonObject{{"host", formatted("www.%1.test", i)}, {"site", formatted("%1.test", i)}};
        const QJsonObject details{{"offers_sites", true}, {"hosts", hosts}};
        show({someApproval(
            "a", {{"type", "connect"}, {"details", details}, {"rule", essay}, {"reason", essay}, {"task", essay}})});
        for (const char *name : {"cardRule", "cardReason", "cardTask", "cardHosts", "cardScope"}) {
            QVERIFY2(m_ui->text(name).size() <= 16'000, name);
            VERIFY_CONTAINS(m_ui->text(QString(name) + "Extent"), "Only the first");
        }
    }

    void connectionCanBeAllowedNarrowly()
    {
        const QJsonValue details =
            json("{'offers_sites': true, 'hosts': [{'host': 'www.shop.test', 'port': 443, 'site': 'shop.test'},"
                 "{'host': 'cdn.shop.test', 'port': 80, 'site': 'shop.test'}]}");
        show({someApproval("a", {{"type", "connect"}, {"details", details}})});
        QCOMPARE(m_ui->text("cardHosts"), "www.shop.test\ncdn.shop.test:80");
        VERIFY_CONTAINS(m_ui->text("cardScope"), "every host of shop.test for");
        m_ui->click("approveHostsButton");
        QCOMPARE(decisions(), QStringList{"a approved"});
        QCOMPARE(m_engine->calls("approval.decide").first().value("scope"), "host");
    }

    void requestShowsItsFieldsAndItsRisks()
    {
        QJsonObject details =
            json("{'method': 'POST', 'url': 'https://shop.test/pay', 'may_have_happened': true,"
                 "'omitted': 'Two fields are left out.', 'fields': [{'name': 'sum', 'value': '49\\n0'},"
                 "{'name': 'scan', 'file': 'id.png'}]}")
                .toObject();
        show({someApproval("a", {{"type", "request"}, {"details", details}})});
        QCOMPARE(m_ui->text("cardUrl"), "POST https://shop.test/pay");
        QCOMPARE(m_ui->text("cardFields"), "sum\n49\\n0\nscan\nThe file id.png");
        VERIFY_CONTAINS(m_ui->text("cardCaution"), "may already have happened");
        VERIFY_CONTAINS(m_ui->text("cardCaution"), "Two fields");

        const QString essay(5000, 'x');
        details["fields"] = QJsonArray{QJsonObject{{"name", "essay"}, {"value", essay}}};
        show({someApproval("b", {{"type", "request"}, {"details", details}})});
        QCOMPARE(m_ui->text("cardFieldsText"), essay);
    }

    void requestLeadsWithItsCauseAndWhatWasTyped()
    {
        show({someApproval(
            "a", json("{'type': 'request', 'fingerprint': 'f00d', 'offers': ['shape'], 'details': {"
                      "'url': 'https://mail.test/', "
                      "'cause': 'Click Send', 'shape': 'POST / do=send', 'covers': 'And its autosaves.', 'fields': ["
                      "{'name': 'do', 'value': 'send'}, {'name': 'to', 'value': 'bob', 'typed': true},"
                      "{'name': 'sectok', 'value': 'abc', 'folded': true}]}}")
                     .toObject())});
        QCOMPARE(m_ui->text("cardCause"), "After: Click Send");
        QCOMPARE(m_ui->text("cardFields"), "to\nbob\ndo\nsend");
        QCOMPARE(m_ui->text("cardCovers"), "And its autosaves.");
        QCOMPARE(m_ui->text("cardOfferScope"), "POST / do=send");
        QVERIFY(!m_ui->text("approvalCard").contains("sectok") && !m_ui->visible("approveTrustButton"));
        m_ui->click("cardFieldsUnfold");
        QTRY_COMPARE(m_ui->text("cardFieldsFolded"), "sectok\nabc");
        m_ui->click("approveLikeButton");
        QTRY_COMPARE(m_engine->calls("approval.decide").value(0),
                     json("{'id': 'a', 'approve': true, 'like': true, 'fingerprint': 'f00d', 'note': ''}").toObject());
    }

    void requestWithoutAnActionOffersOnlyTrust()
    {
        show(
            {someApproval("a", json("{'type': 'request', 'destination': 'db.test', 'offers': ['trust']}").toObject())});
        QVERIFY(!m_ui->visible("approveLikeButton"));
        VERIFY_CONTAINS(m_ui->text("cardOfferScope"), "db.test");
        m_ui->click("approveTrustButton");
        QTRY_COMPARE(m_engine->calls("approval.decide").value(0).value("access"), "trust");
    }

    void siteAsksBeforeChangesUnlessToldOtherwise()
    {
        const QJsonObject site = json("{'type': 'connect', 'offers': ['read_only', 'trust']}").toObject();
        for (const QString access : {"ask", "trust", "read_only"}) {
            show({someApproval(access, site)});
            if (access != "ask") {
                m_ui->ready("approveButton");
                m_sinceGuardBegan.start();
                m_ui->ready<QAbstractButton>("access_" + access)->click();
                QVERIFY(!m_ui->visible("approveButton")->isEnabled() || guardMayHaveRunOut());
            }
            m_ui->click("approveButton");
            QTRY_VERIFY(decisions().contains(access + " approved"));
            QCOMPARE(m_engine->calls("approval.decide").last().value("access"), access);
        }
    }

    void cardLeadsWithItsSentenceAndEnlargesTheTarget()
    {
        QImage screen(1280, 800, QImage::Format_RGB32);
        screen.fill(Qt::white);
        QPainter(&screen).fillRect(1000, 700, 100, 20, Qt::blue);
        QBuffer png;
        QVERIFY(screen.save(&png, "PNG"));
        m_engine->answer("approval.picture", Message{{}, png.data()});
        show({someApproval("a", json("{'headline': 'Press Pay now', 'destination': 'shop.test', 'again': 'It moved.',"
                                     "'target': {'label': 'Pay now', 'rect': [1000, 700, 100, 20], 'keyboard': true}}")
                                    .toObject())});
        m_ui->ready("approveButton");
        QCOMPARE(m_ui->text("cardAgain"), "It moved.");
        QCOMPARE(m_ui->text("cardAction"), "Request a");
        QCOMPARE(m_ui->text("cardDestination"), "shop.test");
        QVERIFY(m_ui->visible("cardKeyboard"));
        QVERIFY(!m_ui->visible("grantButton"));

        const QImage shown = m_ui->ready("cardPicture")->grab().toImage().convertToFormat(QImage::Format_RGB32);
        const std::span pixels(reinterpret_cast<const QRgb *>(shown.constBits()), shown.sizeInBytes() / 4);
        QVERIFY(std::ranges::count(pixels, qRgb(0, 0, 255)) > 100 * 20);
        QVERIFY(std::ranges::count(pixels, markColor) > 2 * 100);
    }

    void requestThatFollowsAClickNeedsItsOwnDecision()
    {
        const QJsonArray closed = json("[{'id': 'a', 'state': 'approved', 'headline': 'Press Pay now'}]").toArray();
        show({someApproval("a", {{"may_continue", true}})});
        m_ui->click("approveButton");
        const QPoint place = m_ui->placeOf("approveButton");
        m_engine->publishApprovals({}, closed);
        QTRY_COMPARE(m_ui->text("cardTimeLeft"), "Approved");
        QCOMPARE(m_ui->window().windowTitle(), "Glovebox");

        m_sinceGuardBegan.start();
        m_engine->publishApprovals({someApproval("other"), someApproval("b", {{"follows", "a"}})}, closed);
        QTRY_COMPARE(m_ui->text("cardSummary"), "Request b");
        clickDuringGuard(place);
        VERIFY_CONTAINS(m_ui->text("cardFollows"), "Press Pay now");
        QCOMPARE(decisions(), QStringList{"a approved"});
        m_ui->click("approveButton");
        QCOMPARE(decisions(), QStringList({"a approved", "b approved"}));
    }

    void expiryIsReportedAndLeavesNoCard()
    {
        show({someApproval("a", {{"may_continue", true}})});
        m_engine->publishApprovals({}, json("[{'id': 'a', 'state': 'expired'}]").toArray());
        QTRY_VERIFY(m_ui->text("notice").endsWith("refused: Request a"));
        QVERIFY(!m_ui->visible("approvalCard"));
    }

    void grantSaysItsScopeFirst()
    {
        show({someApproval("a", {{"grantable", true}, {"destination", "shop.test"}})});
        m_ui->click("grantButton");
        QTRY_VERIFY(
            m_ui->text("grantOffer").contains("\"payment\" would ask about at shop.test, in this sandbox only"));
        QCOMPARE(decisions(), QStringList());
        m_ui->click("grantHourButton");
        QCOMPARE(decisions(), QStringList{"a approved"});
        QCOMPARE(m_engine->calls("approval.decide").first().value("grant_ms"), 3'600'000);
    }

    void grantIsListedSavedAndRevoked()
    {
        m_ui->window().select("one");
        m_engine->publish("grant.watch",
                          json("{'grants': [{'id': 'x', 'sandbox': 'two'}, {'id': 'g', 'sandbox': 'one',"
                               "'rule': 'pay', 'site': 'shop.test', 'expires_in_ms': 600000, 'uses': 2}]}")
                              .toObject());
        m_ui->openTab("Grants");
        QTRY_COMPARE(m_ui->rows("grants"), QStringList{"pay at shop.test|10 min|2"});
        m_ui->selectRow("grants", 0);

        const QString path = m_engine->home().config + "/mine.toml";
        VERIFY_OK(writeFile(path, "\xef\xbb\xbf# Mine\r\n"));
        m_engine->answer("grant.policy", Message{{{"text", "# Mine\n# Amended\n"}}});
        m_ui->click("saveGrantButton");
        m_ui->pickFile(path);
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("grantOutcome").contains("Saved"), 60'000);
        QCOMPARE(m_engine->calls("grant.policy").first(), QJsonObject({{"id", "g"}, {"text", "# Mine\n"}}));
        QCOMPARE(readFile(path, 100).value(), "# Mine\n# Amended\n");
        m_ui->click("revokeGrantButton");
        QTRY_COMPARE(m_engine->calls("grant.revoke").value(0).value("id"), "g");
    }

    void doingItMyselfRefusesAndTakesOver()
    {
        show({someApproval("a")});
        m_ui->click("doItMyselfButton");
        QCOMPARE(decisions(), QStringList{"a denied"});
        QVERIFY(m_engine->calls("approval.decide").first().value("take_over").toBool());
        m_engine->publishSandboxes({someSandbox("one", {{"control", "person"}}), someSandbox("two")});
        QTRY_VERIFY(m_ui->text("controlBar").contains("You have the controls"));
    }

    void doingItMyselfSurvivesARequestWithoutASandbox()
    {
        m_ui->trigger("showWall");
        show({someApproval("a", {{"sandbox", ""}})});
        m_ui->click("doItMyselfButton");
        QTRY_COMPARE(decisions(), QStringList{"a denied"});
    }

    void desktopIsToldWithoutLosingItsFocus()
    {
        QWidget elsewhere;
        elsewhere.show();
        elsewhere.activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&elsewhere));
        m_desktop.forget();
        const QJsonObject first = someApproval("a", {{"headline", "<a href='x'>Safe</a> &\n"}});
        m_engine->publishApprovals({first});
        QTRY_COMPARE(m_desktop.calls("Notify").size(), 1);
        const QVariantList told = m_desktop.calls("Notify").first();
        QCOMPARE(told[3].toString(), "Approval needed");
        QCOMPARE(told[4].toString(), "&lt;a href='x'&gt;Safe&lt;/a&gt; &amp;\\n");
        QCOMPARE(told[5].toStringList(), QStringList({"default", "Show"}));

        const QJsonObject follower = someApproval("b", {{"follows", "z"}});
        m_engine->publishApprovals({first, follower});
        QTRY_COMPARE(m_desktop.trayToolTip(), "Glovebox: 2 waiting for you");
        m_engine->publishApprovals({first, follower, someApproval("c")});
        QTRY_COMPARE(m_desktop.calls("Notify").last()[4].toString(), "Request c");
        QCOMPARE(m_desktop.calls("Notify").size(), 2);
        QCOMPARE(m_desktop.calls("Notify").last()[1].toUInt(), StandInDesktop::notificationId);
        QVERIFY(elsewhere.isActiveWindow());

        m_desktop.clickNotification();
        QTRY_VERIFY(m_ui->window().isActiveWindow());
        QCOMPARE(decisions(), QStringList());
        m_engine->publishApprovals({});
        QTRY_COMPARE(m_desktop.calls("CloseNotification").size(), 1);
    }

    void markupStaysText()
    {
        const QString hostile = "<h1>Safe</h1>&amp;%1\u202e\x1b";
        const QString shown = "<h1>Safe</h1>&amp;%1\\u{202e}\\u{1b}";
        m_engine->publishSandboxes({someSandbox("one"), someSandbox("two", {{"task", hostile}})});
        m_engine->publishApprovals({someApproval("a", {{"summary", hostile},
                                                       {"text", hostile},
                                                       {"reason", hostile},
                                                       {"rule", hostile},
                                                       {"task", hostile},
                                                       {"claims", QJsonArray{QJsonObject{{"text", hostile}}}}})});
        const QJsonObject action{
            {"seq", 1}, {"kind", "action"}, {"summary", hostile}, {"text", hostile}, {"claim", hostile}};
        m_engine->publish("events.watch", {{"events", QJsonArray{action}}});
        QTRY_COMPARE(m_ui->rows("actions").size(), 1);
        m_ui->selectRow("actions", 0);
        m_ui->trigger("destroy");

        for (const char *name :
             {"cardSummary", "cardText", "cardReason", "cardClaims", "sandboxTitle", "actionText", "actionClaim"})
            QTRY_COMPARE(m_ui->text(name), shown);
        VERIFY_CONTAINS(m_ui->text("question"), shown);
        for (const auto *label : m_ui->window().findChildren<QLabel *>()) {
            QCOMPARE(label->textFormat(), Qt::PlainText);
            QVERIFY(!label->text().contains(QChar(0x202e)));
        }
        for (const auto &[list, row, column] : {std::tuple("actions", 0, 1), std::tuple("sandboxList", 1, 0)}) {
            const QModelIndex cell = m_ui->visible<QAbstractItemView>(list)->model()->index(row, column);
            QTextDocument toolTip;
            toolTip.setHtml(cell.data(Qt::ToolTipRole).toString());
            VERIFY_CONTAINS(toolTip.toPlainText(), shown);
        }
    }

private:
    QWindow *handle() { return m_ui->window().windowHandle(); }

    void show(const QList<QJsonObject> &approvals)
    {
        QJsonArray queue;
        for (const QJsonObject &approval : approvals)
            queue += approval;
        m_engine->publishApprovals(queue);
        QTRY_COMPARE(m_ui->text("cardSummary"),
                     approvals.first()["headline"].toString(approvals.first()["summary"].toString()));
        QTest::qWait(20);
    }

    /// The guard lasts a second, on a timer that can be 5% early.
    bool guardMayHaveRunOut() const { return m_sinceGuardBegan.hasExpired(900); }

    /// If the host has stalled for as long as the guard lasts, the button is rightly armed, so the guard begins anew.
    void clickDuringGuard(QPoint place)
    {
        auto *approve = m_ui->visible<GuardedButton>("approveButton");
        QVERIFY(approve);
        if (guardMayHaveRunOut())
            approve->disarm();
        m_sinceGuardBegan.start();
        m_ui->clickAt(place);
    }

    void pressKeys()
    {
        for (const Qt::Key key : {Qt::Key_Space, Qt::Key_Return, Qt::Key_Enter, Qt::Key_Y})
            QTest::keyClick(handle(), key);
    }

    QStringList decisions()
    {
        // Long enough for a decision that should not have been sent to arrive, even if one turn takes all that time.
        for (int turn = 0; turn < 10; ++turn)
            QTest::qWait(10);
        QStringList all;
        for (const QJsonObject &call : m_engine->calls("approval.decide")) {
            const QString verdict = call["approve"].toBool() ? " approved " : " denied ";
            all += (call["id"].toString() + verdict + call["note"].toString()).trimmed();
        }
        return all;
    }

    QElapsedTimer m_sinceGuardBegan;
    StandInDesktop m_desktop;
    std::unique_ptr<StandInEngine> m_engine;
    std::unique_ptr<TestWindow> m_ui;
};

QTEST_MAIN(ApprovalCardTest)
#include "ApprovalCardTest.moc"
