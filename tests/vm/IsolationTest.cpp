// What a process for each sandbox promises: that one's trouble stays its own, and that it holds only its own secrets.

#include "base/Files.h"
#include "base/Units.h"
#include "record/Database.h"
#include "record/SessionStore.h"
#include "support/ClosedNetwork.h"
#include "support/MockServer.h"
#include "support/Processes.h"
#include "support/TestEngine.h"

#include <QDir>

#include <csignal>

using namespace glovebox;
using namespace glovebox::test;

class IsolationTest : public QObject {
    Q_OBJECT

    QString newSandbox(const QString &more = {}, const QStringList &options = {}) const
    {
        const QString policy = formatted("extends = 'standard'\nnetwork.allow = ['good.test']\n"
                                         "network.map.'*.test' = '%1'\nlimits.memory = '512MiB'\n%2",
                                         m_web.address(), more);
        return m_engine.newSandbox(
            QStringList{"--template", "minimal", "--policy", m_engine.writeFile("policy.toml", policy.toUtf8())} +
            options);
    }

    QJsonObject listed(const QString &id) const
    {
        for (const QJsonObject &sandbox : m_engine.run({"list", "--json"}).jsonLines()) {
            if (sandbox["id"] == id)
                return sandbox;
        }
        return {};
    }

    QString fetch(const QString &id) const { return m_engine.inGuest(id, "curl -sS -m 60 good.test 2>&1"); }

    static QByteArray writableMemoryOf(int process)
    {
        QFile memory(formatted("/proc/%1/mem", process));
        QByteArray all;
        if (!memory.open(QIODevice::ReadOnly | QIODevice::Unbuffered))
            return all;
        for (const QString &line : QString(procFile(process, "maps")).split('\n').filter(" rw-p ")) {
            const qint64 start = line.section('-', 0, 0).toLongLong(nullptr, 16);
            const qint64 end = line.section(' ', 0, 0).section('-', 1).toLongLong(nullptr, 16);
            if (memory.seek(start))
                all += memory.read(end - start);
        }
        return all;
    }

public:
    static void initMain() { enterClosedNetwork(); }

private Q_SLOTS:
    void initTestCase()
    {
        VERIFY_EXITS(m_engine.run({"secret", "add", "mine", "--host", "good.test"}, "my-own-secret-value"), 0);
        VERIFY_EXITS(m_engine.run({"secret", "add", "theirs", "--host", "good.test"}, "another-secret-value"), 0);
        m_neighbour = newSandbox({}, {"--secret", "mine"});
        QCOMPARE(fetch(m_neighbour), "hello");
    }

    void itsProcessHoldsNoKeyAndOnlyItsOwnSecrets()
    {
        // The handshake makes it ask for a certificate. The mock server has none, so the request ends there.
        m_engine.inGuest(m_neighbour, "curl -sS -m 60 https://good.test 2>&1");
        const QByteArray memory = writableMemoryOf(listed(m_neighbour).value("pid").toInt());
        QVERIFY(memory.contains("my-own-secret-value"));
        QVERIFY(!memory.contains("another-secret-value"));
        const QByteArray engineMemory =
            writableMemoryOf(m_engine.run({"status", "--json"}).json().value("pid").toInt());
        const QDir keys(m_engine.home().data + "/keys");
        const QStringList files = keys.entryList({"*.pem"});
        QCOMPARE(files.size(), 2);
        for (const QString &file : files) {
            const QByteArray pem = readFile(keys.filePath(file), MiB).value();
            const QByteArray der = QByteArray::fromBase64(
                QString(pem).section("PRIVATE KEY-----", 1, 1).section("-----", 0, 0).toLatin1());
            // Where PKCS #8 has the private part of an Ed25519 key, and of a P-256 key.
            const QByteArray secret = der.size() == 48 ? der.last(32) : der.sliced(36, 32);
            const QByteArray littleEndian = [&secret] {
                QByteArray bytes = secret;
                std::ranges::reverse(bytes);
                return bytes;
            }();
            QVERIFY(engineMemory.contains(secret) || engineMemory.contains(littleEndian));
            QVERIFY(!memory.contains(secret) && !memory.contains(littleEndian));
        }
    }

    void aKilledProcessEndsOnlyItsSandbox()
    {
        const QString id = newSandbox();
        const QJsonObject victim = listed(id);
        QVERIFY(victim["pid"] != listed(m_neighbour).value("pid"));
        sendSignal(victim["pid"].toInt(), SIGKILL);
        QTRY_VERIFY_WITH_TIMEOUT(listed(id).isEmpty() && !isAlive(victim["vm_pid"].toInt()), 60'000);
        VERIFY_CONTAINS(m_engine.act(id, json("{'action': 'screenshot'}")).all(), "crashed or was killed");
        VERIFY_EXITS(m_engine.run({"verify", id}), 0);
        QCOMPARE(fetch(m_neighbour), "hello");
    }

    void aFrozenProcessHoldsUpNeitherTheOthersNorHalt()
    {
        const QString id = newSandbox();
        const int frozen = listed(id).value("pid").toInt();
        sendSignal(frozen, SIGSTOP);
        QCOMPARE(fetch(m_neighbour), "hello");
        VERIFY_EXITS(m_engine.run({"halt"}), 0);
        VERIFY_EXITS(m_engine.act(m_neighbour, json("{'action': 'key', 'text': 'a'}")), 3);
        if (isAlive(frozen))
            sendSignal(frozen, SIGCONT);
        QVERIFY(m_engine.act(id, json("{'action': 'key', 'text': 'a'}")).status != 0);
        VERIFY_EXITS(m_engine.run({"halt", "--release"}), 0);
        m_engine.run({"rm", id});
        QCOMPARE(fetch(m_neighbour), "hello");
    }

    void refusedConnectionsLeaveThePacketStackAtRest()
    {
        VERIFY_EXITS(m_engine.run({"halt"}), 0);
        m_engine.inGuest(m_neighbour, "curl -s good.test/[1-20]");
        VERIFY_EXITS(m_engine.run({"halt", "--release"}), 0);
        const int stack = childrenOf(listed(m_neighbour).value("pid").toInt(), "packet-stack").value(0);
        const auto work = [stack] {
            return std::chrono::nanoseconds(procFile(stack, "schedstat").split(' ')[0].toLongLong());
        };
        const auto before = work();
        QTest::qWait(2000);
        QVERIFY(before > 0ms && work() - before < 200ms);
    }

    void aDeadPacketStackIsShown()
    {
        const QString id = newSandbox();
        for (const int stack : childrenOf(listed(id).value("pid").toInt(), "packet-stack"))
            sendSignal(stack, SIGKILL);
        QTRY_VERIFY_WITH_TIMEOUT(!m_engine.events(id, "network.failed").isEmpty(), 60'000);
        QTRY_VERIFY_WITH_TIMEOUT(listed(id).contains("network_failure"), 60'000);
        VERIFY_EXITS(m_engine.run({"reset", id}), 0);
        QTRY_VERIFY_WITH_TIMEOUT(!listed(id).contains("network_failure"), 60'000);
        QCOMPARE(fetch(id), "hello");
        VERIFY_EXITS(m_engine.run({"rm", id}), 0);
    }

    void theNetworkComesBackAfterALockedLog()
    {
        {
            const QString path = sessionPath(m_engine.home().sessions(), m_neighbour);
            auto blocker = Database::open(path, Database::Mode::Create).value();
            VERIFY_OK(blocker.execute("BEGIN IMMEDIATE"));
            const qsizetype before = m_web->requests.size();
            QVERIFY(fetch(m_neighbour) != "hello");
            QCOMPARE(m_web->requests.size(), before);
        }
        QTRY_COMPARE_WITH_TIMEOUT(fetch(m_neighbour), "hello", 60'000);
        QVERIFY(!listed(m_neighbour).contains("network_failure"));
    }

    void aGuestsOwnCardsDoNotStopItsClock()
    {
        const QString id = newSandbox("limits.lifetime = '20s'");
        const auto loop = m_engine.start({"exec", id, "--", "sh", "-c", "while :; do curl -s unlisted.test; done"});
        QVERIFY(!m_engine.waitForApproval().isEmpty());
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.events(id, "session.ended").value(0).value("reason"), "lifetime", 120'000);
        waitForExit(*loop);
    }

private:
    StandInResolver m_resolver;
    MockServer m_web;
    TestEngine m_engine;
    QString m_neighbour;
};

QTEST_GUILESS_MAIN(IsolationTest)
#include "IsolationTest.moc"
