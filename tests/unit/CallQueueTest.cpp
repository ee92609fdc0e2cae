#include "sandbox/actions/CallQueue.h"
#include "support/Check.h"

using namespace glovebox;
using namespace glovebox::test;

class CallQueueTest : public QObject {
    Q_OBJECT

    static Call typing(const QString &text, const QString &id = {})
    {
        return {.id = UntrustedText(id), .actions = {actionOf(gesture::Type{UntrustedText(text)})}};
    }

    /// Stands in for the action path: holds the text "ask", and takes a moment over everything.
    Task<Outcome> perform(std::shared_ptr<PendingCall> run)
    {
        const auto *type = std::get_if<gesture::Type>(&run->call.actions[0].gestures[0]);
        const QString text = type ? type->text.raw() : "look";
        bool mayRun = co_await m_queue->takeTurn(run);
        if (mayRun && text == "ask") {
            const auto approval = m_approval = m_approvals->raise({}, 10min).value();
            m_queue->hold(run, approval);
            co_await approval->changed.waitUntil([&] { return !approval->isPending(); }, noTimeout, run->stop);
            mayRun = co_await m_queue->takeTurn(run) && m_approvals->use(approval->id);
        }
        if (!mayRun)
            co_return {Outcome::Status::Refused};
        run->hasBegun = true;
        m_performed += text;
        co_await sleepFor(5ms);
        co_return {};
    }

    Outcome submit(const Call &call, Milliseconds timeout = noTimeout)
    {
        return finish(m_queue->submit(call, {.timeout = timeout}));
    }
    Result<> decide(bool approve) { return m_approvals->decide(m_approval->id, approve, {}, {}); }

private Q_SLOTS:
    void init()
    {
        m_performed.clear();
        m_approvals = std::make_unique<ApprovalQueue>([this] { return m_now; });
        m_queue = std::make_unique<CallQueue>(
            [this](std::shared_ptr<PendingCall> run) { return perform(std::move(run)); }, m_approvals.get());
        m_queue->open();
    }

    void cleanup() { finish(m_queue->close()); }

    void heldCallBlocksInputButNotLooking()
    {
        auto held = m_queue->submit(typing("ask"), {});
        auto next = m_queue->submit(typing("next"), {});
        const Outcome look = submit({.actions = {actionOf(gesture::Screenshot{})}}, 50ms);
        QCOMPARE(look.status, Outcome::Status::Pending); // It must show what "next" did.
        VERIFY_OK(decide(true));
        QVERIFY(finish(std::move(next)).isDone() && finish(std::move(held)).isDone());
        QCOMPARE(m_performed, (QStringList{"ask", "next"}));

        auto again = m_queue->submit(typing("ask"), {});
        QVERIFY(submit({.actions = {actionOf(gesture::Screenshot{})}}).isDone());
        VERIFY_OK(decide(false));
        QCOMPARE(finish(std::move(again)).status, Outcome::Status::Refused);
    }

    void approvedCallWaitsForItsCallerAndRunsOnce()
    {
        const Outcome pending = submit(typing("ask"), 10ms);
        QCOMPARE(pending.status, Outcome::Status::Pending);
        VERIFY_OK(decide(true));
        QTest::qWait(30);
        QCOMPARE(m_performed, QStringList());
        auto first = m_queue->resume(pending.handle, {});
        QVERIFY(finish(m_queue->resume(pending.handle, {})).isDone() && finish(std::move(first)).isDone());
        QVERIFY(finish(m_queue->resume(pending.handle, {})).isDone());
        QCOMPARE(m_performed, QStringList{"ask"});
    }

    void cancelInTheSameMomentAsApprovalWins()
    {
        const CancelToken cancel;
        auto held = m_queue->submit(typing("ask"), {cancel});
        VERIFY_OK(decide(true));
        cancel.cancel();
        QCOMPARE(finish(std::move(held)).status, Outcome::Status::Cancelled);
        QTest::qWait(30);
        QCOMPARE(m_performed, QStringList());
    }

    void retryLearnsOfADenialThatItMissed()
    {
        submit(typing("ask"), 10ms);
        VERIFY_OK(decide(false));
        QTest::qWait(30);
        QCOMPARE(submit(typing("ask"), 1s).status, Outcome::Status::Refused);
        QCOMPARE(submit(typing("ask"), 10ms).status, Outcome::Status::Pending);
    }

    void sameIdRunsOnceButSameTextAloneRunsAgain()
    {
        for (const Call &call : {typing("a", "1"), typing("b"), typing("a", "1"), typing("b"), typing("c", "1")})
            QVERIFY(submit(call).isDone());
        QCOMPARE(m_performed.join(""), "abbc");
    }

    void sleepingPastTheDeadlineExpiresEvenAnApproval()
    {
        const Outcome pending = submit(typing("ask"), 10ms);
        VERIFY_OK(decide(true));
        m_now += 11min;
        QCOMPARE(finish(m_queue->resume(pending.handle, {})).status, Outcome::Status::Refused);
        QCOMPARE(m_approval->state, ApprovalState::Expired);

        submit(typing("ask"), 10ms);
        m_now += 11min;
        VERIFY_FAILS(decide(true), "it is expired");
        QCOMPARE(m_performed, QStringList());
    }

    void impatientCallerStillStartsItsCall()
    {
        const Outcome first = submit(typing("a"), 0ms);
        QVERIFY(first.isDone() || first.status == Outcome::Status::Running);
    }

    void pendingTextIsBounded()
    {
        const ApprovalRequest large{.sandbox = "one", .text = UntrustedText(QString(1'500'000, 'x'))};
        for (int i = 0; i < 2; ++i)
            VERIFY_OK(m_approvals->raise(large, 1min));
        VERIFY_FAILS(m_approvals->raise(large, 1min), "limit of 4 MiB");
        VERIFY_OK(m_approvals->raise({.sandbox = "other"}, 1min));
    }

    void lineIsBounded()
    {
        for (size_t i = 0; i < CallQueue::maxUnfinished; ++i)
            detach(m_queue->submit(typing("ask"), {}));
        VERIFY_CONTAINS(submit(typing("more")).text, "32 calls are waiting");
    }

private:
    Milliseconds m_now{0};
    std::unique_ptr<ApprovalQueue> m_approvals;
    std::unique_ptr<CallQueue> m_queue;
    std::shared_ptr<const Approval> m_approval;
    QStringList m_performed;
};

QTEST_GUILESS_MAIN(CallQueueTest)
#include "CallQueueTest.moc"
