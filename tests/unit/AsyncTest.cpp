#include "base/Process.h"
#include "base/Worker.h"
#include "support/Check.h"

#include <QThread>

using namespace glovebox;
using namespace glovebox::test;

class AsyncTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyWaiterGetsTheFirstValue()
    {
        const Completion<QString> completion;
        auto first = completion.wait();
        auto second = completion.wait();
        completion.complete("one");
        completion.complete("two");
        QVERIFY2(!first.await_ready(), "Waiters must resume from the event loop.");
        QCOMPARE(finish(std::move(first)), "one");
        QCOMPARE(finish(std::move(second)), "one");
    }

    void waitingEndsOnTimeoutAndOnCancel()
    {
        const Completion<int> never;
        QVERIFY(!finish(never.waitFor(5ms)));
        const CancelToken cancel;
        auto waiting = never.waitFor(noTimeout, cancel);
        cancel.cancel();
        QVERIFY(!finish(std::move(waiting)));
        QVERIFY(!finish(sleepFor(1h, cancel)));
    }

    void resultIsDroppedWhenItsReceiverIsGone()
    {
        const Completion<int> completion;
        auto gone = std::make_unique<QObject>();
        QList<int> delivered;
        whenDone(completion.wait(), gone.get(), [&](int) { delivered += 1; });
        whenDone(completion.wait(), this, [&](int) { delivered += 2; });
        gone.reset();
        completion.complete(0);
        QTRY_COMPARE(delivered, QList{2});
    }

    void workerRunsJobsElsewhereInOrder()
    {
        Worker worker;
        QList<int> order;
        for (int i = 0; i < 3; ++i)
            detach(worker.run([&order, i] { order += i; }));
        QVERIFY(finish(worker.run([] { return QThread::currentThread(); })) != QThread::currentThread());
        QCOMPARE(order, (QList{0, 1, 2}));
    }

    void programGivesItsOutputOrItsComplaint()
    {
        QCOMPARE(finish(runProgram("echo", {"$HOME"}, 30s)).value(), "$HOME\n");
        VERIFY_FAILS(finish(runProgram("sh", {"-c", "echo broken >&2; exit 1"}, 30s)), "sh failed: broken");
        VERIFY_FAILS(finish(runProgram("sleep", {"30"}, 50ms)), "did not finish");
        VERIFY_FAILS(finish(runProgram("no-such-program", {}, 30s)), "is not installed");
    }
};

QTEST_GUILESS_MAIN(AsyncTest)
#include "AsyncTest.moc"
