// Kills each of Glovebox's processes at a random moment of each kind of work. CRASH_TRIALS sets how often.

#include "base/Clock.h"
#include "base/Json.h"
#include "support/ClosedNetwork.h"
#include "support/MockServer.h"
#include "support/Processes.h"
#include "support/TestEngine.h"

#include <QDir>
#include <QRandomGenerator>

#include <csignal>

using namespace glovebox;
using namespace glovebox::test;

class CrashTest : public QObject {
    Q_OBJECT

    const QStringList phases{"start", "typing", "held", "checkpoint", "export"};
    const QStringList victims{"engine", "sandbox", "qemu", "window", "client"};
    const QString longText = "# " + QString("0123456789").repeated(12);

    static QByteArray typing(const QString &text) { return toJson(QJsonObject{{"action", "type"}, {"text", text}}); }
    QStringList newCommand() const { return {"new", "--template", "minimal", "--policy", m_policy}; }
    QString exportPath() const { return m_exports.filePath(m_id + ".sqlite"); }
    QList<int> emulators() const { return childrenOf(m_supervisor, "qemu-system"); }
    QList<int> sandboxProcesses() const { return childrenOf(m_enginePid, "gbx-sandbox"); }

    /// A sandbox with an acknowledged action, whose guest keeps trying a forbidden host.
    void prepare(const QString &phase)
    {
        VERIFY_EXITS(m_engine.run({"template", "list"}), 0);
        m_enginePid = m_engine.run({"status", "--json"}).json()["pid"].toInt();
        m_supervisor = statusField(m_enginePid, "PPid");
        m_id.clear();
        m_acknowledged.clear();
        if (phase == "start")
            return;
        m_id = m_engine.run(newCommand()).out.trimmed();
        m_acknowledged += "(for i in {1..99}; do echo leak > /dev/tcp/bad.test/80; sleep 0.2; done 2>&- &)\n";
        VERIFY_EXITS(m_engine.run({"act", m_id, typing(m_acknowledged.last())}), 0);
    }

    std::unique_ptr<QProcess> begin(const QString &phase) const
    {
        return m_engine.start(QMap<QString, QStringList>{
            {"start", newCommand()},
            {"typing", {"act", m_id, typing(longText)}},
            {"held", {"act", m_id, typing("curl good.test/flagged\n")}},
            {"checkpoint", {"checkpoint", m_id}},
            {"export", {"export", m_id, exportPath()}},
        }[phase]);
    }

    void startWindow(QProcess &window) const
    {
        QProcessEnvironment environment = m_engine.environment();
        environment.insert("QT_QPA_PLATFORM", "offscreen");
        environment.insert("XDG_CONFIG_HOME", m_exports.path());
        environment.insert("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        window.setProcessEnvironment(environment);
        const auto connections = [this] {
            return QString(procFile(m_enginePid, "net/unix")).split('\n').filter("operator.sock").size();
        };
        QTRY_COMPARE_WITH_TIMEOUT(connections(), 1, 60'000);
        window.start(GLOVEBOX_BIN_DIR "/glovebox-gui", {});
        QTRY_VERIFY_WITH_TIMEOUT(connections() > 1, 60'000);
    }

    void killEngine(bool withSupervisor)
    {
        QList<int> others = childrenOf(m_supervisor);
        for (const int sandbox : sandboxProcesses())
            others << sandbox << childrenOf(sandbox);
        if (withSupervisor) {
            sendSignal(m_enginePid, SIGSTOP);
            sendSignal(m_supervisor, SIGKILL);
        }
        sendSignal(m_enginePid, SIGKILL);
        QTRY_VERIFY_WITH_TIMEOUT(!isAlive(m_supervisor) && std::ranges::none_of(others, isAlive), 60'000);
    }

    /// Denies what is held, and waits until all that was typed has run.
    void catchUp()
    {
        for (const QJsonObject &request : m_engine.approvals())
            m_engine.run({"deny", request["id"].toString()});
        const QString mark = "/alive-" + m_id;
        m_acknowledged += "\ncurl good.test" + mark + '\n';
        VERIFY_EXITS(m_engine.run({"act", m_id, typing(m_acknowledged.last())}), 0);
        QTRY_COMPARE_WITH_TIMEOUT(m_web.requestLines().filter(mark).size(), 1, 60'000);
    }

    void verifyWhatWasAcknowledged(const QString &phase, const Ran &client)
    {
        if (client.status == 0 && phase == "start")
            QCOMPARE(m_engine.events(client.out.trimmed(), "sandbox.ready").size(), 1);
        if (client.status == 0 && phase == "typing")
            m_acknowledged += longText;
        if (client.status == 0 && phase == "checkpoint")
            QCOMPARE(m_engine.events(m_id, "checkpoint").size(), 1);
        if (phase == "export" && (client.status == 0 || QFile::exists(exportPath())))
            VERIFY_EXITS(m_engine.run({"verify", exportPath()}), 0);
        QStringList done;
        for (const QJsonObject &action : m_engine.events(m_id, "action")) {
            if (action["outcome"] == "done")
                done += action["text"].toString();
        }
        for (const QString &text : std::as_const(m_acknowledged))
            QVERIFY2(done.contains(text), qPrintable(text));
        QCOMPARE(done.filter("flagged"), QStringList());
    }

    void clearUp()
    {
        VERIFY_EXITS(m_engine.run({"template", "list"}), 0);
        for (const QJsonObject &sandbox : m_engine.run({"list", "--json"}).jsonLines())
            m_engine.run({"rm", sandbox["id"].toString()});
        const QDir machines(m_engine.home().machines());
        QTRY_COMPARE_WITH_TIMEOUT(machines.entryList({"vm-*", "scratch-*"}), QStringList(), 60'000);
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.run({"list", "--json"}).out, "", 60'000);
        const auto isOurs = [&](const QString &id) {
            return procFile(id.toInt(), "cmdline").contains(machines.path().toUtf8());
        };
        QTRY_VERIFY_WITH_TIMEOUT(std::ranges::none_of(QDir("/proc").entryList({"[0-9]*"}), isOurs), 60'000);
        for (const QJsonObject &session : m_engine.run({"sessions", "--json"}).jsonLines()) {
            VERIFY_EXITS(m_engine.run({"verify", session["id"].toString()}), 0);
            VERIFY_EXITS(m_engine.run({"sessions", "rm", session["id"].toString()}), 0);
        }
    }

public:
    static void initMain() { enterClosedNetwork(); }

private Q_SLOTS:
    /// Undisturbed, to learn how long each kind of work takes, and that the server would see a held command run.
    void initTestCase()
    {
        const QString policy = "extends = 'locked'\nnetwork.allow = ['good.test']\nnetwork.map.'*.test' = '%1'\n"
                               "limits.memory = '512MiB'\n"
                               "[[rule]]\nname = 'held'\non = 'type'\nmatch = 'flagged'\nverdict = 'ask'\n";
        m_policy = m_engine.writeFile("policy.toml", policy.arg(m_web.address()).toUtf8());
        prepare("typing");
        for (const QString &phase : phases) {
            const Milliseconds start = uptime();
            const auto client = begin(phase);
            if (phase == "held")
                VERIFY_EXITS(m_engine.run({"approve", m_engine.waitForApproval()["id"].toString()}), 0);
            VERIFY_EXITS(waitForExit(*client), 0);
            m_durations[phase] = uptime() - start;
            if (phase == "typing")
                VERIFY_EXITS(m_engine.run({"act", m_id, typing("\n")}), 0);
        }
        QTRY_COMPARE_WITH_TIMEOUT(m_web.requestLines(), QStringList{"GET good.test /flagged"}, 60'000);
        QTRY_VERIFY_WITH_TIMEOUT(m_engine.events(m_id, "network").value(0)["verdict"] == "deny", 60'000);
        clearUp();
    }

    void losesNothingAndLetsNothingOut_data()
    {
        QTest::addColumn<QString>("phase");
        QTest::addColumn<QString>("victim");
        QTest::addColumn<int>("trial");
        const bool isChosen = qEnvironmentVariableIsSet("CRASH_TRIALS");
        const qsizetype trials =
            isChosen ? qEnvironmentVariableIntValue("CRASH_TRIALS") : phases.size() * victims.size();
        for (int trial = 0; trial < trials; ++trial) {
            const QString phase = phases[trial % phases.size()];
            const QString victim = victims[trial / phases.size() % victims.size()];
            QTest::newRow(qPrintable(formatted("%1-%2-%3", trial, phase, victim))) << phase << victim << trial;
        }
    }

    void losesNothingAndLetsNothingOut()
    {
        QFETCH(const QString, phase);
        QFETCH(const QString, victim);
        QFETCH(const int, trial);
        QRandomGenerator random(trial);
        m_web->requests.clear();
        m_web->connections = 0;
        prepare(phase);
        QProcess window;
        if (victim == "window")
            startWindow(window);

        const auto client = begin(phase);
        QTest::qWait(static_cast<int>(random.bounded(qint64(m_durations[phase].count()))));
        if (victim == "engine") {
            killEngine(random.bounded(2) == 0);
        } else if (victim == "qemu" || victim == "sandbox") {
            const auto processes = [&] { return victim == "qemu" ? emulators() : sandboxProcesses(); };
            QTRY_VERIFY_WITH_TIMEOUT(!processes().isEmpty(), 60'000);
            sendSignal(processes().value(0), SIGKILL);
        } else {
            (victim == "window" ? window : *client).kill();
        }
        if (phase == "held") {
            // A client that had yet to connect may have started an engine of its own.
            QTRY_VERIFY_WITH_TIMEOUT(client->state() == QProcess::NotRunning || !m_engine.approvals().isEmpty(),
                                     60'000);
            for (const QJsonObject &request : m_engine.approvals())
                m_engine.run({"deny", request["id"].toString()});
        }
        const Ran ran = waitForExit(*client, 2min);
        if (victim == "window")
            VERIFY_EXITS(ran, phase == "held" ? 3 : 0);
        else if (victim != "client")
            QVERIFY2(ran.status == 0 || (ran.status > 0 && !ran.all().isEmpty()), "It must say what went wrong.");
        if ((victim == "window" || victim == "client") && phase != "start")
            catchUp();

        verifyWhatWasAcknowledged(phase, ran);
        clearUp();
        QCOMPARE(m_web.requestLines().filter("/alive-"), m_web.requestLines());
        QCOMPARE(m_web->connections, m_web.requestLines().size());
        QCOMPARE(m_resolver.askedNames(), QStringList());
    }

private:
    StandInResolver m_resolver;
    MockServer m_web;
    TestEngine m_engine;
    QTemporaryDir m_exports;
    QString m_policy;
    QMap<QString, Milliseconds> m_durations;
    int m_enginePid = 0;
    int m_supervisor = 0;
    QString m_id;
    /// What the agent was told had been typed.
    QStringList m_acknowledged;
};

QTEST_GUILESS_MAIN(CrashTest)
#include "CrashTest.moc"
