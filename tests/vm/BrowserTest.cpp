// `new --open` with the real Firefox, and what its clicks wait for.

#include "base/Json.h"
#include "support/LoopbackServer.h"
#include "support/TestEngine.h"

#include <QImage>

using namespace glovebox;
using namespace glovebox::test;

class BrowserTest : public QObject {
    Q_OBJECT

    QString open(const QString &query) const
    {
        const QString policy = m_engine.writeFile("pages.toml", m_pages.policyFor("pages.test"));
        return m_engine.newSandbox({"--policy", policy, "--open", "pages.test/?" + query});
    }

    /// On a busy host an emulated guest can outlast the wait. An agent that is told so looks again.
    Ran actUntilSettled(const QString &call) const
    {
        Ran ran = m_engine.act(m_id, json(call));
        for (int looks = 0; looks < 200 && !ran.replyText().isEmpty(); ++looks)
            ran = m_engine.act(m_id, json("{'action': 'wait', 'duration': 1}"));
        return ran;
    }

    /// As the page's colour tells it, or -1.
    static int pageIn(const Ran &reply)
    {
        QImage picture;
        for (const QJsonValue block : reply.json().value("content").toArray()) {
            if (block[u"type"] == "image")
                picture.loadFromData(QByteArray::fromBase64(block[u"source"][u"data"].toString().toLatin1()));
        }
        const QColor color = picture.pixelColor(700, 500);
        return color.blue() == 90 ? color.red() : -1;
    }

    static constexpr auto look = "{'action': 'screenshot'}";
    static constexpr auto click = "{'action': 'left_click', 'coordinate': [300, 300]}";
    LoopbackServer m_pages = LoopbackServer::slowPages();
    TestEngine m_engine;
    QString m_id;

private Q_SLOTS:
    void thePageOpensWithoutACard()
    {
        m_engine.setEngineSettings("spares = 1");
        m_id = open("n=7&post");
        QVERIFY(!m_id.isEmpty());
        QCOMPARE(pageIn(actUntilSettled(look)), 7);
        QCOMPARE(m_engine.approvals(), {});
    }

    void aHeldRequestIsNotLoading()
    {
        const Ran reply = m_engine.act(m_id, json(click));
        const QJsonObject card = m_engine.waitForApproval();
        QVERIFY(!card.isEmpty());
        QCOMPARE(pageIn(reply), 7);
        QVERIFY(!m_engine.act(m_id, json(look)).replyText().contains("has not been answered"));
        VERIFY_EXITS(m_engine.run({"approve", card["id"].toString()}), 0);
        QTRY_COMPARE_WITH_TIMEOUT(pageIn(actUntilSettled(look)), 8, 60'000);
        VERIFY_EXITS(m_engine.run({"rm", m_id}), 0);
    }

    void aSpareHasItsBrowserRunning()
    {
        QTRY_COMPARE_WITH_TIMEOUT(m_engine.run({"status", "--json"}).json().value("spares"), 1, 400'000);
        m_id = open("noise&delays=4000,3500");
        m_engine.setEngineSettings("spares = 0");
        QVERIFY(!m_id.isEmpty());
        QCOMPARE(m_engine.events(m_id, "sandbox.ready").value(0).value("started_from"), "spare");
        QCOMPARE(m_engine.inGuest(m_id, "pgrep -cf '^/usr/bin/firefox-esr .*/wai[t]'"), "1\n");
        QCOMPARE(pageIn(actUntilSettled(look)), 0);
    }

    void aClickWaitsForItsPageAndNotForPolls()
    {
        for (const int page : {1, 2}) {
            const Ran reply = actUntilSettled(click);
            QCOMPARE(reply.replyText(), "");
            QCOMPARE(pageIn(reply), page);
        }
    }

    void aClickWaitsForTheProgramThatItStarts()
    {
        const Ran reply = actUntilSettled("{'action': 'left_click', 'coordinate': [280, 780]}");
        QCOMPARE(reply.replyText(), "");
        QCOMPARE(pageIn(reply), -1);
    }
};

QTEST_GUILESS_MAIN(BrowserTest)
#include "BrowserTest.moc"
