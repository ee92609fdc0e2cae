#include "base/DiskFiles.h"
#include "base/Files.h"
#include "base/Units.h"
#include "engine/MemoryQueue.h"
#include "launch/Usage.h"
#include "support/Check.h"
#include "vm/EngineSettings.h"

using namespace glovebox;
using namespace glovebox::test;

class LaunchTest : public QObject {
    Q_OBJECT

    static Task<> runWhenAdmitted(MemoryQueue *queue, int number, QList<int> *order, int *running, int *most)
    {
        const auto share = co_await queue->admit(2 * GiB, [](qint64) {}, {});
        *order += number;
        *most = std::max(*most, ++*running);
        co_await sleepFor(1ms);
        --*running;
    }

private Q_SLOTS:
    void fiftyAtOnceAllGetTheirTurnInOrder()
    {
        MemoryQueue queue([] { return 4 * GiB; });
        QList<int> order;
        int running = 0;
        int most = 0;
        for (int number = 0; number < 50; ++number)
            detach(runWhenAdmitted(&queue, number, &order, &running, &most));
        QTRY_VERIFY_WITH_TIMEOUT(order.size() == 50 && running == 0, 60'000);
        QVERIFY(std::ranges::is_sorted(order));
        QCOMPARE(most, 3);
    }

    void waitersMoveUpAndNoticeFreedMemory()
    {
        qint64 available = 0;
        MemoryQueue queue([&available] { return available; });
        const auto alone = finish(queue.admit(GiB, {}, {}));
        VERIFY_OK(alone);
        QList<qint64> ahead;
        const CancelToken leave;
        auto leaving = queue.admit(GiB, [](qint64) {}, leave);
        auto staying = queue.admit(GiB, [&ahead](qint64 count) { ahead += count; }, {});
        leave.cancel();
        VERIFY_FAILS(finish(std::move(leaving)), "Cancelled");
        QTRY_COMPARE(ahead, (QList<qint64>{1, 0}));
        available = 8 * GiB;
        VERIFY_OK(finish(std::move(staying)));
        queue.setBudget(GiB);
        VERIFY_FAILS(finish(queue.admit(2 * GiB, {}, {})), "memory_budget");
    }

    void withoutRoomReplacementsTakeTurns()
    {
        MemoryQueue queue([] { return 0; });
        const auto running = finish(queue.admit(GiB, {}, {}));
        auto first = finish(queue.borrow(GiB, {}));
        auto second = queue.borrow(GiB, {});
        QVERIFY(!second.await_ready());
        first->reset();
        VERIFY_OK(finish(std::move(second)));
    }

    void aLastingJumpIsUnusualUntilItIsUsual()
    {
        Usage usage;
        Usage::Sample sample{.memory = 200 * MiB};
        const auto run = [&](int samples, qint64 bytesEach) {
            for (int count = 0; count < samples; ++count) {
                sample.time += Usage::interval;
                sample.processorTime += 100ms;
                sample.bytesSent += bytesEach;
                usage.add(sample);
            }
            return usage.unusual();
        };
        QCOMPARE(run(30, KiB), QStringList());
        QCOMPARE(run(1, GiB), QStringList());
        QCOMPARE(run(10, KiB), QStringList());
        QCOMPARE(run(5, 20 * MiB), QStringList{"traffic"});
        QCOMPARE(usage.toJson().value("cpu"), 0.05);
        QCOMPARE(usage.toJson().value("traffic_rate"), 10 * MiB);
        QCOMPARE(run(60, 20 * MiB), QStringList());
    }

    void settingsNameTheirMistakes()
    {
        const QTemporaryDir folder;
        const auto load = [&folder](const QByteArray &text) {
            return writeFile(folder.filePath("engine.toml"), text).and_then([&] {
                return EngineSettings::load(Home::under(folder.path()));
            });
        };
        QCOMPARE(EngineSettings::load(Home::under(folder.path()))->spares, 1);
        QCOMPARE(load("\xef\xbb\xbfspares = 3\r\nmemory_budget = '8 GiB'\r\n")->memoryBudget, 8 * GiB);
        VERIFY_FAILS(load("spare = 3"), "spares");
        VERIFY_FAILS(load("\nspares = -1"), "engine.toml:2");
    }

    void aCopyKeepsItsHoles()
    {
        const QTemporaryDir folder;
        QFile file(folder.filePath("from"));
        QVERIFY(file.open(QIODevice::WriteOnly) && file.seek(8 * MiB) && file.write("middle") > 0 &&
                file.resize(16 * MiB));
        VERIFY_OK(copySparseFile(file.fileName(), folder.filePath("to")));
        QVERIFY(readFile(folder.filePath("to"), GiB).value() == readFile(file.fileName(), GiB).value());
        QVERIFY(allocatedSize(folder.filePath("to")) < 4 * MiB);
        VERIFY_FAILS(copySparseFile(file.fileName(), folder.filePath("to")), "exists");
    }
};

QTEST_GUILESS_MAIN(LaunchTest)
#include "LaunchTest.moc"
