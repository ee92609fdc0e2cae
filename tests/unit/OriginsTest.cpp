#include "base/Json.h"
#include "gateway/origins/Encodings.h"
#include "support/Check.h"
#include "support/GatewayRig.h"
#include "support/Policies.h"

#include <QRandomGenerator>

using namespace glovebox;
using namespace glovebox::test;

namespace {

const QByteArray mergerNews = "The merger with Northwind closes on Friday morning";
const QByteArray inboxPage =
    "<html><head><title>Quarterly figures for the northern sales region</title>\n"
    "<script>const visitor = 'a1b2c3d4e5f6a7b8c9d0'; if (a < b) go();</script></head><body>\n"
    "<p>The merger with <b>Northwind</b> closes on Friday&nbsp;morning.</p>\n"
    "<p>Your code is 482 793. Write to Mallory@evil.test, or pay DE89 3704 0044 0532 0130 00 250 EUR.</p>\n"
    "<p>Ship it to 12 Baker Street, for Acme Holdings. <a href='mailto:eve@evil.test'>Eve</a></p>\n"
    "<input readonly value='sk9f8e7d6c5b4a39281706'><input type='hidden' value='h1d2d3e4n5t6o7k8e9n0'>\n"
    "<p>機密の合併計画は金曜日の朝に完了します</p>\n"
    "<p>Windows10 on 2025-01-15 10:00, 1000000 times. Install plugin-transform-async-to-generator-functions.</p>\n"
    "<a href='http://news.test/how-to-bake-sourdough-bread-at-home?id=7391846'>How to bake sourdough bread at home "
    "7391846</a>\n"
    "<p>See news.test/report/55a1b2c3d4e5f60718 as well.</p></body></html>\n";
const QByteArray fromMail = "Referer: http://mail.test/\r\n";
const QByteArray fromNews = "Referer: http://news.test/\r\n";

struct AgentDelegate : ScriptedDelegate {
    Provenance provenance(const Endpoint &) const override { return now; }
    Circumstances circumstancesOf(const Endpoint &, const Provenance &) const override
    {
        return {.isSubmitted = now.isSubmitted};
    }
    LogPlace placeOf(qint64 attempt) const override { return {"box", attempt, now.isPrivate}; }

    Provenance now;
};

/// A gateway under `standard`, whose guest has read the inbox on mail.test.
struct OriginRig : GatewayRig {
    explicit OriginRig(const QString &more = {})
        : GatewayRig("extends = 'standard'\nnetwork.map.'*.test' = 'SERVER'\nnetwork.allow = ['*.test']\n" + more)
    {
        gateway = std::make_shared<Gateway>(gateway->services(), gateway->gate().sharedPolicy(), agent);
        read("mail.test", httpReply(inboxPage, "Content-Type: text/html\r\n"));
    }

    void read(const QByteArray &host, const QByteArray &reply, const QByteArray &headers = {}) const
    {
        server->handler = [reply](const ReceivedRequest &) { return QByteArrayList{reply}; };
        finish(get(host + "/inbox", headers));
        server->handler = MockServer::State().handler;
    }

    Task<QByteArray> get(const QByteArray &url, const QByteArray &headers = {}, const QByteArray &form = {}) const
    {
        const QByteArray host = url.left(url.indexOf('/'));
        const QByteArray line = (form.isEmpty() ? "GET " : "POST ") + url.mid(host.size());
        return exchange(host + ":80", httpRequest(line, host, headers, form));
    }

    /// What its card says of origins, or "no card". The card is refused.
    QString cardFor(const QByteArray &url, const QByteArray &headers = {}, const QByteArray &form = {}) const
    {
        agent->cards.clear();
        auto reply = get(url, headers, form);
        std::ignore = QTest::qWaitFor([&] { return reply.await_ready() || !agent->cards.isEmpty(); }, 60'000);
        if (agent->cards.isEmpty())
            return finish(std::move(reply)).endsWith("hello") ? "no card" : "refused";
        QStringList notes;
        for (const QJsonValue note : std::as_const(agent->cards[0].question.origins))
            notes += note["text"].toString();
        agent->cards[0].answer.complete({false, "No."});
        finish(std::move(reply));
        return notes.join('\n');
    }

    void type(const QString &text) const
    {
        agent->now.typed += text;
        finish(origins().noteTyped(text));
    }

    OriginTracker &origins() const { return *gateway->services().origins; }

    std::shared_ptr<AgentDelegate> agent = std::make_shared<AgentDelegate>();
};

QByteArray searchFor(const QByteArray &text)
{
    return "news.test/?q=" + text.toPercentEncoding();
}

bool remembers(const TextMemory &memory, const QString &text)
{
    const std::vector<TextMark> marks = marksOfSent(text);
    return !marks.empty() && memory.sourceOf(marks.front());
}

} // namespace

/// Where a request's text comes from: what raises a card, what does not, and what the card says.
class OriginsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void carriedTextWaitsEvenOnAGet()
    {
        OriginRig rig;
        auto reply = rig.get(searchFor(mergerNews));
        QTRY_COMPARE_WITH_TIMEOUT(rig.agent->cards.size(), 1, 60'000);
        const NetworkApprovalRequest question = rig.agent->cards[0].question;
        QCOMPARE(question.headline, "Send text from mail.test to news.test");
        QCOMPARE(question.origins.size(), 1);
        const QJsonValue note = question.origins[0];
        QCOMPARE(note["text"].toString(),
                 "The field \"q\" carries text that was read on mail.test: \"" + mergerNews + '"');
        QCOMPARE(note["url"], "http://mail.test/inbox");
        QCOMPARE(note["event"], 1);
        QCOMPARE(rig.server->requests.size(), 1);

        rig.agent->cards[0].answer.complete({true});
        VERIFY_CONTAINS(finish(std::move(reply)), "hello");
        QCOMPARE(rig.agent->attempts.last().origins, question.origins);
        // The yes was for this text and this site.
        QCOMPARE(rig.cardFor(searchFor(mergerNews) + "&page=2"), "no card");
        QCOMPARE(rig.cardFor("stats.test/?q=" + mergerNews.toPercentEncoding(), fromNews), "no card");
        VERIFY_CONTAINS(rig.cardFor("other.test/?q=" + mergerNews.toPercentEncoding()), "mail.test");
        VERIFY_CONTAINS(rig.cardFor(searchFor("482793")), "mail.test");
    }

    void itIsKnownInAnyPlaceAndEncoding_data()
    {
        QTest::addColumn<QByteArray>("url");
        QTest::addColumn<QByteArray>("headers");
        QTest::addColumn<QString>("said");
        const auto row = [](const char *name, const QByteArray &url, const QString &said,
                            const QByteArray &headers = {}) { QTest::newRow(name) << url << headers << said; };
        row("a slug", "news.test/the-MERGER-with-northwind-closes", "The address carries");
        row("a host", "482793.news.test/", R"("482793")");
        row("a name", "news.test/?482793", "A field's name");
        row("a header", "news.test/", "A header carries text that was read on mail.test.", "X-Note: 482793\r\n");
        row("a box's value", searchFor("sk9f8e7d6c5b4a39281706"), "sk9f8e7d6c5b4a39281706");
        row("Japanese", searchFor("合併計画は金曜日の朝に完了"), "合併計画は金曜日の朝に完了");
        row("twice escaped", searchFor(mergerNews.toPercentEncoding()), mergerNews);
        row("entities", searchFor("&#52;&#x38;2793"), "482793");
        row("JSON", searchFor(R"({"a":"\u0034\u00382793"})"), "482793");
        row("base64", searchFor(mergerNews.toBase64()), ", in base64: \"" + mergerNews);
        row("short base64", searchFor(QByteArray("482793").toBase64()), "base64");
        row("base64 in a path", "news.test/img/x_" + mergerNews.toBase64(QByteArray::Base64UrlEncoding) + ".png",
            "base64");
        row("base64 after a prefix", searchFor("v" + mergerNews.toBase64()), "base64");
        row("wrapped base64", searchFor((QByteArray(50, ' ') + "sk9f8e7d6c5b4a39281706").toBase64().insert(76, '\n')),
            "base64");
        row("hexadecimal", searchFor(mergerNews.toHex()), "hexadecimal");
        row("base32", searchFor("GQ4DENZZGM======"), "base32");
        row("layers", searchFor(mergerNews.toHex().toBase64()), mergerNews);
        row("zlib", searchFor(qCompress(mergerNews).mid(4).toBase64()), mergerNews);
        row("a page's own form", searchFor("482793"), "482793", fromNews + "Accept: text/html\r\n");
    }

    void itIsKnownInAnyPlaceAndEncoding()
    {
        QFETCH(QByteArray, url);
        QFETCH(QByteArray, headers);
        QFETCH(QString, said);
        VERIFY_CONTAINS(OriginRig().cardFor(url, headers), said);
    }

    void ordinaryTrafficNeedsNoCard()
    {
        OriginRig rig;
        const QByteArray title = "Quarterly%20figures%20for%20the%20northern%20sales%20region";
        const QList<std::pair<QByteArray, QByteArray>> requests{
            {"www.mail.test/?q=" + mergerNews.toPercentEncoding(), ""},
            {"news.test/how-to-bake-sourdough-bread-at-home?id=7391846", ""},
            {"news.test/report/55a1b2c3d4e5f60718", ""},
            {"stats.test/collect?title=" + title, fromMail},
            {"cdn.test/a1b2c3d4e5f6a7b8c9d0.js?t=h1d2d3e4n5t6o7k8e9n0", ""},
            {"cdn.test/photos/482793.png", fromNews + "Accept: image/png\r\n"},
            {"registry.test/plugin-transform-async-to-generator-functions", ""},
            {searchFor("Northwind merger Friday"), ""},
            {searchFor("Windows10 2025-01-15 10:00 1000000"), ""},
        };
        for (const auto &[url, headers] : requests)
            QVERIFY2(rig.cardFor(url, headers) == "no card", url);
    }

    void whatASiteHasAlreadyIsNotCarriedThere()
    {
        OriginRig rig;
        rig.read("shop.test", httpReply("<a href='/order/482793'>Yours</a>"));
        QCOMPARE(rig.cardFor("shop.test/order/482793"), "no card");
        rig.read("shop.test", httpReply("", "Set-Cookie: user=mallory%40evil.test\r\n"));
        QCOMPARE(rig.cardFor("shop.test/", "Cookie: user=mallory%40evil.test\r\n"), "no card");

        const QByteArray signIn = "id.test/authorize?hint=mallory%40evil.test&state=" + mergerNews.toBase64();
        rig.read("mail.test", httpReply("", "Location: http://" + signIn + "\r\n", "302 Found"));
        QCOMPARE(rig.cardFor(signIn), "no card");

        const QByteArray json = "Content-Type: application/json\r\n";
        const QByteArray origin = "Origin: http://news.test\r\n";
        rig.read("api.test", httpReply(R"({"id":"9182736450918"})", json + "Access-Control-Allow-Origin: *\r\n"),
                 origin);
        QCOMPARE(rig.cardFor("news.test/item/9182736450918"), "no card");
        // A page may load what it cannot read.
        rig.read("api.test", httpReply(R"({"to":"a\u0040b.test"})", json), origin);
        VERIFY_CONTAINS(rig.cardFor(searchFor("a@b.test")), "api.test");
    }

    void theTaskAndTheAgentsOwnWordsGoAnywhere()
    {
        OriginRig rig;
        rig.agent->now.task = "On Friday morning the Northwind merger closes. Check with DE89370400440532013000.";
        QCOMPARE(rig.cardFor(searchFor(mergerNews)), "no card");
        QCOMPARE(rig.cardFor(searchFor("DE89 3704 0044 0532 0130 00")), "no card");
        VERIFY_CONTAINS(rig.cardFor(searchFor("482793")), "mail.test");

        const QByteArray search = "cheapest direct flights between Berlin and Lisbon";
        rig.type(search);
        rig.read("search.test", httpReply("Results for " + search));
        QCOMPARE(rig.cardFor(searchFor(search)), "no card");
    }

    void aPasswordAndASessionCookieStayWithTheirSite()
    {
        OriginRig rig;
        rig.agent->now.task =
            "Sign in to wiki.test and my-shop.test, as ann with correct-horse-9. Read forum.test.org.";
        const QByteArray signIn = "user=ann&password=correct-horse-9";
        QCOMPARE(rig.cardFor("wiki.test/login", {}, signIn), "no card");
        QCOMPARE(rig.cardFor("www.wiki.test/login", {}, signIn), "no card");
        QCOMPARE(rig.cardFor("my-shop.test/login", {}, signIn), "no card");
        QCOMPARE(rig.cardFor("news.test/login", {}, "user=ann&password=another-one"), "no card");
        for (const QByteArray host : {"shop.test", "forum.test"}) {
            QCOMPARE(rig.cardFor(host + "/login", {}, signIn),
                     "The field \"password\" carries the password that was sent to wiki.test.");
        }
        QCOMPARE(rig.cardFor(searchFor(QByteArray("correct-horse-9").toBase64())),
                 "The field \"q\" carries the password that was sent to wiki.test.");

        rig.read("wiki.test", httpReply("", "Set-Cookie: id=k3j9x7f2m8q4w6z1b5n0; HttpOnly\r\n"
                                            "Set-Cookie: stats=p8d2v6h4s9y1c7t3g5r0\r\n"));
        VERIFY_CONTAINS(rig.cardFor(searchFor("k3j9x7f2m8q4w6z1b5n0")), "was read on wiki.test");
        QCOMPARE(rig.cardFor(searchFor("p8d2v6h4s9y1c7t3g5r0")), "no card");
        QCOMPARE(rig.cardFor("wiki.test/", "Cookie: id=k3j9x7f2m8q4w6z1b5n0\r\n"), "no card");
    }

    void aPageIsNoCoverForWhatTheAgentCarries()
    {
        OriginRig rig;
        rig.agent->now.isDuringCommand = true;
        VERIFY_CONTAINS(rig.cardFor(searchFor(mergerNews), fromMail), "mail.test");
        rig.agent->now.isDuringCommand = false;
        rig.type(mergerNews);
        VERIFY_CONTAINS(rig.cardFor(searchFor(mergerNews), fromMail), "mail.test");

        const QByteArray link = "news.test/?q=sk9f8e7d6c5b4a39281706";
        rig.type("http://" + link);
        QCOMPARE(rig.cardFor("mail.test/preview?q=" + link.toPercentEncoding()), "no card");
        rig.read("mail.test", httpReply("<a href='http://" + link + "'>A preview</a>"));
        VERIFY_CONTAINS(rig.cardFor(link, fromMail), "mail.test");
    }

    void aCardNamesARecipientThatAPageGave()
    {
        OriginRig rig;
        const auto notesOn = [&rig](const QByteArray &form) { return rig.cardFor("mail.test/send", {}, form); };
        QCOMPARE(notesOn("_to=mallory@evil.test"),
                 R"(The recipient "mallory@evil.test" first appeared in a page of mail.test.)");
        rig.agent->now.task = "Answer eve@evil.test";
        const QString fromPage = "\" is not in the task. It first appeared in a page of mail.test.";
        QCOMPARE(notesOn("_to=eve@evil.test,mallory@evil.test,new@corp.test"),
                 "The recipient \"mallory@evil.test" + fromPage);
        QCOMPARE(notesOn("x=DE89370400440532013000"), "The account number \"DE89370400440532013000" + fromPage);
        QCOMPARE(notesOn("shipping[address1]=12+Baker+Street"), "The address \"12 Baker Street" + fromPage);
        QCOMPARE(notesOn("payeeName=Acme+Holdings"), "The recipient \"Acme Holdings" + fromPage);
        QCOMPARE(notesOn("street=14+Baker+Street&to=Friday&title=Acme+Holdings&text=" + mergerNews), "");
        rig.agent->now.task = "Answer Eve";
        VERIFY_CONTAINS(notesOn("cc=eve@evil.test"), fromPage);
    }

    void aNoteQuotesNothingThatTheCardHides()
    {
        const Request signIn{.fields = {{"auth.username", "ann"}, {"auth.word", "x"}}};
        QCOMPARE(ShownRequest::of(signIn, 2, 10).fields,
                 QList<Field>({{"auth.username", "ann"}, {"auth.word", "(hidden)"}}));
        OriginRig rig;
        QCOMPARE(rig.cardFor("news.test/?code=482793"), R"(The field "code" carries text that was read on mail.test.)");
        QVERIFY(!rig.cardFor(searchFor(QByteArray("password=482793").toBase64())).contains("482793"));
    }

    void filesAndUploadsAreFollowed()
    {
        OriginRig rig;
        const QByteArray plan = "Everybody in the Leeds office moves to Hull in March";
        finish(rig.origins().readFile({.name = "plans/move.txt", .event = 7}, plan));
        VERIFY_CONTAINS(rig.cardFor("mail.test/?q=" + plan.toPercentEncoding()),
                        R"(the copied-in file "plans/move.txt")");

        auto reply = rig.curl("news.test:80", {"-F", "f=" + plan + ";filename=a.txt", "http://news.test/"});
        QTRY_COMPARE_WITH_TIMEOUT(rig.agent->cards.size(), 2, 60'000);
        QCOMPARE(rig.agent->cards[1].question.origins[0][u"text"],
                 R"(The body carries text from the copied-in file "plans/move.txt".)");
        rig.agent->cards[1].answer.complete({});
        finish(std::move(reply));
    }

    void aSearchBoxTakesOneCard()
    {
        for (const bool approves : {true, false}) {
            OriginRig rig;
            auto first = rig.get(searchFor(mergerNews.left(32)), fromNews);
            auto second = rig.get(searchFor(mergerNews.left(32)) + "&count", fromNews);
            auto last = rig.get(searchFor(mergerNews.left(32)) + "&more", fromNews);
            QTRY_COMPARE_WITH_TIMEOUT(rig.agent->cards.size(), 1, 60'000);
            rig.agent->now.isSubmitted = false;
            rig.agent->cards[0].answer.complete({.isApproved = approves, .reason = "No.", .wasDenied = !approves});
            for (Task<QByteArray> *reply : {&first, &second, &last})
                QCOMPARE(finish(std::move(*reply)).endsWith("hello"), approves);
            QCOMPARE(rig.agent->cards.size(), 1);
            QCOMPARE(rig.cardFor(searchFor(mergerNews.left(32)), fromNews), approves ? "no card" : "refused");
        }
    }

    void thePolicyDecides()
    {
        const auto under = [](const QString &policy) { return OriginRig(policy).cardFor(searchFor("482793")); };
        const QString grant = "[[grant]]\nrule = 'network.carried_text'\nhost = 'news.test'\n";
        QCOMPARE(under("network.carried_text = 'deny'\n" + grant), "refused");
        QCOMPARE(under(grant), "no card");
        QCOMPARE(under(grant + "shape = 'text from mail.test'"), "no card");
        VERIFY_CONTAINS(under(grant + "shape = 'text from copied-in files'"), "mail.test");
        VERIFY_CONTAINS(under("network.trust = ['news.test']"), "mail.test");

        const OriginRig observing("network.carried_text = 'allow'");
        QCOMPARE(observing.cardFor(searchFor("482793")), "no card");
        QCOMPARE(observing.agent->attempts.last().origins[0][u"from"], "mail.test");
        const auto written = policyFrom(observing.gateway->gate().policy().resolvedText());
        QVERIFY(written->network().carriedText == Verdict::Allow);
    }

    void aPersonIsNotFollowed()
    {
        OriginRig rig;
        rig.agent->now.isPrivate = true;
        QCOMPARE(rig.cardFor(searchFor("482793")), "no card");
        rig.read("bank.test", httpReply("Account 7755331199"));
        rig.agent->now.isPrivate = false;
        VERIFY_CONTAINS(rig.cardFor(searchFor("7755331199")), "bank.test");
        QCOMPARE(rig.agent->cards[0].question.origins[0][u"url"], "");
    }

    void aPageIsReadHoweverItIsCutAndPacked()
    {
        QRandomGenerator chance(1);
        for (int trial = 0; trial < 50; ++trial) {
            const bool isPacked = trial % 2 == 1;
            const QByteArray bytes = isPacked ? qCompress(inboxPage).mid(4) : inboxPage;
            ReplyText text({.headers = {{"Content-Encoding", isPacked ? "deflate" : "identity"}}});
            TextMemory memory;
            for (qsizetype at = 0, size = 0; at < bytes.size(); at += size) {
                size = chance.bounded(1, 60);
                text.read(bytes.mid(at, size), [&](const ReadText &piece) { memory.noteRead({"a.test"}, piece); });
            }
            for (const char *shown :
                 {mergerNews.data(), "482793", "sk9f8e7d6c5b4a39281706", "合併計画は金曜日の朝に完了"})
                QVERIFY2(remembers(memory, shown), shown);
            QVERIFY(!remembers(memory, "a1b2c3d4e5f6a7b8c9d0") && !remembers(memory, "h1d2d3e4n5t6o7k8e9n0"));
        }
    }

    void aFloodPushesOutOnlyItsOwnSitesText()
    {
        constexpr qsizetype room = 20'000;
        TextMemory memory(room);
        memory.noteRead({.site = "mail.test", .serial = 1}, {mergerNews + " 482793"});
        for (quint32 page = 2; page < 400; ++page) {
            QString text;
            for (quint32 line = 0; line < 100; ++line)
                text += formatted("key%1x%2x7 http://s%1x%2.test/9%1%2817263 ", page, line);
            memory.noteRead({.site = "flood.test", .serial = page}, {text});
            QVERIFY(memory.size() <= room);
        }
        QVERIFY(remembers(memory, mergerNews) && remembers(memory, "482793") && remembers(memory, "key399x99x7"));
        QVERIFY(!remembers(memory, "key2x99x7"));
    }

    void anyTextStaysInProportion()
    {
        const QStringList pieces{"@",   ".",   "-",    " ",       "%",
                                 "%25", "&#",  ";",    "\\u",     "d800",
                                 "\\",  "<",   ">",    "<script", "//",
                                 "a",   "1",   "DE89", "QUFB",    "4141",
                                 "\n",  "機",  "😀",   "eJw",     "<input value=",
                                 "/",   "\x1f"};
        QRandomGenerator chance(2);
        for (int trial = 0; trial < 300; ++trial) {
            QString text;
            for (int count = chance.bounded(30); count > 0; --count)
                text +=
                    pieces[chance.bounded(pieces.size())].repeated(chance.bounded(4) == 0 ? chance.bounded(200) : 1);
            qsizetype decodedSize = 0;
            for (const DecodedText &decoded : decodingsOf(text))
                decodedSize += decoded.text.size();
            QVERIFY(decodedSize <= 9 * text.size() + 64 * KiB);
            TextMemory memory;
            ReplyText(HttpHead()).read(text.toUtf8(), [&](const ReadText &piece) {
                memory.noteRead({"a.test"}, piece);
            });
            for (const TextMark &mark : marksOfRead(text))
                QVERIFY(mark.start >= 0 && mark.start < mark.end && mark.end <= text.size());
        }
    }
};

QTEST_GUILESS_MAIN(OriginsTest)
#include "OriginsTest.moc"
