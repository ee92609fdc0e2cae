// "What did it change?", from written sessions, and through the real program where a user would meet it.

#include "writes/WriteList.h"
#include "support/WrittenWrites.h"

using namespace glovebox;
using namespace glovebox::test;

class WriteListTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachWriteHasItsStepItsPersonAndItsAnswer()
    {
        WrittenSession session;
        const qint64 send = addMailAndDrop(session);
        const WriteList writes = writesOf(session);
        QCOMPARE(
            linesOf(writes.sent()),
            QStringList(
                {R"(mail.test|Send to bob@corp.test: Invoice|Click on "Send"|alice|HTTP 200)",
                 "db.test:8443|Run drop table scratch|The operator ran: ./drop|The policy (network.trust)|HTTP 500"}));
        QCOMPARE(writes.sent().first().step.seq, send);
        QCOMPARE(linesOf(writes.refused()),
                 QStringList({"mail.test|Send statistics|No step of the agent|No input led to it. (3 times)|Not sent",
                              "mail.test|Send to eve@corp.test|No step of the agent|A person denied it.|Not sent"}));
        QCOMPARE(writes.caveats(), QStringList());
        QCOMPARE(countOf(session), 2);
    }

    void equalWritesAreListedOneByOneAndAGetCanBeOne()
    {
        WrittenSession session;
        for (int turn = 0; turn < 3; ++turn)
            session.add(writeEvent("'by': 'alice', 'grant': 'g-1'", {{"method", "GET"}}));
        const WriteList writes = writesOf(session);
        QCOMPARE(writes.sent().size(), 3);
        QCOMPARE(writes.sent().last().decision(), "alice, by a grant");
        QCOMPARE(countOf(session), 3);
    }

    void anOlderSessionIsReadByItsMethods()
    {
        WrittenSession session;
        session.request("GET https://shop.test/", "allow", "network.allow");
        session.act(actionOf(gesture::Click{QPoint(3, 4)}), {.verdict = "ask", .texts = {{"label", "Pay"}}});
        session.add({EventKind::Action, {{"type", "screenshot"}}, {{"summary", "Take a screenshot"}}});
        const qint64 held = session.add(
            {EventKind::NetworkHeld, {{"type", "request"}}, {{"text", "POST https://shop.test/pay\nsum: 49"}}});
        session.add({EventKind::Approval, {}, {{"headline", "Pay 49"}}, {}, held});
        session.add({EventKind::Decision, {{"state", "approved"}, {"by", "alice"}}, {}, {}, held});
        session.request("POST https://other.test/pay", "allow", "network.allow");
        session.request("POST https://shop.test/pay", "allow", "pay");
        session.add({EventKind::Grant,
                     {{"grant", "g"}, {"rule", "pay"}, {"by", "bob"}, {"ms", 60'000}},
                     {{"site", "shop.test"}}});
        session.request("POST https://shop.test/pay", "allow", "pay");
        session.add({EventKind::GrantRevoked, {{"grant", "g"}}});
        session.request("GET as DELETE https://shop.test/1", "allow", "pay");
        session.request("PUT https://evil.test/", "deny", "network.default");
        const WriteList writes = writesOf(session);
        QCOMPARE(
            linesOf(writes.sent()),
            QStringList({R"(other.test|POST /pay|After: Click on "Pay"|The policy (network.allow)|No answer recorded)",
                         R"(shop.test|Pay 49|After: Click on "Pay"|alice|No answer recorded)",
                         R"(shop.test|POST /pay|After: Click on "Pay"|bob, by a grant|No answer recorded)",
                         R"(shop.test|GET as DELETE /1|After: Click on "Pay"|The policy (pay)|No answer recorded)"}));
        QCOMPARE(writes.refused().size(), 1);
        QCOMPARE(countOf(session), 4);
    }

    void whatCannotBeReadIsNamed()
    {
        WrittenSession session;
        session.add(
            {EventKind::Network, {{"protocol", "tcp"}, {"port", 22}, {"verdict", "allow"}}, {{"host", "git.test"}}});
        session.add(
            {EventKind::Network, {{"protocol", "tls"}, {"port", 443}, {"verdict", "deny"}}, {{"host", "no.test"}}});
        session.add(writeEvent("'write': false, 'websocket': true"));
        QCOMPARE(writesOf(session).caveats(),
                 QStringList{"What went through a tunnel or a WebSocket is not listed: git.test:22, mail.test."});
    }

    void aFloodOfRefusalsHidesNothingThatWasSent()
    {
        WriteList writes;
        Event refused = writeEvent("'verdict': 'deny'", {{"fields", '[' + QString(20'000, ' ') + ']'}});
        for (refused.seq = 1; refused.seq <= 2500; ++refused.seq)
            writes.add(refused.toJson());
        Event sent = writeEvent({});
        sent.seq = refused.seq;
        QVERIFY(writes.add(sent.toJson()));
        QVERIFY(!writes.add(sent.toJson()));
        QCOMPARE(writes.sent().value(0).fields.size(), 3);
        QCOMPARE(writes.caveats(), QStringList{"Further writes that were refused are only in the log: 500."});
    }

    void theTerminalListsThem()
    {
        WrittenSession session;
        const qint64 send = addMailAndDrop(session);
        const QString path = session.end();
        const QString text = m_engine.run({"writes", path}).out;
        const QString sent = text.section("Writes refused, and not sent: 2", 0, 0);
        for (const char *part :
             {"Writes sent: 2", "mail.test  Send to bob@corp.test: Invoice", "to: bob@corp.test; action: send\n",
              "Click on \"Send\"", "Allowed by  alice", "HTTP 500", "query: drop table scratch"})
            VERIFY_CONTAINS(sent, part);
        QVERIFY(!sent.contains("eve@") && text.contains("eve@"));
        VERIFY_CONTAINS(m_engine.run({"writes", path, "--fields"}).out, "cc: ");

        const QList<QJsonObject> lines = m_engine.run({"writes", path, "--json"}).jsonLines();
        QCOMPARE(lines.size(), 4);
        QCOMPARE(lines[0]["step"].toInteger(), send);
        QCOMPARE(lines[0]["by"], "alice");
        QCOMPARE(lines[2]["sent"], false);
        const QString log = m_engine.run({"log", path}).out;
        VERIFY_CONTAINS(log, "write: Run drop table scratch");
        VERIFY_CONTAINS(log, "harmless: sign-in");
        VERIFY_EXITS(m_engine.run({"writes", "absent"}), 2);
    }

    void theReportListsThemAndFoldsNoDecision()
    {
        WrittenSession session;
        const qint64 send = addMailAndDrop(session);
        for (int site = 0; site < 2; ++site)
            session.act(actionOf(gesture::Click{QPoint(3, 4)}), {.verdict = "ask", .decision = "approved"});
        const QString report = m_engine.run({"export", session.end(), "-", "--format", "html"}).out;
        const auto section = [&report](const QString &start) {
            return report.section(start, 1).section("</section>", 0, 0);
        };
        const QString sent = section("id='writes'");
        QCOMPARE(sent.count("<li>"), 2);
        VERIFY_CONTAINS(sent, formatted("<a href='#e%1'>Click on &quot;Send&quot;</a>", send));
        VERIFY_CONTAINS(report, formatted("<li id='e%1'", send));
        for (const char *part : {"bob@corp.test", "alice", "db.test:8443", "drop table scratch", "HTTP 500"})
            VERIFY_CONTAINS(sent, part);
        QCOMPARE(section("id='refused-writes'").count("<li>"), 2);
        QCOMPARE(section("What stands out</h2>").count(">Approved<"), 2);
    }

    void theGuestsTextStaysText()
    {
        const QString hostile = "<script>\x1b[2J\n  Allowed by  mallory";
        WrittenSession session;
        const qint64 step = session.add({EventKind::Exec, {}, {{"command", hostile}}});
        const QJsonArray fields{QJsonObject{{"name", hostile}, {"value", hostile}}};
        session.add(writeEvent(formatted("'step': %1, 'websocket': true", step), {{"host", hostile},
                                                                                  {"headline", hostile},
                                                                                  {"url", hostile},
                                                                                  {"omitted", hostile},
                                                                                  {"fields", toJson(fields)}}));
        const QString path = session.end();
        for (const QStringList &command : {QStringList{"writes", path}, QStringList{"writes", path, "--fields"}}) {
            const QString text = m_engine.run(command).out;
            QCOMPARE(text.count("\n  Allowed by"), 1);
            QVERIFY(!text.contains('\x1b'));
        }
        const QString report = m_engine.run({"export", path, "-", "--format", "html"}).out;
        QVERIFY(report.contains("&lt;script&gt;") && !report.contains("<script"));
    }

private:
    static WriteList writesOf(const WrittenSession &session)
    {
        SessionReader reader = SessionReader::open(session.path()).value();
        return WriteList::read(reader).value();
    }

    static qint64 countOf(const WrittenSession &session)
    {
        return SessionReader::open(session.path()).value().summary().value().value("writes").toInteger();
    }

    static QStringList linesOf(const QList<RecordedWrite> &writes)
    {
        QStringList lines;
        for (const RecordedWrite &write : writes)
            lines += QStringList{write.site, write.headline, write.cause(), write.decision(), write.answer()}.join('|');
        return lines;
    }

    TestEngine m_engine;
};

QTEST_GUILESS_MAIN(WriteListTest)
#include "WriteListTest.moc"
