// Writes in the live window and in a replay.

#include "StandInEngine.h"
#include "TestWindow.h"
#include "base/Files.h"
#include "support/WrittenWrites.h"

#include <QTabWidget>
#include <QTreeView>

using namespace glovebox;
using namespace glovebox::test;

class WritesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        m_engine = std::make_unique<StandInEngine>();
        m_engine->publishSandboxes({someSandbox("one", {{"policy", "policy"}})});
        m_ui = std::make_unique<TestWindow>(m_engine->home());
        m_ui->window().select("one");
        m_ui->ready("activityTabs");
    }

    void cleanup() { m_ui.reset(); }

    void liveWritesLeadToTheirSteps()
    {
        WrittenSession session;
        addMailAndDrop(session);
        publishEvents(session.end(), {});
        m_ui->openTab("Writes");
        QTRY_COMPARE(m_ui->rows("writes").size(), 4);
        QCOMPARE(tabTitle(), "Writes (2)");
        QCOMPARE(
            m_ui->rows("writes").first().section('|', 1),
            R"(mail.test|Send to bob@corp.test: Invoice · to: bob@corp.test; action: send|Click on "Send"|alice|HTTP 200)");
        QVERIFY(m_ui->rows("writes")[2].endsWith("(3 times)|Refused"));

        m_ui->selectRow("writes", 0);
        QTRY_COMPARE(m_ui->text("writeDecision"), "alice");
        m_ui->click("showStepButton");
        QCOMPARE(tabTitle(), "Actions");
        QTRY_VERIFY(m_ui->text("actionDetails").contains("Target\nSend"));
    }

    void whatTheSubscriptionLacksComesFromTheFile()
    {
        WrittenSession session;
        addMailAndDrop(session);
        const qint64 last = session.add(writeEvent({}));
        publishEvents(keepAsOwn(session), {.first = last});
        QTRY_COMPARE(m_ui->ready<QTabWidget>("activityTabs")->tabText(1), "Writes (1+)");
        m_ui->openTab("Writes");
        QTRY_COMPARE_WITH_TIMEOUT(tabTitle(), "Writes (3)", 30'000);
        QVERIFY(!m_ui->visible("writeCaveats"));
    }

    void cutFieldsComeFromTheFile()
    {
        const QString essay(9000, 'x');
        WrittenSession session;
        session.add(writeEvent({}, {{"fields", toJson(QJsonArray{QJsonObject{{"name", "text"}, {"value", essay}}})}}));
        publishEvents(keepAsOwn(session), {.maxTextLength = 4096});
        m_ui->openTab("Writes");
        QTRY_COMPARE(m_ui->rows("writes").size(), 1);
        m_ui->selectRow("writes", 0);
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->text("writeFieldsText"), essay, 30'000);
    }

    void aGapThatCannotBeFilledIsTold()
    {
        WrittenSession session;
        addMailAndDrop(session);
        publishEvents(session.end(), {.first = 5});
        m_ui->openTab("Writes");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("writeCaveats").contains("may be missing"), 30'000);
    }

    void aBackgroundWriteIsAllowedWithOneClick()
    {
        const QJsonValue beacon =
            json("{'id': 'w1', 'host': 'mail.test', 'shape': 'POST /stats', 'headline': 'Send statistics',"
                 " 'count': 3, 'offer': 'shape'}");
        m_engine->publish("network.watch", {{"refused_writes", QJsonArray{beacon}}});
        QTRY_COMPARE(m_ui->ready<QTabWidget>("activityTabs")->tabText(3), "Background (1)");
        QCOMPARE(tabTitle(), "Actions");
        m_ui->openTab("Background");
        QCOMPARE(m_ui->text("backgroundHeadline"), "Send statistics (3 times)");
        VERIFY_CONTAINS(m_ui->text("backgroundWrites"), "POST /stats on mail.test");
        m_ui->click("allowWriteButton");
        QTRY_COMPARE(m_engine->calls("network.allow_write").value(0), QJsonObject({{"id", "one"}, {"write", "w1"}}));

        m_engine->publish("network.watch",
                          {{"refused_writes", json("[{'id': 'w2', 'host': 'db.test', 'offer': 'trust'}]")}});
        QTRY_VERIFY(m_ui->text("backgroundWrites").contains("trusting db.test"));
        QVERIFY(!m_ui->text("backgroundWrites").contains("Send statistics"));
    }

    void aReplayListsThemAndJumpsToTheStep()
    {
        WrittenSession session;
        session.act(actionOf(gesture::Click{QPoint(1, 2)}));
        addMailAndDrop(session);
        m_ui->trigger("openSession");
        m_ui->pickFile(session.end());
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->rows("writes").size(), 4, 30'000);
        VERIFY_CONTAINS(m_ui->text("replayWindow"), "Writes sent: 2");
        m_ui->selectRow("writes", 0);
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("stepDetails").contains("Target\nSend"), 30'000);
        m_ui->selectRow("writes", 1);
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->text("actionCommand"), "./drop", 30'000);
        QCOMPARE(m_ui->text("writeFields"), "query\ndrop table scratch");
    }

    void aPolicyIsNamedOnce() { VERIFY_CONTAINS(m_ui->text("sandboxPage"), "minimal template · policy · "); }

private:
    QString tabTitle()
    {
        const auto *tabs = m_ui->ready<QTabWidget>("activityTabs");
        return tabs->tabText(tabs->currentIndex());
    }

    QString keepAsOwn(WrittenSession &session)
    {
        const QString path = sessionPath(m_engine->home().sessions(), "one");
        return makePrivateFolder(m_engine->home().sessions()) && QFile::copy(session.end(), path) ? path : QString();
    }

    void publishEvents(const QString &path, const EventQuery &query)
    {
        QJsonArray events;
        const std::vector<Event> read = SessionReader::open(path).value().events(query).value();
        for (const Event &event : read)
            events += event.toJson();
        m_engine->publish("events.watch", {{"events", events}});
    }

    std::unique_ptr<StandInEngine> m_engine;
    std::unique_ptr<TestWindow> m_ui;
};

QTEST_MAIN(WritesTest)
#include "WritesTest.moc"
