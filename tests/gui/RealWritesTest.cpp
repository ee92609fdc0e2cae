#include "TestWindow.h"
#include "base/Json.h"
#include "support/ClosedNetwork.h"
#include "support/MockServer.h"
#include "support/TestEngine.h"

#include <QAbstractButton>

using namespace glovebox;
using namespace glovebox::test;

/// Deciding on writes in the window and at a terminal, and listing them afterwards: on the real engine under
/// `standard`, with one real VM that the cases share, in order.
class RealWritesTest : public QObject {
    Q_OBJECT

    static constexpr int timeout = 60'000;

public:
    static void initMain() { enterClosedNetwork(); }

private Q_SLOTS:
    void initTestCase()
    {
        const QString policy = formatted("extends = 'standard'\nnetwork.map.'*.test' = '%1'", m_web.address());
        qputenv("GLOVEBOX_HOME", QFile::encodeName(m_engine.home().data));
        m_id = m_engine.newSandbox({"--template", "minimal", "--policy",
                                    m_engine.writeFile("policy.toml", policy.toUtf8()), "--trust", "mine.test",
                                    "--read-only", "news.test"});
        QVERIFY(!m_id.isEmpty());
        m_ui = std::make_unique<TestWindow>(m_engine.home(), GLOVEBOX_BIN_DIR "/glovebox");
        m_ui->window().select(m_id);
    }

    void optionsOpenSitesWithTheirAccess()
    {
        QCOMPARE(curl("-d do=rename -d title=Mine http://mine.test/page"), "hello");
        QCOMPARE(curl("http://news.test/"), "hello");
        curl("-d do=rename -d title=Theirs http://news.test/page");
        QCOMPARE(received(), QStringList{"POST mine.test /page"});
    }

    void sitesCardMakesItReadOnly()
    {
        const auto reading = startCurl("http://docs.test/");
        m_ui->ready<QAbstractButton>("access_read_only")->click();
        m_ui->click("approveButton");
        QCOMPARE(waitForExit(*reading).out, "hello");
        curl("-d do=rename http://docs.test/page");
        QCOMPARE(received().filter("docs.test"), QStringList());
        VERIFY_CONTAINS(m_engine.run({"network", "grants", m_id}).out, "read only");
    }

    void requestsLikeThisOneAreAllowedInTheWindow()
    {
        const auto first = startCurl("-d do=rename -d note= -d title=One http://wiki.test/page");
        m_ui->ready("access_ask");
        m_ui->click("approveButton");
        m_ui->ready("approveLikeButton");
        VERIFY_CONTAINS(m_ui->text("cardCause"), "curl");
        VERIFY_CONTAINS(m_ui->text("cardFields"), "title\nOne");
        QVERIFY(!m_ui->text("cardFields").contains("note"));
        QCOMPARE(m_ui->text("cardOfferScope"), "POST /page do=rename");
        m_ui->click("approveLikeButton");
        QCOMPARE(waitForExit(*first).out, "hello");
        QCOMPARE(curl("-d do=rename -d note= -d title=Two http://wiki.test/page"), "hello");

        VERIFY_CONTAINS(m_engine.run({"grants"}).out, "POST /page do=rename");
        m_ui->openTab("Grants");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->rows("grants").value(0).contains("POST /page do=rename at wiki.test"), timeout);
    }

    void terminalsCardSaysAsMuchAndTakesTheSameAnswers()
    {
        const auto moving = startCurl("-d do=move -d note= -d title=Three http://wiki.test/page");
        const QString request = m_engine.waitForApproval().value("id").toString();
        const QString card = m_engine.run({"approvals"}).out;
        for (const char *part : {"Cause", "title: Three", "Folded   1", "--like", "POST /page do=move"})
            VERIFY_CONTAINS(card, part);
        VERIFY_EXITS(m_engine.run({"approve", request, "--fingerprint", "another"}), 3);
        VERIFY_EXITS(m_engine.run({"approve", request, "--read-only"}), 2);
        VERIFY_EXITS(m_engine.run({"approve", request, "--like", "--trust"}), 2);

        QProcess terminal;
        QByteArray shown;
        terminal.setProcessEnvironment(m_engine.environment());
        terminal.start("script", {"-qc", "exec " GLOVEBOX_BIN_DIR "/glovebox approvals --watch", "/dev/null"});
        const auto shows = [&](const char *text) { return (shown += terminal.readAll()).contains(text); };
        QTRY_VERIFY_WITH_TIMEOUT(shows("Choices"), timeout);
        terminal.write(formatted("approve %1 --lkie\n", request).toUtf8());
        QTRY_VERIFY_WITH_TIMEOUT(shows("Nothing was approved"), timeout);
        QCOMPARE(m_engine.approvals().size(), 1);
        terminal.write(formatted("approve %1 --like\n", request).toUtf8());
        QCOMPARE(waitForExit(*moving).out, "hello");
        terminal.write("\x03");
        waitForExit(terminal);
        VERIFY_CONTAINS(m_engine.run({"grants"}).out, "POST /page do=move");
    }

    void backgroundWritesAreListedAndAllowed()
    {
        // Long enough for the command to be no recent input.
        m_engine.inGuest(m_id, "setsid -f sh -c 'sleep 40; for try in $(seq 100); do for verb in rotate archive; do "
                               "curl -s -d do=$verb http://wiki.test/job; done; sleep 2; done' >/dev/null 2>&1");
        const auto refused = [this] { return m_engine.run({"network", "refused", m_id, "--json"}).jsonLines(); };
        QTRY_COMPARE_WITH_TIMEOUT(refused().size(), 2, 3 * timeout);
        QCOMPARE(m_engine.approvals().size(), 0);
        QCOMPARE(received().filter("/job"), QStringList());
        VERIFY_CONTAINS(m_engine.run({"network", "list", m_id}).out, "POST /job do=rotate");

        VERIFY_EXITS(m_engine.run({"network", "allow-write", m_id, refused().first().value("id").toString()}), 0);
        m_ui->openTab("Background");
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->text("backgroundWrites").count("POST /job"), 1, timeout);
        m_ui->click("allowWriteButton");
        for (const QByteArray body : {"do=rotate", "do=archive"})
            QTRY_VERIFY_WITH_TIMEOUT(std::ranges::count(m_web->requests, body, &ReceivedRequest::body) > 0, timeout);
    }

    void everyViewListsWhatTheServerGot()
    {
        m_ui->openTab("Writes");
        const QStringList rows = m_ui->rows("writes");
        QVERIFY2(rows.value(1).contains(QRegularExpression(R"(\|wiki.test\|.*title: One.*curl.*\(window\)\|HTTP 200)")),
                 qPrintable(rows.join('\n')));
        VERIFY_CONTAINS(rows.value(2), "by a grant");

        const QString summary = m_engine.run({"rm", m_id}).err;
        const QString sent = summary.section("Writes refused", 0, 0);
        for (const char *part : {"title: Mine", "title: One", "title: Two", "title: Three", "(cli)", "do: rotate"})
            VERIFY_CONTAINS(sent, part);
        VERIFY_CONTAINS(summary.section("Writes refused", 1), "title: Theirs");
        // The VM may have ended with one on its way.
        const qsizetype listed = sent.count("\n  Request ");
        QVERIFY2(listed == received().size() || listed == received().size() + 1, qPrintable(summary));
        QCOMPARE(m_engine.run({"sessions", "--json"}).json().value("writes").toInteger(), listed);
        VERIFY_CONTAINS(m_engine.run({"export", m_id, "-", "--format", "html"}).out,
                        formatted("<b>%1</b>Writes sent", listed));
    }

    void cleanupTestCase() { m_ui.reset(); }

private:
    std::unique_ptr<QProcess> startCurl(const QString &arguments) const
    {
        return m_engine.start(QStringList{"exec", m_id, "--", "curl", "-sS", "--max-time", "90"} +
                              arguments.split(' '));
    }

    QString curl(const QString &arguments) const { return waitForExit(*startCurl(arguments)).out; }
    QStringList received() const { return m_web.requestLines().filter("POST "); }

    MockServer m_web;
    TestEngine m_engine;
    std::unique_ptr<TestWindow> m_ui;
    QString m_id;
};

QTEST_MAIN(RealWritesTest)
#include "RealWritesTest.moc"
