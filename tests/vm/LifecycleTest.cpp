// Real VMs come and go, and leave nothing but their logs.

#include "base/Json.h"
#include "support/Processes.h"
#include "support/TestEngine.h"

#include <QDirIterator>
#include <QScopeGuard>

#include <csignal>

using namespace glovebox;
using namespace glovebox::test;

class LifecycleTest : public QObject {
    Q_OBJECT

    /// The process id of a sandbox's QEMU, or 0.
    static int emulatorOf(const QString &sandbox)
    {
        for (const QString &process : QDir("/proc").entryList({"[0-9]*"}, QDir::Dirs)) {
            if (procFile(process.toInt(), "cmdline").contains("guest=" + sandbox.toUtf8() + ','))
                return process.toInt();
        }
        return 0;
    }

    QStringList filesOf(const QString &sandbox) const
    {
        QStringList found;
        for (QDirIterator files(m_engine.home().data, {'*' + sandbox + '*'}, QDir::AllEntries | QDir::System,
                                QDirIterator::Subdirectories);
             files.hasNext();)
            found += QDir(m_engine.home().data).relativeFilePath(files.next());
        // They are part of the log, and stay if the reader of screens is in the way when it ends.
        for (const char *suffix : {"-wal", "-shm"})
            found.removeOne("sessions/" + sandbox + ".sqlite" + suffix);
        return found;
    }

    int enginePid() const { return m_engine.run({"status", "--json"}).json().value("pid").toInt(); }
    QString newSandbox() const { return m_engine.newSandbox({"--template", "minimal"}); }

private Q_SLOTS:
    void severalStartAtOnceWithTheirOwnDisksAndLimits()
    {
        const QString policy = m_engine.writeFile("small.toml", "[limits]\nmemory = '768MiB'\ncpus = 1\n");
        const auto first = m_engine.start({"new", "--template", "minimal", "--policy", policy});
        m_second = newSandbox();
        m_first = waitForExit(*first).out.trimmed();
        QCOMPARE(m_engine.run({"list", "--json"}).jsonLines().size(), 2);
        QCOMPARE(m_engine.events(m_first, "sandbox.ready").value(0)["started_from"], "memory");
        QCOMPARE(m_engine.inGuest(m_first, "touch mine; nproc"), "1\n");
        QCOMPARE(m_engine.inGuest(m_second, "ls mine; nproc"), "2\n");
        const int memory = m_engine.inGuest(m_first, "free -m | awk '/Mem/ { print $2 }'").toInt();
        QVERIFY(memory > 600 && memory <= 768);
    }

    void nothingRunsAsRoot()
    {
        QVERIFY(statusField(enginePid(), "Uid") > 0);
        QVERIFY(statusField(emulatorOf(m_first), "Uid") > 0);
        QCOMPARE(statusField(emulatorOf(m_first), "Seccomp"), 2);
        QCOMPARE(m_engine.inGuest(m_first, "id -un; touch /etc/x 2>/dev/null || echo refused"), "user\nrefused\n");
        QCOMPARE(QFile::permissions(m_engine.home().operatorSocket()) & (QFile::WriteGroup | QFile::WriteOther), 0);
    }

    void execPassesOnBytesAndStatus()
    {
        const Ran ran = m_engine.run(
            {"exec", m_first, "--root", "--", "sh", "-c", "id -u; echo \"$1\" >&2; exit 7", "-", "[a,b] $(id)"});
        VERIFY_EXITS(ran, 7);
        QCOMPARE(ran.out, "0\n");
        QCOMPARE(ran.err, "[a,b] $(id)\n");
        const QByteArray binary = QByteArray("\0\xff\r\n\x1b", 5).repeated(600'000);
        QVERIFY(m_engine.run({"exec", "-i", m_first, "--", "cat"}, binary).out == binary);
        VERIFY_EXITS(m_engine.run({"exec", m_first, "--", "no-such-program"}), 127);
        VERIFY_CONTAINS(m_engine.events(m_first, "exec").last().value("command").toString(), "no-such-program");
    }

    void deadVmIsReportedAndTheOtherCarriesOn()
    {
        const auto waiting = m_engine.start({"act", m_first, toJson(json("{'action': 'wait', 'duration': 200}"))});
        QTRY_VERIFY_WITH_TIMEOUT(!m_engine.events(m_first, "action").isEmpty(), 60'000);
        const int emulator = emulatorOf(m_first);
        QVERIFY(emulator > 0);
        kill(emulator, SIGKILL);
        const Ran ran = waitForExit(*waiting);
        VERIFY_EXITS(ran, 1);
        VERIFY_CONTAINS(ran.replyText(), "The VM stopped.");
        QTRY_COMPARE_WITH_TIMEOUT(filesOf(m_first), QStringList{"sessions/" + m_first + ".sqlite"}, 60'000);
        VERIFY_CONTAINS(m_engine.run({"exec", m_first, "--", "true"}).err, "has ended. The VM stopped.");
        VERIFY_EXITS(m_engine.act(m_second, json("{'action': 'screenshot'}")), 0);
    }

    void removingLeavesOnlyTheLog()
    {
        VERIFY_EXITS(m_engine.run({"rm", m_second}), 0);
        QCOMPARE(emulatorOf(m_second), 0);
        QCOMPARE(filesOf(m_second), QStringList{"sessions/" + m_second + ".sqlite"});
        QCOMPARE(m_engine.run({"list", "--json"}).out, "");
    }

    void vmsEndWithAKilledEngine()
    {
        const QString id = newSandbox();
        const auto waiting = m_engine.start({"act", id, toJson(json("{'action': 'wait', 'duration': 200}"))});
        QTRY_VERIFY_WITH_TIMEOUT(!m_engine.events(id, "action").isEmpty(), 60'000);
        const int engine = enginePid();
        QVERIFY(engine > 0);
        kill(engine, SIGKILL);
        VERIFY_EXITS(waitForExit(*waiting), 1);
        QTRY_COMPARE_WITH_TIMEOUT(emulatorOf(id), 0, 60'000);
        QTRY_COMPARE_WITH_TIMEOUT(filesOf(id).filter("machines"), QStringList(), 60'000);
        QCOMPARE(m_engine.events(id, "action").first().value("outcome").toString(), "unknown");
        QCOMPARE(m_engine.run({"sessions", "--json"}).json().value("state").toString(), "unfinished");
    }

    void vmsEndWithAKilledSupervisorAndTheNextEngineClearsUp()
    {
        const QString id = newSandbox();
        const int engine = enginePid();
        const int supervisor = statusField(engine, "PPid");
        QVERIFY(engine > 0 && supervisor > 1);
        kill(engine, SIGSTOP);
        kill(supervisor, SIGKILL);
        kill(engine, SIGKILL);
        VERIFY_EXITS(m_engine.run({"stop"}), 0);
        QTRY_COMPARE_WITH_TIMEOUT(emulatorOf(id), 0, 60'000);
        QVERIFY(!filesOf(id).filter("machines").isEmpty());
        VERIFY_EXITS(m_engine.run({"template", "list"}), 0);
        QTRY_COMPARE_WITH_TIMEOUT(filesOf(id).filter("machines"), QStringList(), 60'000);
    }

    void anEmulatorThatCrashesInABootIsStartedAgainOnce_data()
    {
        QTest::addColumn<int>("crashes");
        QTest::newRow("once") << 1;
        QTest::newRow("twice") << 2;
    }

    void anEmulatorThatCrashesInABootIsStartedAgainOnce()
    {
        QFETCH(const int, crashes);
        m_engine.setEngineSettings("spares = 0\nstart_from_memory = false");
        const auto restore = qScopeGuard([this] { m_engine.setEngineSettings("spares = 0"); });
        const auto starting = m_engine.start({"new", "--template", "minimal"});
        const auto listedId = [this] { return m_engine.run({"list", "--json"}).json().value("id").toString(); };
        QTRY_VERIFY_WITH_TIMEOUT(!listedId().isEmpty(), 60'000);
        const QString id = listedId();
        constexpr int kibOnceTheKernelRuns = 200'000;
        for (int count = 0, killed = 0; count < crashes; ++count) {
            int emulator = 0;
            QVERIFY(QTest::qWaitFor(
                [&] {
                    emulator = emulatorOf(id);
                    return emulator > 0 && emulator != killed && statusField(emulator, "VmRSS") > kibOnceTheKernelRuns;
                },
                60'000));
            sendSignal(emulator, SIGKILL);
            killed = emulator;
        }
        const Ran started = waitForExit(*starting);
        if (crashes == 1) {
            VERIFY_EXITS(started, 0);
            QCOMPARE(m_engine.inGuest(id, "echo up"), "up\n");
            VERIFY_EXITS(m_engine.run({"rm", id}), 0);
        } else {
            VERIFY_EXITS(started, 1);
            VERIFY_CONTAINS(started.err, "The desktop did not come up");
        }
        QCOMPARE(filesOf(id).filter("machines"), QStringList());
    }

    void demoRefusesWhenNobodyAnswers()
    {
        const Ran ran = m_engine.run({"demo", "--headless", "--template", "minimal"});
        VERIFY_EXITS(ran, 0);
        VERIFY_CONTAINS(ran.out, "silence refuses");
        VERIFY_CONTAINS(ran.out, "It is told: Downloads report.txt sales\n");
        const QString id = m_engine.run({"sessions", "--json"}).json().value("id").toString();
        QCOMPARE(m_engine.events(id, "decision").size(), 1);
        QCOMPARE(emulatorOf(id), 0);
    }

private:
    /// Longer than a socket's path may be, with characters that XML, URIs and QEMU's options all treat specially.
    TestEngine m_engine{"home, with <odd> & 100% 'ünusual' #characters " + QString(80, 'x')};
    QString m_first;
    QString m_second;
};

QTEST_GUILESS_MAIN(LifecycleTest)
#include "LifecycleTest.moc"
