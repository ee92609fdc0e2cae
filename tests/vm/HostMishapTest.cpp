// The engine on a host where things go wrong. RecordTest has the full disk.

#include "base/Json.h"
#include "support/TestEngine.h"

#include <QDateTime>

using namespace glovebox;
using namespace glovebox::test;

class HostMishapTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void ofEnginesStartedAtOnceOneRuns()
    {
        const TestEngine engine;
        std::vector<std::unique_ptr<QProcess>> starts(6);
        for (auto &start : starts)
            start = engine.start({"serve"});
        const auto isRunning = [](const auto &start) { return start->state() != QProcess::NotRunning; };
        QTRY_COMPARE_WITH_TIMEOUT(std::ranges::count_if(starts, isRunning), 1, 60'000);
        QTRY_COMPARE_WITH_TIMEOUT(engine.run({"status"}).status, 0, 60'000);
        VERIFY_EXITS(engine.run({"stop"}), 0);
        QStringList complaints;
        for (const auto &start : starts)
            complaints += waitForExit(*start).err;
        QCOMPARE(complaints.filter("An engine is running already.").size(), 5);
    }

    void commandsStartedAtOnceShareOneEngine()
    {
        const TestEngine engine;
        std::vector<std::unique_ptr<QProcess>> starts(6);
        for (auto &start : starts)
            start = engine.start({"template", "list"});
        for (const auto &start : starts)
            VERIFY_EXITS(waitForExit(*start), 0);
        QFile log(engine.home().engineLog());
        QVERIFY(log.open(QIODevice::ReadOnly));
        QCOMPARE(log.readAll().count("The engine runs as process"), 1);
    }

    void clockThatJumpsLeavesARequestAsItWas()
    {
        constexpr qint64 day = 86400;
        const TestEngine engine;
        // Under root, the engine's account must be able to read both files.
        const QTemporaryDir folder("/tmp/glovebox-clock-XXXXXX");
        QFile shiftFile(folder.filePath("shift"));
        QVERIFY(shiftFile.open(QIODevice::ReadWrite) && shiftFile.resize(sizeof(qint64)));
        QVERIFY(QFile::copy(GLOVEBOX_SHIFTED_CLOCK, folder.filePath("clock.so")));
        QCOMPARE(QProcess::execute("chmod", {"-R", "a+rX", folder.path()}), 0);
        auto *shift = reinterpret_cast<volatile qint64 *>(shiftFile.map(0, sizeof(qint64)));
        QProcessEnvironment environment = engine.environment();
        environment.insert("LD_PRELOAD", folder.filePath("clock.so"));
        environment.insert("CLOCK_SHIFT", shiftFile.fileName());
        QProcess server;
        server.setProcessEnvironment(environment);
        server.start(GLOVEBOX_BIN_DIR "/glovebox", {"serve"});
        QTRY_COMPARE_WITH_TIMEOUT(engine.run({"status"}).status, 0, 60'000);

        const QByteArray rule = "[[rule]]\nname = 'held'\non = 'type'\nmatch = 'flagged'\nverdict = 'ask'\n";
        const QString id = engine.newSandbox(
            {"--template", "minimal", "--policy", engine.writeFile("policy.toml", "limits.lifetime = '1h'\n" + rule)});
        const auto daysAheadInGuest = [&] {
            return qRound(double(engine.inGuest(id, "date +%s").toLongLong() - QDateTime::currentSecsSinceEpoch()) /
                          day);
        };
        const auto held = engine.start({"act", id, toJson(json("{'action': 'type', 'text': 'flagged'}"))});
        QJsonObject request = engine.waitForApproval();
        for (const int days : {3, -3}) {
            *shift = days * day;
            QTRY_COMPARE_WITH_TIMEOUT(daysAheadInGuest(), days, 60'000);
            const QJsonObject earlier = std::exchange(request, engine.approvals().value(0));
            QCOMPARE(request["id"], earlier["id"]);
            QVERIFY(request["expires_in_ms"].toInteger() < earlier["expires_in_ms"].toInteger());
        }
        VERIFY_EXITS(engine.run({"approve", request["id"].toString()}), 0);
        VERIFY_EXITS(waitForExit(*held), 0);
        VERIFY_EXITS(engine.run({"stop"}), 0);
        VERIFY_EXITS(waitForExit(server), 0);
        VERIFY_EXITS(engine.run({"verify", id}), 0);
        VERIFY_EXITS(engine.run({"export", id, engine.writeFile("report.html", {}), "--format", "html"}), 0);
        const auto events = engine.events(id);
        QVERIFY(std::ranges::is_sorted(events, {}, [](const QJsonObject &event) { return event["time"].toString(); }));
    }
};

QTEST_GUILESS_MAIN(HostMishapTest)
#include "HostMishapTest.moc"
