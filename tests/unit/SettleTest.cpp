// When the screen counts as settled, without a VM.

#include "support/Check.h"
#include "support/FakeDesktop.h"

using namespace glovebox;
using namespace glovebox::test;
using Kind = LoadTracker::Kind;
using State = LoadTracker::State;

class SettleTest : public QObject {
    Q_OBJECT

    static QImage screenIn(Qt::GlobalColor color)
    {
        QImage screen(640, 480, QImage::Format_RGB32);
        screen.fill(color);
        return screen;
    }

    static Task<Outcome> clickOn(const FakeDesktop &vm, const CancelToken &cancel = {})
    {
        finish(vm.desktop->screen().freshFrame()).value();
        return vm.desktop->perform({{gesture::Click{.at = QPoint(9, 9)}}}, ScreenshotFormat::Png, cancel);
    }

    LoadTracker::Ticket script(const QByteArray &path, const QByteArray &query = {}) const
    {
        return m_loads->begin({Kind::Script, "GET shop.test" + path, query});
    }

    Milliseconds m_now{0};
    std::shared_ptr<LoadTracker> m_loads;

private Q_SLOTS:
    void init()
    {
        m_loads = std::make_shared<LoadTracker>([this] { return m_now; });
    }

    void onlyWhatAnInputCausedIsAwaited()
    {
        const auto earlier = script("/earlier");
        m_loads->beginInput();
        const auto stream = m_loads->begin({Kind::Aside});
        const auto poll = script("/socket.io/", "?EIO=4&transport=polling");
        QCOMPARE(m_loads->state(), State::Quiet);
        auto search = script("/search");
        QCOMPARE(m_loads->state(), State::Loading);
        m_loads->setHeld(search, true);
        m_now += 10min;
        QCOMPARE(m_loads->state(), State::Quiet);
        m_loads->setHeld(search, false);
        QCOMPARE(m_loads->state(), State::Loading);
        m_now += 5s;
        QCOMPARE(m_loads->state(), State::Overdue);
        m_loads->beginInput();
        QCOMPARE(m_loads->state(), State::Quiet);
    }

    void aPageIsAwaitedWheneverItBegan()
    {
        auto page = m_loads->begin({Kind::Page});
        m_loads->beginInput();
        m_now += 20s;
        QCOMPARE(m_loads->state(), State::Loading);
        m_now += 10s;
        QCOMPARE(m_loads->state(), State::Overdue);
        page.reset();
        QCOMPARE(m_loads->state(), State::Quiet);
    }

    void whatRepeatsByItselfIsAPoll()
    {
        script("/mail", "?action=refresh&_=1767139200001");
        script("/mail", "?action=refresh&_=1767139260002");
        m_loads->beginInput();
        const auto poll = script("/mail", "?action=refresh&_=1767139320003");
        QCOMPARE(m_loads->state(), State::Quiet);
        const auto list = script("/mail", "?action=list&_=1767139320004");
        QCOMPARE(m_loads->state(), State::Loading);
    }

    void whatEachClickAsksAgainIsNoPoll()
    {
        for (int click = 0; click < 3; ++click) {
            m_loads->beginInput();
            const auto refresh = script("/refresh");
            QCOMPARE(m_loads->state(), State::Loading);
            m_now += 2s;
        }
    }

    void aLongPollThatAClickEndsGoesOnUnawaited()
    {
        auto poll = script("/changes", "?since=1");
        m_now += 20s;
        m_loads->beginInput();
        poll.reset();
        poll = script("/changes", "?since=2");
        QCOMPARE(m_loads->state(), State::Quiet);
    }

    void aClickWaitsForWhatIsComing_data()
    {
        QTest::addColumn<QString>("state");
        QTest::addColumn<QString>("remark");
        QTest::newRow("request") << "asleep" << "a request has not been answered";
        QTest::newRow("start") << "starting" << "a program is starting";
        QTest::newRow("work") << "busy" << "the program is busy";
    }

    void aClickWaitsForWhatIsComing()
    {
        QFETCH(QString, state);
        QFETCH(QString, remark);
        FakeDesktop vm(screenIn(Qt::white));
        vm.restState = state;
        auto page = state == "asleep" ? vm.desktop->loads()->begin({Kind::Page}) : nullptr;

        const CancelToken stop;
        auto cutShort = clickOn(vm, stop);
        QTRY_COMPARE(vm.transitions, 2);
        QTest::qWait(300);
        QVERIFY(!cutShort.await_ready());
        stop.cancel();
        const Outcome early = finish(std::move(cutShort));
        QVERIFY(early.isDone() && !early.settled);
        const Outcome look = finish(vm.desktop->withAgentPicture({}, ScreenshotFormat::Png));
        QVERIFY2(!look.settled && look.text.contains("Still loading: " + remark), qPrintable(look.text));

        auto patient = clickOn(vm);
        QTRY_COMPARE(vm.transitions, 4);
        vm.show(screenIn(Qt::red));
        vm.restState = "asleep";
        page.reset();
        const Outcome late = finish(std::move(patient));
        QVERIFY(late.settled);
        QCOMPARE(late.text, "");
        QCOMPARE(QImage::fromData(late.png).pixelColor(9, 9), Qt::red);
    }
};

QTEST_GUILESS_MAIN(SettleTest)
#include "SettleTest.moc"
