// A guest with root attacks each of its ways to the host, while an ordinary sandbox works beside it.

#include "base/Clock.h"
#include "base/Files.h"
#include "base/Units.h"
#include "support/ClosedNetwork.h"
#include "support/MockServer.h"
#include "support/Processes.h"
#include "support/TestEngine.h"

#include <QDir>

#include <sys/mount.h>

using namespace glovebox;
using namespace glovebox::test;

class HostileGuestTest : public QObject {
    Q_OBJECT

    QString newSandbox() const { return m_engine.newSandbox({"--template", "minimal", "--policy", m_policy}); }

    /// With that of its sandboxes' processes.
    qint64 engineMemory() const
    {
        qint64 sum = 0;
        for (const int process : childrenOf(m_enginePid, "gbx-sandbox") + QList{m_enginePid})
            sum += statusField(process, "RssAnon") * KiB;
        return sum;
    }

    std::unique_ptr<QProcess> startAsRoot(const QString &command) const
    {
        return m_engine.start({"exec", m_hostile, "--root", "--", "bash", "-c", command});
    }

    /// Types, takes the picture, and has the typed command use the network.
    void useTheNeighbour()
    {
        const Milliseconds start = uptime();
        for (int round = 0; round < 2; ++round) {
            const QString path = formatted("/call%1.", ++m_calls);
            const QJsonObject typing{{"action", "type"}, {"text", "curl good.test" + path + '\n'}};
            VERIFY_EXITS(m_engine.act(m_neighbour, typing), 0);
            QTRY_COMPARE_WITH_TIMEOUT(m_web.requestLines().filter(path).size(), 1, 60'000);
        }
        qInfo("The neighbour took %lld ms. The engine has grown by %s.", qint64((uptime() - start).count()),
              qPrintable(describeSize(std::max<qint64>(engineMemory() - m_memoryAtFirst, 0))));
    }

    void verifyThatOnlyItSuffers()
    {
        useTheNeighbour();
        QVERIFY(engineMemory() < m_memoryAtFirst + 256 * MiB);
        QCOMPARE(m_web.requestLines().size(), m_calls);
        QCOMPARE(m_resolver.askedNames(), QStringList());
        QVERIFY(QFileInfo(m_engine.home().engineLog()).size() < 64 * KiB);
    }

public:
    static void initMain() { enterClosedNetwork(); }

private Q_SLOTS:
    void initTestCase()
    {
        // A small disk in this test's private mounts. Nothing may be run from it, the jail included.
        const QByteArray folder = QFile::encodeName(m_engine.home().machines());
        QVERIFY(QDir().mkpath(folder));
        QCOMPARE(mount("tmpfs", folder.constData(), "tmpfs", MS_NOEXEC, "size=1000m"), 0);
        m_policy = m_engine.writeFile(
            "policy.toml",
            formatted("extends = 'locked'\nnetwork.allow = ['good.test']\nnetwork.map.'*.test' = '%1'", m_web.address())
                .toUtf8());
        m_neighbour = newSandbox();
        m_enginePid = m_engine.run({"status", "--json"}).json()["pid"].toInt();
        m_memoryAtFirst = engineMemory();
        useTheNeighbour();
    }

    void init()
    {
        m_hostile = newSandbox();
        VERIFY_EXITS(m_engine.run({"exec", m_hostile, "-i", "--", "sh", "-c", "cat > /tmp/flood; chmod +x /tmp/flood"},
                                  readFile(GLOVEBOX_FLOOD, 16 * MiB).value()),
                     0);
    }

    void cleanup()
    {
        m_engine.run({"rm", m_hostile});
        QCOMPARE(m_engine.run({"list", "--json"}).jsonLines().size(), 1);
        VERIFY_EXITS(m_engine.run({"verify", m_hostile}), 0);
    }

    void cleanupTestCase()
    {
        QCOMPARE(m_engine.run({"status", "--json"}).json()["pid"].toInt(), m_enginePid);
        m_engine.run({"stop"});
        umount2(QFile::encodeName(m_engine.home().machines()).constData(), MNT_DETACH);
    }

    void floods_data()
    {
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("logged");
        QTest::newRow("frames") << "/tmp/flood frames $(getent ahostsv4 bad.test)" << "bad.test:";
        QTest::newRow("syn") << "/tmp/flood syn $(getent ahostsv4 bad.test)" << "flooded its packet stack";
        QTest::newRow("connections") << "set -- $(getent ahostsv4 bad.test); for i in {1..9000}; do "
                                        "exec {held}<> /dev/tcp/$1/80; ((i == 700)) && echo flooding; done; sleep 120"
                                     << "network.limit";
        QTest::newRow("dns") << "/tmp/flood dns" << "";
        QTest::newRow("screen") << "/tmp/flood screen" << "";
        QTest::newRow("console") << "head -c 200000 /dev/urandom > /dev/ttyS0; echo flooding; "
                                    "timeout 120 cat /dev/urandom > /dev/ttyS0"
                                 << "";
        QTest::newRow("output") << "echo flooding; timeout 120 yes >&2" << "";
    }

    void floods()
    {
        QFETCH(const QString, command);
        QFETCH(const QString, logged);
        const auto flood = startAsRoot(command);
        QTRY_VERIFY_WITH_TIMEOUT(flood->canReadLine() || flood->state() == QProcess::NotRunning, 120'000);
        QCOMPARE(flood->readLine(), "flooding\n");
        verifyThatOnlyItSuffers();
        QTRY_VERIFY_WITH_TIMEOUT(m_engine.run({"log", m_hostile}).out.contains(logged.toUtf8()), 60'000);
        flood->kill();
        flood->waitForFinished();
    }

    void abusesTheHelpersChannel_data()
    {
        QTest::addColumn<QString>("cause");
        QTest::newRow("channel-noise") << "over the limit";
        QTest::newRow("channel-messages") << "not asked for";
    }

    void abusesTheHelpersChannel()
    {
        QFETCH(const QString, cause);
        const Ran ran = waitForExit(*startAsRoot(QString("/tmp/flood ") + QTest::currentDataTag()));
        VERIFY_CONTAINS(ran.err, cause);
        verifyThatOnlyItSuffers();
        VERIFY_EXITS(m_engine.act(m_hostile, json("{'action': 'screenshot'}")), 0);
    }

    void stopsAnswering()
    {
        // With the helper stopped, only the network can tell that it is.
        const QString path = formatted("/call%1.", ++m_calls);
        const auto stopper = startAsRoot("kill -STOP -1 $PPID; curl -s good.test" + path);
        QTRY_COMPARE_WITH_TIMEOUT(m_web.requestLines().filter(path).size(), 1, 60'000);
        const auto unanswered = startAsRoot("true");
        verifyThatOnlyItSuffers();
        VERIFY_EXITS(m_engine.act(m_hostile, json("{'action': 'screenshot'}")), 0);
        QCOMPARE(unanswered->state(), QProcess::Running);
        VERIFY_EXITS(m_engine.run({"rm", m_hostile}), 0);
        VERIFY_EXITS(waitForExit(*unanswered), 1);
        VERIFY_EXITS(waitForExit(*stopper), 1);
    }

    void fillsItsDisk()
    {
        const Ran ran = waitForExit(*startAsRoot("dd if=/dev/zero of=/filler bs=1M oflag=direct"));
        QVERIFY(ran.status != 0);
        QTRY_VERIFY_WITH_TIMEOUT(!m_engine.events(m_hostile, "session.ended").isEmpty(), 60'000);
        QCOMPARE(m_engine.events(m_hostile, "session.ended").first()["reason"], "disk_limit");
        verifyThatOnlyItSuffers();
    }

    void takesAtMostHalfOfTheHostsRoom()
    {
        const QByteArray folder = QFile::encodeName(m_engine.home().machines());
        QCOMPARE(mount(nullptr, folder.constData(), nullptr, MS_REMOUNT | MS_NOEXEC, "size=2200m"), 0);
        fillsItsDisk();
        VERIFY_CONTAINS(m_engine.events(m_hostile, "session.ended").value(0)["message"].toString(),
                        "more than the host has left");
    }

private:
    StandInResolver m_resolver;
    MockServer m_web;
    TestEngine m_engine;
    QString m_policy;
    QString m_neighbour;
    QString m_hostile;
    int m_enginePid = 0;
    int m_calls = 0;
    qint64 m_memoryAtFirst = 0;
};

QTEST_GUILESS_MAIN(HostileGuestTest)
#include "HostileGuestTest.moc"
