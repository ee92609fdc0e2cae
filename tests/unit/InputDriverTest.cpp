// What the real guest cannot be made to do on cue: lose input part of the way through.

#include "desktop/InputDriver.h"
#include "rpc/UnixSocket.h"
#include "support/Check.h"

#include <xkbcommon/xkbcommon-keysyms.h>

#include <sys/socket.h>

using namespace glovebox;
using namespace glovebox::test;

class InputDriverTest : public QObject {
    Q_OBJECT

    Task<Result<>> send(InputEvents events)
    {
        m_largestBatch = std::max(m_largestBatch, events.transitions());
        m_sent += events.transitions();
        if (m_sent >= m_cancelAt)
            m_cancel.cancel();
        co_return {};
    }

    template <typename Input>
    Result<> perform(const Input &input, bool hasUsLayout)
    {
        InputDriver driver([this](InputEvents events) { return send(std::move(events)); }, m_helper.get(), {800, 600});
        driver.setUsLayout(hasUsLayout);
        finish(driver.begin({800, 600}, m_cancel));
        return finish(driver.perform(input));
    }

    Result<> type(const QString &text) { return perform(gesture::Type{UntrustedText(text)}, true); }

private Q_SLOTS:
    void init()
    {
        int ends[2] = {};
        QCOMPARE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
        m_helper = std::make_unique<GuestHelper>(adoptSocket(ends[0]));
        m_guest = std::make_unique<MessageChannel>(adoptSocket(ends[1]), 10'000);
        m_sent = m_largestBatch = 0;
        m_capacity = m_cancelAt = 1'000'000;
        m_cancel = {};
        m_helperKeys.clear();
        connect(m_guest.get(), &MessageChannel::received, this, [this](const Message &request) {
            if (const QJsonValue key = request.json["params"]; request.json["method"] == "input.key") {
                m_helperKeys += QString(key["down"].toBool() ? "+" : "-") + QChar(key["keysym"].toInt()) +
                                QChar(key["shifted"].toInt());
            }
            const QJsonObject result{{"events", std::min(m_sent, m_capacity)}, {"delivered", 1}, {"problem", "stuck"}};
            m_guest->send({{{"id", request.json["id"]}, {"result", result}}});
        });
    }

    void batchesFitTheGuestsQueue()
    {
        VERIFY_OK(type(QString(100, 'A')));
        QCOMPARE(m_sent, 400);
        QVERIFY(m_largestBatch <= InputPort::largestBatch);
    }

    void lostInputIsCounted()
    {
        m_capacity = 30;
        VERIFY_FAILS(type(QString(100, 'a')), "Only the first 15 of 100 characters were delivered.");
    }

    void helpersShortfallIsCounted() { VERIFY_FAILS(type("ab测试中"), "\"stuck\". Only the first 3 of 5 characters"); }

    void longTextLeavesTheKeyboardAlone()
    {
        VERIFY_FAILS(type(QString(300, 'a')), "\"stuck\". Only the first 1 of 300 characters");
        QCOMPARE(m_sent, 0);
    }

    void anotherLayoutGetsNoCharacterFromTheKeyboard()
    {
        VERIFY_OK(perform(gesture::Type{UntrustedText("z")}, false));
        QCOMPARE(m_sent, 0);
        VERIFY_OK(perform(gesture::Press{.chord = {XKB_KEY_Control_L, XKB_KEY_Shift_L, XKB_KEY_7}}, false));
        QCOMPARE(m_helperKeys, (QStringList{"+7&", "-7&"}));
        QCOMPARE(m_sent, 4);
    }

    void cancellingStopsBetweenBatches()
    {
        m_cancelAt = 1;
        const Result<> result = type(QString(100, 'a'));
        VERIFY_FAILS(result, formatted("Only the first %1 of 100", m_sent / 2));
    }

    void anImportedDiskGetsOneTapAtATime()
    {
        m_helper->makeOptional();
        QVERIFY(finish(m_helper->awaitArrival(10s, {})));
        m_capacity = 0;
        VERIFY_OK(type("aaB"));
        QCOMPARE(m_sent, 8);
        QCOMPARE(m_largestBatch, 2);
    }

    void anOptionalHelperIsAbsentUntilItAnswers()
    {
        m_guest->setPaused(true);
        m_helper->makeOptional();
        for (int life = 0; life < 2; ++life) {
            VERIFY_FAILS(type("ab测"), "`glovebox template kit FOLDER`");
            VERIFY_OK(finish(m_helper->freeze(true, 10s)));
            std::ignore = finish(m_helper->thaw());
            m_guest->setPaused(false);
            QVERIFY(finish(m_helper->awaitArrival(10s, {})));
            VERIFY_OK(type("测"));
            m_guest->setPaused(true);
            VERIFY_FAILS(finish(m_helper->call("idle", {}, {.timeout = 1ms})), "does not answer");
        }
    }

    /// Lets the calls that still wait for the helper end.
    void cleanupTestCase()
    {
        m_helper.reset();
        QTest::qWait(50);
    }

private:
    std::unique_ptr<GuestHelper> m_helper;
    std::unique_ptr<MessageChannel> m_guest;
    CancelToken m_cancel;
    QStringList m_helperKeys;
    int m_sent = 0;
    int m_largestBatch = 0;
    int m_capacity = 0;
    int m_cancelAt = 0;
};

QTEST_GUILESS_MAIN(InputDriverTest)
#include "InputDriverTest.moc"
