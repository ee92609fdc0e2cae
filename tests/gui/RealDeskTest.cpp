#include "TestApprovals.h"
#include "TestWindow.h"
#include "base/Json.h"
#include "screen/LiveFrame.h"
#include "support/ClosedNetwork.h"
#include "support/TestEngine.h"
#include "wall/Wall.h"

#include <csignal>

using namespace glovebox;
using namespace glovebox::test;

/// The wall and the approvals window on the real engine, with one real VM that the cases share, in order.
class RealDeskTest : public QObject {
    Q_OBJECT

    static constexpr int timeout = 60'000;

public:
    static void initMain() { enterClosedNetwork(); }

private Q_SLOTS:
    void initTestCase()
    {
        qputenv("GLOVEBOX_HOME", QFile::encodeName(m_engine.home().data));
        m_id = m_engine.newSandbox({"--template", "minimal", "--task", "Tidy up", "--policy", policyExpiring("10m")});
        QVERIFY(!m_id.isEmpty());
        m_ui = std::make_unique<TestWindow>(m_engine.home(), GLOVEBOX_BIN_DIR "/glovebox");
    }

    void thumbnailFollowsTheGuest()
    {
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->rows("sandboxList"), QStringList{"Tidy up|Running"}, timeout);
        m_ui->trigger("showWall");
        const auto *wall = m_ui->ready<Wall>("wall");
        const auto middle = [wall] {
            return wall->viewport()->grab().toImage().pixel(wall->visualRect(wall->model()->index(0, 0)).center());
        };
        VERIFY_EXITS(m_engine.act(m_id, typing("printf '\\033[48;2;255;0;0m\\033[2J'\n")), 0);
        QTRY_COMPARE_WITH_TIMEOUT(middle(), qRgb(255, 0, 0), timeout);
    }

    void thumbnailIsTheScreenMadeSmall()
    {
        const auto connection = finish(connectToEngine(m_engine.home(), "cli", IfStopped::Fail)).value();
        const auto whole = std::make_shared<QImage>();
        const auto small = std::make_shared<QImage>();
        for (const auto &[picture, width] : {std::pair(whole, 0), std::pair(small, 320)}) {
            const auto onUpdate = [picture](const Message &update) { applyScreenUpdate(*picture, update); };
            detach(connection->call("screen.watch", {{"id", m_id}, {"thumbnail", width}}, {.onUpdate = onUpdate}));
        }
        QTRY_COMPARE_WITH_TIMEOUT(small->size(), QSize(320, 200), timeout);
        VERIFY_EXITS(m_engine.act(m_id, typing("echo only a part changes\n")), 0);
        QTRY_COMPARE_WITH_TIMEOUT(*small, whole->scaled(320, 200, Qt::IgnoreAspectRatio, Qt::SmoothTransformation),
                                  timeout);
    }

    void engineLetsTheApprovalsWindowOnlyWatchAndDecide()
    {
        const auto agent = m_engine.start({"act", m_id, toJson(typing("touch ~/approved\n"))});
        const QString request = m_engine.waitForApproval().value("id").toString();
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->rows("wall"), QStringList{"Tidy up|Needs you"}, timeout);

        const auto limited = finish(connectToEngine(m_engine.home(), approvalsClient, IfStopped::Fail)).value();
        for (const char *method : {"hello", "engine.stop", "sandbox.create", "sandbox.remove", "sandbox.exec",
                                   "sandbox.endpoint", "control.take", "policy.reload", "files.read", "secret.list"}) {
            VERIFY_FAILS(finish(limited->call(method, {{"id", m_id}, {"protocol", 1}, {"client", "cli"}})),
                         "only watch and decide");
        }
        VERIFY_FAILS(finish(limited->call("approval.decide", {{"id", request}, {"take_over", true}})),
                     "only watch and decide");

        m_ui->window().hide();
        const TestApprovals compact(m_engine.home());
        m_ui->ready("cardPicture");
        m_ui->click("approveButton");
        VERIFY_EXITS(waitForExit(*agent), 0);
        VERIFY_CONTAINS(m_engine.events(m_id, "decision").last().value("by").toString(), "(approvals)");
    }

    void requestThatExpiredBeforeItOpenedIsShown()
    {
        VERIFY_EXITS(m_engine.run({"policy", "reload", m_id, policyExpiring("1s")}), 0);
        VERIFY_EXITS(m_engine.act(m_id, typing("touch ~/missed\n")), 3);
        const TestApprovals compact(m_engine.home());
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->text("missedList").contains("touch ~/missed"), timeout);
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->rows("wall"), QStringList{"Tidy up|Running"}, timeout);
    }

    void windowsOutliveAnEngineThatHangsAndDies()
    {
        TestApprovals compact(m_engine.home());
        QTRY_VERIFY_WITH_TIMEOUT(compact.engine.isConnected(), timeout);
        compact.window.hide();
        m_ui->window().show();
        const pid_t engine = m_engine.run({"status", "--json"}).json().value("pid").toInt();
        QVERIFY(engine > 1);
        {
            const auto end = qScopeGuard([engine] { kill(engine, SIGKILL); });
            QCOMPARE(kill(engine, SIGSTOP), 0);
            m_ui->selectRow("wall", 0);
            m_ui->click("pauseButton");
            m_ui->trigger("showSessions");
            QTRY_VERIFY_WITH_TIMEOUT(m_ui->rows("sessions").value(0).contains("Tidy up"), timeout);
        }
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->visible("engineBanner"), timeout);
        QCOMPARE(m_ui->rows("sandboxList"), QStringList{"Tidy up|Ended"});

        const QString next =
            m_engine.newSandbox({"--template", "minimal", "--task", "Again", "--policy", policyExpiring("10m")});
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->rows("sandboxList").value(1), "Again|Running", timeout);
        m_ui->selectRow("sandboxList", 1);
        m_ui->ready("screen");
        const auto agent = m_engine.start({"act", next, toJson(typing("touch ~/again\n"))});
        QTRY_VERIFY_WITH_TIMEOUT(compact.window.windowTitle().startsWith("(1)"), timeout);
        m_ui->click("denyButton");
        VERIFY_EXITS(waitForExit(*agent), 3);
        QCOMPARE(m_ui->startRequests(), 1);
    }

    void cleanupTestCase() { m_ui.reset(); }

private:
    static QJsonObject typing(const QString &text) { return {{"action", "type"}, {"text", text}}; }

    QString policyExpiring(const QByteArray &time) const
    {
        return m_engine.writeFile("policy.toml", "approval.expires = '" + time + R"('
            rule = [{ name = "touching", on = "type", match = "touch", verdict = "ask" }])");
    }

    TestEngine m_engine;
    std::unique_ptr<TestWindow> m_ui;
    QString m_id;
};

QTEST_MAIN(RealDeskTest)
#include "RealDeskTest.moc"
