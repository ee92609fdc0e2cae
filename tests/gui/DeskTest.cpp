#include "SampleSession.h"
#include "StandInEngine.h"
#include "TestApprovals.h"
#include "TestWindow.h"
#include "base/Files.h"
#include "sandboxes/SandboxModel.h"
#include "screen/ScreenView.h"
#include "support/TestEngine.h"
#include "wall/Wall.h"

#include <QCheckBox>
#include <QDropEvent>
#include <QMenuBar>
#include <QMimeData>
#include <QScrollArea>
#include <QScrollBar>
#include <QTabWidget>
#include <QToolButton>

using namespace glovebox;
using namespace glovebox::test;

/// The wall, the large view, the approvals window and a desktop's habits.
class DeskTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        m_engine = std::make_unique<StandInEngine>();
        qputenv("GLOVEBOX_HOME", QFile::encodeName(m_engine->home().data));
        open();
    }

    void cleanup() { m_ui.reset(); }

    void wallShowsEveryScreenAndWhoWaits()
    {
        m_ui->trigger("showWall");
        QVERIFY(m_ui->visible("emptyWall"));
        m_engine->publishSandboxes({someSandbox("one"), someSandbox("two", {{"held", 1}, {"host", "lab"}}),
                                    someSandbox("three", {{"state", "starting"}})});
        publishScreen({160, 100});
        QTRY_COMPARE(m_ui->rows("wall"),
                     QStringList({"Sandbox one|Running", "Sandbox two|Needs you", "Sandbox three|Starting"}));
        QCOMPARE(m_ui->text("wallSummary"), "2 running · 1 waiting for you");
        QTRY_VERIFY(tileHas(0, Qt::blue) && tileHas(1, Qt::blue));
        QVERIFY(!tileHas(2, Qt::blue));
        QVERIFY(tileHas(1, Colors::attention()) && !tileHas(0, Colors::attention()));
        for (const QJsonObject &watch : m_engine->calls("screen.watch"))
            QVERIFY(watch["thumbnail"].toInt() > 0);

        m_ui->selectRow("wall", 1);
        VERIFY_CONTAINS(m_ui->text("pageHeader"), "two on lab");
        m_engine->publishApprovals({someApproval("a", {{"sandbox", "two"}, {"host", "lab"}})});
        QTRY_COMPARE(m_ui->text("queuePosition"), "Sandbox two on lab");
        QCOMPARE(m_ui->text("cardHost"), "lab");
    }

    void severalSandboxesOpenOnTheWallWhichWorksByKeyboard()
    {
        m_engine->publishSandboxes({someSandbox("one"), someSandbox("two")});
        m_ui->ready("wall");
        press(Qt::Key_G, Qt::ControlModifier);
        press(Qt::Key_End);
        press(Qt::Key_Return);
        QCOMPARE(m_ui->text("sandboxTitle"), "Sandbox two");
        QVERIFY(m_ui->ready("sandboxList")->hasFocus());
        press(Qt::Key_G, Qt::ControlModifier);
        m_engine->publishSandboxes({someSandbox("one"), someSandbox("two"), someSandbox("three")});
        QTRY_COMPARE(m_ui->rows("wall").size(), 3);
    }

    void tilesFitUntilTheyWouldBeTooSmall()
    {
        QJsonArray sandboxes;
        for (const int count : {2, 5, 12, 40}) {
            while (sandboxes.size() < count)
                sandboxes += someSandbox(QString::number(sandboxes.size()));
            m_engine->publishSandboxes(sandboxes);
            QTRY_COMPARE(m_ui->rows("wall").size(), count);
            const auto *wall = m_ui->ready<Wall>("wall");
            QTRY_COMPARE(wall->viewport()->rect().contains(wall->visualRect(wall->model()->index(count - 1, 0))),
                         count < 40);
            QVERIFY(wall->gridSize().width() >= 200);
        }
    }

    void thumbnailIsNoLargerThanWasAskedFor()
    {
        m_engine->publishSandboxes({someSandbox("one"), someSandbox("two")});
        publishScreen({160, 100});
        QTRY_VERIFY(m_ui->rows("wall").size() == 2 && tileHas(0, Qt::blue));
        m_engine->publish("screen.watch", {{"width", 4000}, {"height", 2500}});
        // The listing comes after the picture.
        m_engine->publishSandboxes({someSandbox("one"), someSandbox("two", {{"held", 1}})});
        QTRY_COMPARE(m_ui->rows("wall").value(1), "Sandbox two|Needs you");
        QVERIFY(tileHas(0, Qt::blue));
    }

    void hiddenWallWatchesNoScreen()
    {
        m_engine->publishSandboxes({someSandbox("one"), someSandbox("two")});
        QTRY_VERIFY(m_engine->running("screen.watch") == 2);
        m_ui->trigger("showSessions");
        QTRY_COMPARE(m_engine->running("screen.watch"), 0);
    }

    void listingIsAnnouncedOnce()
    {
        const QJsonObject listing{
            {"sandboxes", QJsonArray{someSandbox("one"), someSandbox("two"), someSandbox("three")}}};
        int announced = 0;
        SandboxModel model;
        model.update(listing);
        connect(&model, &SandboxModel::dataChanged, &model, [&announced] { ++announced; });
        model.update(listing);
        QCOMPARE(announced, 1);
    }

    void screenFitsOrHasItsActualSize()
    {
        m_engine->publishSandboxes({someSandbox("one")});
        publishScreen({1600, 1000});
        const auto *screen = m_ui->ready<ScreenView>("screen");
        const QScrollBar *bar = m_ui->ready<QScrollArea>("screenArea")->horizontalScrollBar();
        QVERIFY(screen->toView().m11() < 1);
        press(Qt::Key_1, Qt::ControlModifier);
        QTRY_VERIFY(bar->maximum() > 0);
        QCOMPARE(screen->toView().m11(), 1.0);
        m_ui->click("fitButton");
        QTRY_COMPARE(bar->maximum(), 0);
        publishScreen({400, 250});
        QTRY_VERIFY(screen->toView().m11() > 1.5);
    }

    void fullScreenKeepsRequestsAndKeys()
    {
        m_engine->publishSandboxes({someSandbox("one")});
        m_ui->ready("activityTabs");
        press(Qt::Key_F11);
        QVERIFY(m_ui->window().isFullScreen());
        QVERIFY(!m_ui->visible("sidebar") && !m_ui->visible("activityTabs") && m_ui->window().menuBar()->isHidden());
        QVERIFY(m_ui->visible("sandboxTitle"));
        m_engine->publishApprovals({someApproval("a")});
        m_ui->ready("approveButton");
        m_ui->window().activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&m_ui->window()));
        press(Qt::Key_F8);
        QTRY_COMPARE(m_engine->calls("control.pause").size(), 1);
        press(Qt::Key_Escape);
        QVERIFY(!m_ui->window().isFullScreen());
        QVERIFY(m_ui->visible("sidebar") && m_ui->visible("activityTabs"));
    }

    void layoutIsRemembered()
    {
        m_engine->publishSandboxes({someSandbox("one")});
        m_ui->openTab("Network");
        m_ui->trigger("actualSize");
        m_ui->trigger("showSidebar");
        m_ui->trigger("fullScreen");
        QVERIFY(m_ui->window().close());
        open();
        QCOMPARE(m_ui->ready<QTabWidget>("activityTabs")->currentIndex(), 2);
        QVERIFY(m_ui->ready<QToolButton>("actualSizeButton")->isChecked());
        QVERIFY(!m_ui->ready<QToolButton>("fitButton")->isChecked());
        QVERIFY(!m_ui->visible("sidebar") && !m_ui->window().isFullScreen());
    }

    void closingAsksWhileSomethingWouldBeLost()
    {
        m_engine->publishSandboxes({someSandbox("one", {{"control", "person"}})});
        m_engine->publishApprovals({someApproval("a")});
        m_ui->ready("approvalCard");
        m_ui->ready("controlBar");
        const QTemporaryDir folder;
        VERIFY_OK(writeFile(folder.filePath("note.txt"), "hello"));
        QVERIFY(drop("sandboxPage", {folder.filePath("note.txt")}));
        QVERIFY(!m_ui->window().close());
        for (const char *loss : {"controls of sandbox one", "wait for you: 1", "still being copied"})
            VERIFY_CONTAINS(m_ui->text("question"), loss);
        QTest::keyClick(m_ui->ready("question"), Qt::Key_Return);
        QTRY_VERIFY2(m_ui->text("notice").contains("Files copied"), qPrintable(m_ui->text("notice")));
        QVERIFY(!m_ui->window().close());
        QVERIFY(!m_ui->text("question").contains("copied"));
        m_ui->click("confirmButton");
        QTRY_VERIFY(!m_ui->window().isVisible());
    }

    void droppedSessionIsReplayedAndNeverSentToTheGuest()
    {
        m_engine->publishSandboxes({someSandbox("one")});
        const QString first = writeSampleSession(m_engine->home(), "first");
        QVERIFY(drop("sandboxPage", {first}));
        QTRY_COMPARE(m_ui->text("replayTitle"), "Order lamp first");
        QVERIFY(drop("replayWindow", {first, writeSampleSession(m_engine->home(), "second")}));
        QTRY_VERIFY(m_ui->text("finding").contains("first differ"));
        QCOMPARE(m_engine->calls("files.stage").size(), 0);
        TestWindow::closeOthers();

        VERIFY_OK(writeFile(inHome("note.txt"), "hello"));
        QVERIFY(!drop("sidebar", {first, first, first}));
        QVERIFY(drop("sidebar", {inHome("note.txt")}));
        QTRY_VERIFY(m_ui->text("replayNotice").contains("cannot be read as a session"));
    }

    void sessionsAreNarrowedByAgeAndDeletedAfterAQuestion()
    {
        const QString old = writeSampleSession(m_engine->home(), "old", 10);
        const QString recent = writeSampleSession(m_engine->home(), "recent", 2);
        m_ui->trigger("showSessions");
        QTRY_COMPARE(m_ui->rows("sessions").size(), 2);
        m_ui->choose("periodFilter", "Last 7 days");
        QCOMPARE(m_ui->text("sessionCount"), "1 of 2 sessions");
        VERIFY_CONTAINS(m_ui->rows("sessions").first(), "recent");
        m_ui->click("clearFiltersButton");
        m_ui->ready("sessions")->actions().first()->trigger();
        VERIFY_CONTAINS(m_ui->rows("sessions").first(), "old");

        m_ui->selectRow("sessions", 0);
        m_ui->click("deleteSessionsButton");
        VERIFY_CONTAINS(m_ui->text("question"), "Order lamp old");
        m_ui->click("confirmButton");
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->rows("sessions").size(), 1, 30'000);
        QVERIFY(!QFile::exists(old) && QFile::exists(recent));
    }

    void approvalsWindowOffersOnlyDecisions()
    {
        m_ui->window().hide();
        m_engine->publishSandboxes({someSandbox("one")});
        TestApprovals compact(m_engine->home());
        QTRY_COMPARE(m_ui->rows("wall"), QStringList{"Sandbox one|Running"});
        m_ui->ready("wall")->setFocus();
        m_engine->publishApprovals({someApproval("a", {{"grantable", true}})});
        m_ui->ready("approveButton");
        QCOMPARE(QApplication::focusWidget(), &compact.window);
        VERIFY_CONTAINS(compact.window.windowTitle(), "(1)");
        QStringList offered;
        for (const auto *button : compact.window.findChildren<QAbstractButton *>()) {
            if (button->isVisible())
                offered += button->objectName();
        }
        offered.sort();
        QCOMPARE(offered, QStringList({"approveButton", "denyButton", "grantButton"}));
        m_ui->click("denyButton");
        QTRY_COMPARE(m_engine->calls("approval.decide").value(0).value("id"), "a");

        m_engine->stop();
        QTRY_COMPARE(m_ui->text("approvalsState"), "The engine is not running");
        QVERIFY(!m_ui->visible("wall"));
        m_ui->ready<QCheckBox>("keepOnTop")->click();
        QVERIFY(compact.window.isVisible() && compact.window.windowFlags().testFlag(Qt::WindowStaysOnTopHint));
    }

    void expiredRequestsStayUntilCleared()
    {
        m_ui->window().hide();
        const QJsonArray closed = json("[{'id': 'a', 'state': 'expired', 'headline': '<b>Pay\\n', 'sandbox': 'one', "
                                       "'time': '2020-01-02T12:00:00.000Z'},"
                                       "{'id': 'b', 'state': 'denied', 'headline': 'Answered'},"
                                       "{'id': 'c', 'state': 'expired', 'headline': 'Send', 'sandbox': 'two', 'host': "
                                       "'lab', 'time': '2021-01-02T12:00:00.000Z'}]")
                                      .toArray();
        m_engine->publishApprovals({}, closed);
        std::optional<TestApprovals> compact(std::in_place, m_engine->home());
        QTRY_COMPARE(m_ui->text("missedCount"), "2 expired while you were away");
        QCOMPARE(QApplication::focusWidget(), &compact->window);
        const QStringList lines = m_ui->text("missedList").split('\n');
        QCOMPARE(lines.value(0), "Send");
        QVERIFY(lines.value(1).contains("2021-01-0") && lines.value(1).endsWith("Sandbox two on lab"));
        QCOMPARE(lines.value(2), "<b>Pay\\n");

        m_engine->publishApprovals({someApproval("d")});
        m_ui->ready("approvalCard");
        QVERIFY(m_ui->visible("missedCount") && !m_ui->visible("missedList"));
        m_ui->click("clearMissedButton");
        QVERIFY(!m_ui->visible("missedRequests"));

        m_engine->publishApprovals({}, closed + QJsonObject{{"id", "d"}, {"state", "expired"}, {"headline", "Later"}});
        compact.emplace(m_engine->home());
        QTRY_COMPARE(m_ui->text("missedCount"), "1 expired while you were away");
    }

private:
    QString inHome(const QString &name) const { return m_engine->home().config + '/' + name; }

    void open()
    {
        m_ui.reset();
        m_ui = std::make_unique<TestWindow>(m_engine->home(), GLOVEBOX_BIN_DIR "/glovebox", inHome("window.ini"));
    }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::keyClick(m_ui->window().windowHandle(), key, modifiers);
    }

    void publishScreen(QSize size)
    {
        QImage screen(size, QImage::Format_RGB32);
        screen.fill(Qt::blue);
        m_engine->publishScreen(screen);
    }

    bool tileHas(int row, QColor color)
    {
        auto *wall = m_ui->ready<Wall>("wall");
        const QImage tile = wall->viewport()->grab(wall->visualRect(wall->model()->index(row, 0))).toImage();
        for (int y = 0; y < tile.height(); ++y) {
            if (tile.pixelColor(tile.width() - 16, y) == color)
                return true;
        }
        return false;
    }

    /// Through the window, which offers it to the widget at that place and then to those around it.
    bool drop(const QString &name, const QStringList &paths)
    {
        QList<QUrl> urls;
        for (const QString &path : paths)
            urls += QUrl::fromLocalFile(path);
        QMimeData dragged;
        dragged.setUrls(urls);
        QWindow *window = m_ui->ready(name)->window()->windowHandle();
        const QPoint place = m_ui->placeOf(name);
        const Qt::DropActions offered = Qt::MoveAction | Qt::CopyAction;
        QDragEnterEvent enter(place, offered, &dragged, Qt::LeftButton, Qt::ShiftModifier);
        QDropEvent dropped(place, offered, &dragged, Qt::LeftButton, Qt::ShiftModifier);
        QApplication::sendEvent(window, &enter);
        if (!enter.isAccepted())
            return false;
        QApplication::sendEvent(window, &dropped);
        return dropped.isAccepted() && dropped.dropAction() == Qt::CopyAction;
    }

    std::unique_ptr<StandInEngine> m_engine;
    std::unique_ptr<TestWindow> m_ui;
};

QTEST_MAIN(DeskTest)
#include "DeskTest.moc"
