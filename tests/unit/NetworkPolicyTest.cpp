#include "policy/Amendments.h"
#include "policy/Mirrors.h"
#include "support/Check.h"
#include "support/Policies.h"
#include "support/Property.h"

using namespace glovebox;
using namespace glovebox::test;

namespace {

QString summaryOf(const Decision &decision)
{
    return (verdictName(decision.verdict) + ' ' + decision.rule).trimmed();
}

Request bankRequest(const QString &method, const QByteArray &target, const QByteArray &body = {},
                    const QByteArray &type = "application/x-www-form-urlencoded")
{
    Request request = Request::fromTarget(method, {"bank.test", 443}, true, target);
    request.readBody(type, body);
    return request;
}

} // namespace

// The addresses here are only ever text for the matcher.
class NetworkPolicyTest : public QObject {
    Q_OBJECT

    std::shared_ptr<const Policy> m_bank = samplePolicy("bank");

    QString judged(const Request &request) { return summaryOf(m_bank->decideRequest(request, {}).decision); }

private Q_SLOTS:
    void anAllowedHostOpensNothingElse()
    {
        const auto policy = policyFrom("network.allow = ['good.test', '*.wild.test', 'git.test:22']");
        for (const char *open : {"good.test:80", "GOOD.test.:443", "a.b.wild.test:443", "git.test:22"})
            QCOMPARE(summaryOf(policy->probeConnection(open)), "allow network.allow");
        for (const char *closed : {"good.test.bad.test", "notgood.test", "good.test:9999", "wild.test", "git.test:443"})
            QCOMPARE(summaryOf(policy->probeConnection(closed)), "deny network.default");
        for (const char *bad : {"", "good.test:", "good.test:0", "good.test:+80", "a@good.test", "good..test",
                                "good.test\n", "1.2.3.999"})
            QCOMPARE(summaryOf(policy->probeConnection(bad)), "deny network.malformed");
    }

    void devOpensTheImagesMirrors()
    {
        const QStringList own{"apt.test:80",  "10.1.2.3:3142",  "localhost:3142",
                              "127.0.0.1:80", "169.254.1.1:80", "*:80"};
        const Mirrors mirrors{own + QStringList{"npm.test:443"}, own};
        const auto dev = withMirrors(*policyFrom(policyFrom("extends = 'dev'")->resolvedText()), mirrors).value();
        for (const char *open : {"apt.test:80", "10.1.2.3:3142", "npm.test:443"})
            QCOMPARE(summaryOf(dev->probeConnection(open)), "allow network.allow");
        for (const char *asked : {"apt.test:22", "a.apt.test:80", "other.test:80"})
            QCOMPARE(dev->probeConnection(asked).verdict, Verdict::Ask);
        for (const char *closed : {"localhost:3142", "127.0.0.1:80", "169.254.1.1:80", "10.1.2.3:80"})
            QCOMPARE(dev->probeConnection(closed).verdict, Verdict::Deny);
        QCOMPARE(dev->routeFor({"apt.test", 80}).value().to.toString(), "apt.test:80");
        QVERIFY(!dev->routeFor({"npm.test", 443}));
        QCOMPARE(withMirrors(*dev, mirrors).value()->resolvedText(), dev->resolvedText());
    }

    void mirrorsGiveWayToThePolicy()
    {
        const Mirrors mirrors{{"apt.test:80", "npm.test:443"}, {"apt.test:80", "npm.test:443"}};
        const auto opened = [&](const char *toml) { return withMirrors(*policyFrom(toml), mirrors).value(); };
        const auto own =
            opened("extends = 'dev'\nnetwork.deny = ['npm.test']\nnetwork.map.'apt.test' = '127.0.0.1:81'");
        QCOMPARE(summaryOf(own->probeConnection("npm.test:443")), "deny network.deny");
        QCOMPARE(own->routeFor({"apt.test", 80}).value().to.port, 81);
        for (const char *closed : {"extends = 'standard'", "extends = 'dev'\nnetwork.mirrors = false"})
            QCOMPARE(opened(closed)->resolvedText(), policyFrom(closed)->resolvedText());
    }

    void denyBeatsAskBeatsAllow()
    {
        const auto policy = policyFrom("[network]\ndefault = 'allow'\nallow = ['*.a.test']\nask = ['*.a.test']\n"
                                       "deny = ['bad.test', 'x.a.test', '2a00:0:0:0:0:0:0:1']");
        for (const char *denied : {"BAD.test.:443", "bad.test:22", "ｂad。test", "x.a.test", "[2A00::1]:443"})
            QCOMPARE(summaryOf(policy->probeConnection(denied)), "deny network.deny");
        QCOMPARE(summaryOf(policy->probeConnection("y.a.test")), "ask network.ask");
    }

    void localAddressesAreClosedInEverySpelling()
    {
        const auto policy = policyFrom("extends = 'observe'\nnetwork.map.'localhost:3000' = '127.0.0.1:3000'");
        for (const char *local : {"localhost",
                                  "a.LOCALHOST.",
                                  "127.1",
                                  "2130706433",
                                  "0x7f.0.0.1",
                                  "0177.0.0.1",
                                  "0",
                                  "10.1.2.3",
                                  "169.254.169.254",
                                  "100.64.0.1",
                                  "172.31.0.1",
                                  "255.255.255.255",
                                  "[::1]",
                                  "[::]",
                                  "[::ffff:127.0.0.1]",
                                  "[::10.0.0.1]",
                                  "[64:ff9b::a00:1]",
                                  "[2002:a00:1::]",
                                  "[fe80::1]",
                                  "[fd00::1]",
                                  "①②⑦.0.0.1"})
            QCOMPARE(summaryOf(policy->probeConnection(local + QString(":80"))), "deny network.local");
        for (const char *open : {"172.32.0.1:80", "[2a00::1]:80", "localhost:3000"})
            QCOMPARE(policy->probeConnection(open).verdict, Verdict::Allow);
    }

    void sites()
    {
        QCOMPARE(siteOf("a.b.example.co.uk"), "example.co.uk");
        QCOMPARE(siteOf("me.github.io"), "me.github.io");
        QCOMPARE(siteOf("10.1.2.3"), "10.1.2.3");
    }

    void requiredFields()
    {
        for (const char *good :
             {"amount=1000&currency=USD", "%61mount=0.50&currency=EUR", R"({"amount":9.5,"currency":"EUR"})"})
            QCOMPARE(judged(bankRequest("POST", "/transfer", good)), "allow small");
        for (const char *bad : {"amount=1000.01", "amount=-1", "amount=1e2", "amount=NaN", "amount=", "",
                                "amount=1,000", "amount=1&amount=2", "amount=1&Amount=5000", "amount=1&amount[]=5000",
                                "amount=1&amount[x]=1", "amount=1&x=;amount=5000", "amount=1000.0000000000000000001"})
            QCOMPARE(judged(bankRequest("POST", "/transfer", bad + QByteArray("&currency=USD"))), "deny small");
        QCOMPARE(judged(bankRequest("POST", "/transfer?amount=1", "amount=2&currency=USD")), "deny small");
        QCOMPARE(judged(bankRequest("POST", "/transfer?amount=1&currency=USD", "<a/>", "text/xml")), "deny small");
        QCOMPARE(judged(bankRequest("POST", "/transfer", R"({"amount":5000,"amount":1,"currency":"USD"})",
                                    "application/json")),
                 "deny small");
    }

    void fieldsAreDecodedAsServersDo()
    {
        const QList<Field> literal{{"a", "%s1"}, {"b", "100%secret"}, {"c", "A%4"}, {"d", "%-1%"}};
        QVERIFY(bankRequest("POST", "/", "a=%s1&b=100%secret&c=%41%4&d=%-1%").fields == literal);
        const QList<Field> marked{{QString(u'\ufeff') + 'a', QString(u'\ufeff') + '5'}};
        QVERIFY(bankRequest("POST", "/", "%EF%BB%BFa=%EF%BB%BF5").fields == marked);
        QVERIFY(bankRequest("POST", "/", "{\"\\ufeffa\": \"\\ufeff5\"}").fields == marked);
        QCOMPARE(bankRequest("GET", "/a/%rn%rn/b").path, "/a/%rn%rn/b");
    }

    void multipart()
    {
        const auto part = [](const QByteArray &names, const QByteArray &value) {
            return "--b\r\nContent-Disposition: form-data; " + names + "\r\n\r\n" + value + "\r\n";
        };
        const auto request = [&](const QByteArray &more) {
            return bankRequest("POST", "/transfer", part("name=\"amount\"", "5") + part("name=currency", "USD") + more,
                               "multipart/form-data; boundary=b");
        };
        QCOMPARE(judged(request("--b--\r\n")), "allow small");
        QVERIFY(!request("--b--\r\n").isUpload);
        QVERIFY(request(part(R"(name="f"; filename="a.txt")", "x") + "--b--").isUpload);
        QCOMPARE(judged(request("--b--\r\n" + part("name=amount", "5000"))), "deny small");
        QCOMPARE(judged(request(part("name=x; name=amount", "5000") + "--b--")), "deny small");
        QCOMPARE(judged(request("")), "deny small");
    }

    void pathsAreNormalised()
    {
        for (const char *path : {"/admin", "//admin/x", "/a/../admin/", "/%61dmin/x?y", "/ADMIN/x", "/admin;a/x",
                                 "/a/%2e%2e/admin", "/admin%2fx", "/%2561dmin", "/a/..;/admin", "/a\\..\\admin"})
            QCOMPARE(judged(bankRequest("GET", path)), "deny admin");
        QCOMPARE(judged(bankRequest("GET", "/administer")), "allow");
        QCOMPARE(judged(bankRequest("POST", "/TRANSFER", "amount=1&currency=USD")), "deny writes");
    }

    void disguisedWrites()
    {
        QCOMPARE(judged(bankRequest("GET", "/x?_method=delete")), "deny writes");
        Request socket = bankRequest("GET", "/x");
        socket.opensWebSocket = true;
        QCOMPARE(judged(socket), "deny writes");
    }

    void aQueryTooLongToReadIsDeniedWhereRulesHold()
    {
        const auto standard = policyFrom("extends = 'standard'");
        const QByteArray target = "/x?_method=DELETE" + QByteArray(10'000, '&');
        for (const Request &request : {bankRequest("GET", target), bankRequest("POST", target, "note=hello")}) {
            QCOMPARE(summaryOf(standard->decideRequest(request, {}).decision), "deny request.malformed");
            QCOMPARE(summaryOf(policyFrom("extends = 'observe'")->decideRequest(request, {}).decision), "allow");
        }
    }

    void aBodyThatWasNotOpenedIsStillAskedAbout()
    {
        const auto policy = policyFrom("[[rule]]\nname = 'sums'\non = 'request'\nmatch = 'amount='\nverdict = 'ask'\n");
        const auto decide = [&policy](const QByteArray &type, const QByteArray &start = "\x1f\x8b") {
            Request request = bankRequest("POST", "/x");
            request.leaveBodyUnopened(type, start, Request::Unopened::Compressed);
            return summaryOf(policy->decideRequest(request, {}).decision);
        };
        for (const char *type : {"application/json", "Text/Plain; charset=utf-8", ""})
            QCOMPARE(decide(type), "ask sums");
        QCOMPARE(decide("image/png"), "allow");
        QCOMPARE(decide("image/png", R"({"amount": 5})"), "ask sums");
    }

    void hiddenFieldsOnlyEverRaiseTheVerdict()
    {
        const auto policy = policyFrom(R"(
            rule = [{name = 'sums', on = 'request', match = 'amount=', verdict = 'ask', max_calls = 1},
                    {name = 'wipes', on = 'request', match = 'wipe=', verdict = 'ask'},
                    {name = 'deletes', on = 'request', method = 'DELETE', verdict = 'deny'}]
            grant = [{rule = 'sums', host = 'bank.test'}])");
        const auto hiding = [](const char *method) {
            Request compressed = bankRequest(method, "/x");
            compressed.leaveBodyUnopened("application/json", "\x1f\x8b", Request::Unopened::Compressed);
            return QList<Request>{compressed, bankRequest(method, "/x", "wipe=1" + QByteArray(10'000, '&')),
                                  bankRequest(method, "/x", R"({"wipe": 1, "wipe": 1})", "application/json"),
                                  bankRequest(method, "/x", R"([{"wipe": 1, "wipe": 1}])", "text/plain")};
        };
        for (const Request &request : hiding("DELETE"))
            QCOMPARE(summaryOf(policy->decideRequest(request, {}).decision), "deny deletes");
        for (const Request &request : hiding("POST")) {
            const RequestDecision result = policy->decideRequest(request, {});
            QCOMPARE(summaryOf(result.decision), "ask sums");
            QVERIFY(!result.decision.isGrantable);
            QCOMPARE(result.counted, QStringList{"sums"});
        }
    }

    void aDoubtfulPathHidesNoLaterRule()
    {
        const auto policy = policyFrom(R"(
            rule = [{name = 'pay', on = 'request', match = '/pay/', verdict = 'ask'},
                    {name = 'deletes', on = 'request', method = 'DELETE', verdict = 'deny'},
                    {name = 'transfers', on = 'request', method = ['GET', 'POST'], path = '/transfer', verdict = 'ask'},
                    {name = 'writes', on = 'request', method = 'POST', verdict = 'deny'}]
            grant = [{rule = 'pay', host = 'bank.test'}, {rule = 'transfers', host = 'bank.test'}])");
        const auto decide = [&policy](const char *method, const char *path) {
            return summaryOf(policy->decideRequest(bankRequest(method, path), {}).decision);
        };
        QCOMPARE(decide("DELETE", "/pay/%zz/../../users/1"), "deny deletes");
        QCOMPARE(decide("POST", "/transfer"), "allow transfers");
        QCOMPARE(decide("POST", "/TRANSFER"), "deny writes");
        QCOMPARE(decide("GET", "/TRANSFER"), "ask transfers");
    }

    void aGrantDoesNotAnswerForAnotherRule()
    {
        const auto policy =
            policyFrom("extends = 'standard'\n[[grant]]\nrule = 'upload-request'\nhost = 'bank.test'\n");
        const auto decide = [&policy](const Request &request) { return policy->decideRequest(request, {}).decision; };
        const Request upload = bankRequest("PUT", "/x", "bytes", "image/png");
        QCOMPARE(summaryOf(decide(upload)), "allow upload-request");

        Request deletion = upload;
        deletion.methodOverrides += "DELETE";
        Request padded = bankRequest("POST", "/x");
        padded.leaveBodyUnopened("multipart/form-data; boundary=b", "--b", Request::Unopened::TooLarge);
        for (const Request &request : {deletion, padded}) {
            QCOMPARE(summaryOf(decide(request)), "ask upload-request");
            QVERIFY(!decide(request).isGrantable);
        }
    }

    void spentCallsDeny()
    {
        const Request request = bankRequest("POST", "/transfer", "amount=1&currency=USD");
        QCOMPARE(m_bank->decideRequest(request, {{"small", 9}}).counted, QStringList{"small"});
        QCOMPARE(summaryOf(m_bank->decideRequest(request, {{"small", 10}}).decision), "deny small");
    }

    void builtInsFollowTheirTable()
    {
        const auto row = [](const QString &name) {
            const auto policy = policyFrom(formatted("extends = '%1'\nnetwork.allow = ['a.test']", name));
            QStringList verdicts{verdictName(policy->probeConnection("other.test").verdict)};
            for (const auto &[method, path] :
                 {std::pair{"GET", "/checkout"}, {"POST", "/login"}, {"POST", "/checkout"}, {"DELETE", "/1"}})
                verdicts += verdictName(
                    policy->probeRequest({{"method", method}, {"url", "https://a.test" + QString(path)}}).verdict);
            return verdicts.join(' ');
        };
        QCOMPARE(row("locked"), "deny allow allow allow allow");
        QCOMPARE(row("standard"), "ask allow allow ask ask");
        QCOMPARE(row("browse"), "allow allow ask ask ask");
        QCOMPARE(row("dev"), "ask allow allow allow allow");
        QCOMPARE(row("observe"), "allow allow allow allow allow");
    }

    void openings()
    {
        const auto locked = policyFrom("network.deny = ['ads.a.test']");
        const auto opened = withOpenings(*locked, {"https://www.a.test/", "github.io"}, {3000}).value();
        for (const char *open : {"a.test", "x.a.test:80", "github.io", "localhost:3000"})
            QCOMPARE(opened->probeConnection(open).verdict, Verdict::Allow);
        for (const char *closed : {"ads.a.test", "me.github.io", "localhost:3001"})
            QCOMPARE(opened->probeConnection(closed).verdict, Verdict::Deny);
        VERIFY_FAILS(withOpenings(*locked, {"localhost:3000"}, {}), "--forward");
        VERIFY_FAILS(withAllowed(*locked, {"ads.a.test", 443}, true), "would not open");
    }

    void aDraftAllowsWhatWasUsedAndNoMore()
    {
        QList<NetworkUse> uses{{{"git.test", 22}}};
        for (const char *path : {"/notes/7", "/pay", "/*"})
            uses += {{"bank.test", 443}, effectOf(bankRequest("POST", path)).shape};
        const auto draft = policyFrom(draftPolicy(*policyFrom("extends = 'standard'"), uses));
        const auto post = [&](const QString &path) {
            return summaryOf(draft->probeRequest({{"method", "POST"}, {"url", "https://bank.test" + path}}));
        };
        QCOMPARE(post("/notes/8"), "allow writes-bank.test");
        QCOMPARE(post("/pay"), "ask payment-request");
        QCOMPARE(post("/other"), "deny no-other-writes");
        QCOMPARE(draft->probeConnection("git.test:22").verdict, Verdict::Allow);
        QCOMPARE(draft->probeConnection("git.test:443").verdict, Verdict::Deny);
    }

    void canonicalFormsAreFixedPoints()
    {
        QVERIFY(holds([] {
            const auto text = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("aB0x1.:-/%2e")));
            if (const auto host = canonicalHost(QString::fromStdString(text.substr(0, 6))))
                RC_ASSERT(canonicalHost(*host).value() == *host);
            bool ambiguous = false;
            const QString path = normalisedPath(QByteArray::fromStdString(text), ambiguous);
            RC_ASSERT(!(path + '/').contains("/../"));
            if (!ambiguous && !path.contains('%'))
                RC_ASSERT(normalisedPath(path.toUtf8(), ambiguous) == path ||
                          path.contains(QChar::ReplacementCharacter));
        }));
    }
};

QTEST_GUILESS_MAIN(NetworkPolicyTest)
#include "NetworkPolicyTest.moc"
