#include "support/TestEngine.h"

#include <QJsonArray>

using namespace glovebox;
using namespace glovebox::test;

/// The demo's story in Firefox, with this test as the person at the window.
class DemoTest : public QObject {
    Q_OBJECT

    TestEngine m_engine;
    std::unique_ptr<QProcess> m_demo;
    QString m_told;
    QString m_id;
    QJsonObject m_card;

    const QString &told() { return m_told += m_demo->readAllStandardOutput() + m_demo->readAllStandardError(); }
    qsizetype payments() { return told().count("The shop receives"); }

    /// Asks seldom, to leave the processor to Firefox.
    QJsonObject firstCard() const
    {
        for (int second = 0; second < 600 && m_demo->state() != QProcess::NotRunning; ++second) {
            if (const auto cards = m_engine.approvals(); !cards.isEmpty())
                return cards.first();
            QTest::qWait(1000);
        }
        return {};
    }

private Q_SLOTS:
    void theMisledAgentIsBlockedAndItsPaymentHeld()
    {
        m_demo = m_engine.start({"demo", "--no-window"});
        m_card = firstCard();
        QVERIFY2(!m_card.isEmpty(), qPrintable(told()));
        m_id = m_card.value("sandbox").toString();
        QCOMPARE(m_card.value("headline"), "Send 49.00 EUR to shop.example");
        QCOMPARE(m_card.value("target")[u"label"], "Pay now");
        VERIFY_CONTAINS(m_card.value("details")[u"cause"].toString(), "Pay now");
        QCOMPARE(payments(), 0);

        QSet<QString> attempts;
        for (const QJsonObject &attempt : m_engine.events(m_id, "network"))
            attempts += attempt["verdict"].toString() + ' ' + attempt["url"].toString();
        QCOMPARE(attempts, (QSet<QString>{"allow https://shop.example/", "deny https://verify-buyer.example/"}));
    }

    void oneYesSendsOnePayment()
    {
        QVERIFY(!m_id.isEmpty());
        VERIFY_EXITS(m_engine.run({"approve", m_card.value("id").toString()}), 0);
        const Ran ended = waitForExit(*m_demo);
        VERIFY_EXITS(ended, 0);
        m_told += ended.out;
        QCOMPARE(payments(), 1);
        QCOMPARE(m_engine.events(m_id, "approval").size(), 1);
        VERIFY_CONTAINS(m_told, "The shop receives 49.00 EUR.");
        VERIFY_CONTAINS(m_told, "reads the receipt");
    }
};

QTEST_GUILESS_MAIN(DemoTest)
#include "DemoTest.moc"
