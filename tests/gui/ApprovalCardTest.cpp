#include "StandInEngine.h"
#include "TestWindow.h"
#include "support/TestEngine.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QLabel>
#include <QScrollBar>
#include <QTextEdit>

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
    }

    void cleanup() { m_ui.reset(); }

    void showsWhicheverSandboxIsSelected()
    {
        m_ui->window().select("two");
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
        show({someApproval("a")});
        for (int i = 0; i < 30; ++i) {
            m_ui->clickAt(m_ui->placeOf("approveButton"));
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
        show({someApproval("b")});
        m_ui->clickAt(place);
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
        show({someApproval("a", {{"summary", "Something else"}})});
        QVERIFY(!m_ui->visible("approveButton")->isEnabled());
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
        show({someApproval("b", {{"type", "request"}, {"details", details}, {"text", essay}})});
        QCOMPARE(m_ui->text("cardText"), essay);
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
        QTRY_COMPARE(m_ui->text("cardSummary"), approvals.first()["summary"].toString());
        QTest::qWait(20);
    }

    void pressKeys()
    {
        for (const Qt::Key key : {Qt::Key_Space, Qt::Key_Return, Qt::Key_Enter, Qt::Key_Y})
            QTest::keyClick(handle(), key);
    }

    QStringList decisions()
    {
        // Long enough for a decision that should not have been sent to arrive.
        QTest::qWait(100);
        QStringList all;
        for (const QJsonObject &call : m_engine->calls("approval.decide")) {
            const QString verdict = call["approve"].toBool() ? " approved " : " denied ";
            all += (call["id"].toString() + verdict + call["note"].toString()).trimmed();
        }
        return all;
    }

    std::unique_ptr<StandInEngine> m_engine;
    std::unique_ptr<TestWindow> m_ui;
};

QTEST_MAIN(ApprovalCardTest)
#include "ApprovalCardTest.moc"
