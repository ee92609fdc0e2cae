#include "base/DiskFiles.h"
#include "base/Files.h"
#include "base/Units.h"
#include "engine/MemoryQueue.h"
#include "ipc/SandboxOptions.h"
#include "launch/Usage.h"
#include "support/Check.h"
#include "vm/EngineSettings.h"
#include "vm/MigrationStream.h"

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

    void theStartPageOpensOnlyWhatWouldAsk()
    {
        const auto opening = [](const QString &page, const QString &policy = "standard") {
            return SandboxOptions::fromJson({{"open", page}, {"policy", PolicySource::load(policy)->toJson()}});
        };
        const auto options = opening("app.shop.test/a b?c=\r\n1");
        VERIFY_OK(options);
        QCOMPARE(options->startPage.toEncoded(), "https://app.shop.test/a%20b?c=%0D%0A1");
        QCOMPARE(options->policy->decideConnection({"cdn.shop.test", 443}).verdict, Verdict::Allow);
        QCOMPARE(options->policy->decideConnection({"other.test", 443}).verdict, Verdict::Ask);
        QCOMPARE(opening("shop.test", "locked")->policy->decideConnection({"shop.test", 443}).verdict, Verdict::Deny);
        QCOMPARE(opening("localhost:3000")->startPage.toEncoded(), "http://localhost:3000");
        QVERIFY(!opening("localhost:3000")->policy->routeFor({"localhost", 3000}));
        for (const char *page : {"", "file:///etc/passwd", "javascript:alert(1)", "--new-window", "/etc/passwd"})
            VERIFY_FAILS(opening(page), "not the address of a web page");
        VERIFY_FAILS(opening("https://ann:hunter22@shop.test/"), "holds a name or password");
    }

    void aStateGivesUpItsMemoryOrStaysWhole()
    {
        const auto word = [](quint64 value) {
            return QByteArray::fromHex(QByteArray::number(value, 16).rightJustified(16, '0'));
        };
        const QByteArray id = QByteArray::fromHex("00000002");
        const QByteArray guest = "\x09guest.ram";
        const QByteArray endOfPart = word(0x10) + '\x7e' + id;
        const QByteArray before = "QEVM\x01" + id + QByteArray::fromHex("0372616d 00000000 00000004") + word(0x4004) +
                                  guest + word(0x3000) + word(0) + "\x03rom" + word(0x1000) + word(0) + endOfPart +
                                  '\x02' + id;
        const QByteArray first(4096, 'a');
        const QByteArray last(4096, 'c');
        const QByteArray pages = word(0x08) + guest + first + word(0x1022) + '\0' + word(0x2028) + last;
        const QByteArray after =
            word(0x08) + "\x03rom" + QByteArray(4096, 'r') + endOfPart + '\x03' + id + endOfPart + "devices";

        const QTemporaryDir folder;
        const QString state = folder.filePath("state");
        const QString memory = folder.filePath("memory");
        const auto separate = [&](const QByteArray &stream, qint64 size) {
            return writeFile(state, stream).and_then([&] { return separateMemory(state, memory, size); });
        };
        const QByteArray whole = before + pages + after;
        VERIFY_OK(separate(whole, 0x3000));
        QVERIFY(readFile(state, MiB).value() == before + after);
        QVERIFY(readFile(memory, MiB).value() == first + QByteArray(4096, '\0') + last);

        VERIFY_FAILS(separate(whole, 0x2000), "not in the format");
        VERIFY_FAILS(separate(whole, 0x4000), "not in the format");
        for (qsizetype length = 0; length < whole.size() - 7; length += length < 130 ? 1 : 997) {
            VERIFY_FAILS(separate(whole.left(length), 0x3000), "not in the format");
            QVERIFY(readFile(state, MiB).value() == whole.left(length) && !QFile::exists(memory));
        }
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
