// Real builds of a user's templates: what setup.sh can reach, and what a build that is cut short leaves.

#include "base/Units.h"
#include "image/FileLock.h"
#include "support/MockServer.h"
#include "support/Processes.h"
#include "support/TemplateFolder.h"
#include "support/TestEngine.h"

#include <csignal>

using namespace glovebox;
using namespace glovebox::test;

class TemplateBuildTest : public QObject {
    Q_OBJECT

    /// The script fails at its end, which shows its output and spares the writing of a disk.
    QString outputOfSetup(const QByteArray &settings, const QString &probe, quint16 port) const
    {
        const QString start = formatted("set +e\nport=%1\nhost_file=%2\n", port, m_engine.writeFile("host-file", {}));
        const QByteArray script = readFile(GLOVEBOX_SOURCE_DIR "/tests/vm/setup-probes/" + probe, MiB).value();
        putTemplateFile(m_engine.home(), "probe/template.toml", settings);
        putTemplateFile(m_engine.home(), "probe/setup.sh", start.toUtf8() + script + "exit 7\n");
        return m_engine.run({"template", "build", "probe"}).err;
    }

    QString workFolder() const { return m_engine.home().images() + "/work"; }

private Q_SLOTS:
    void setupHasNoNetworkAndSeesNoHost()
    {
        const MockServer local;
        const QString output = outputOfSetup({}, "closed.sh", local.port());
        VERIFY_CONTAINS(output, "direct=7\ncards=lo\nbuilder=0\nfile=0\nuser=user\n");
        VERIFY_CONTAINS(output, "setup_network = true");
        QCOMPARE(local->connections, 0);
    }

    void setupThatAsksForTheNetworkReachesNothingLocal()
    {
        const MockServer local;
        const MockServer upstream;
        upstream->handler = [](const ReceivedRequest &request) {
            return QByteArrayList{httpReply(request.head.method == "CONNECT" ? "" : "hello")};
        };
        VERIFY_OK(writeFile(m_engine.home().config + "/network.toml",
                            formatted("proxy = 'http://%1'", upstream.address()).toUtf8()));
        const QString output = outputOfSetup("setup_network = true", "proxied.sh", local.port());
        VERIFY_CONTAINS(output, "plain=hello\ntunnel=hello\n" + QString("403 ").repeated(6) + "direct=7\n");
        QCOMPARE(upstream->requests.size(), 3);
        QCOMPARE(upstream->requests.first().head.target, "http://files.test:80/a?b");
        QCOMPARE(upstream->requests.first().body, "sent");
        QCOMPARE(local->connections, 0);
    }

    void buildThatIsCutShortLeavesNothing_data()
    {
        QTest::addColumn<QString>("how");
        for (const char *how : {"stop", "interrupt", "crash"})
            QTest::newRow(how) << how;
    }

    void buildThatIsCutShortLeavesNothing()
    {
        QFETCH(QString, how);
        putTemplateFile(m_engine.home(), "slow/template.toml", {});
        putTemplateFile(m_engine.home(), "slow/setup.sh", "touch /begun; sleep 600\n");
        const auto build = m_engine.start({"template", "build", "slow"});
        QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(workFolder() + "/open/tree/begun"), 600'000);
        if (how == "interrupt")
            sendSignal(static_cast<int>(build->processId()), SIGINT);
        else if (how == "crash")
            sendSignal(m_engine.run({"status", "--json"}).json().value("pid").toInt(), SIGKILL);
        else
            VERIFY_EXITS(m_engine.run({"stop"}), 0);
        QVERIFY(waitForExit(*build).status != 0);
        const auto leftovers = [this] {
            return QDir(workFolder() + "/open").entryList(QDir::AllEntries | QDir::System | QDir::NoDotAndDotDot);
        };
        QTRY_COMPARE_WITH_TIMEOUT(leftovers(), QStringList(), how == "stop" ? 0 : 120'000);
        // Each process of a build holds it.
        QTRY_VERIFY_WITH_TIMEOUT(FileLock::tryAcquire(workFolder(), FileLock::Mode::Exclusive).has_value(), 60'000);
    }

private:
    TestEngine m_engine;
};

QTEST_GUILESS_MAIN(TemplateBuildTest)
#include "TemplateBuildTest.moc"
