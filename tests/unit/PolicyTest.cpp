#include "base/Files.h"
#include "policy/Headline.h"
#include "policy/Probes.h"
#include "support/Check.h"
#include "support/Policies.h"

using namespace glovebox;
using namespace glovebox::test;

namespace {

QString ruleOn(const QString &kind, const QString &match, const QString &verdict = "ask")
{
    return formatted("[[rule]]\nname = 'r'\non = '%1'\nmatch = '%2'\nverdict = '%3'\n", kind, match, verdict);
}

} // namespace

class PolicyTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void settingsAreRead()
    {
        const auto policy = samplePolicy("every-setting");
        QCOMPARE(policy->limits().memory, 1536 * MiB);
        QCOMPARE(policy->limits().cpus, 2);
        QVERIFY(policy->limits().lifetime == 1h);
        QVERIFY(policy->approvalExpiry() == 90s);
        QVERIFY(policy->offersTool("computer") && !policy->offersTool("bash") && !policy->offersTool("other"));
        QVERIFY(policy->limits().callTimeout == 2min && policy->limits().idle == 15min);
        QVERIFY(policy->limits().actions == 5000 && policy->limits().disk == 4 * GiB);
        QVERIFY(policy->limits().traffic == 500 * MiB && policy->recordsBodies());
        QCOMPARE(policy->warnings().size(), 1);
    }

    void resolvedTextReadsBack()
    {
        QList policies{samplePolicy("every-setting"), policyFrom("name = ''")};
        for (const BuiltInPolicy &builtIn : builtInPolicies()) {
            policies += Policy::parse(PolicySource::load(builtIn.name).value()).value();
            QCOMPARE(policies.last()->name(), builtIn.name);
            QCOMPARE(policies.last()->warnings(), QStringList());
        }
        for (const auto &policy : policies)
            QCOMPARE(policyFrom(policy->resolvedText())->resolvedText(), policy->resolvedText());
    }

    void oddTextsSurviveResolving()
    {
        const auto policy = policyFrom("[[rule]]\non = 'request'\nverdict = 'deny'\nreason = \"\\ufeffa\\ufffe\"\n"
                                       "path = ['/a%3Fb', '/c%23', '/d%20', '/e%25']");
        const Rule rule = policyFrom(policy->resolvedText())->settings().rules.first();
        QCOMPARE(rule.paths, QStringList({"/a?b", "/c#", "/d ", "/e%"}));
        QCOMPARE(visibleText(rule.reason), "\\u{feff}a\\u{fffe}");
    }

    void filesAsPeopleSaveThem()
    {
        const auto messy = policyFrom(
            "\ufeff[network]\r\nallow = [' HTTPS://Good.Test/ ', 'Bücher.example.', 'http://a.test:8080/x?y']\r\n");
        const auto clean = policyFrom("[network]\nallow = ['good.test', 'xn--bcher-kva.example', 'a.test:8080']");
        QCOMPARE(messy->resolvedText(), clean->resolvedText());
    }

    void errorsNameTheirCause()
    {
        const QList<std::pair<QString, QString>> cases{
            {"\n[network]\nalow = []", "test.toml:3: network.alow: Unknown key. Did you mean \"allow\"?"},
            {"extends = 'standrad'", "Did you mean \"standard\"?"},
            {"extends = '/etc/passwd'", "is not one of locked"},
            {"network.allow = ['*example.com']", "A wildcard is written"},
            {"network.allow = ['a.test, b.test']", "not one host"},
            {"network.deny = ['10.0.0.0/8']", "range of addresses"},
            {"network.allow = ['a.test:70000']", "not a port"},
            {"[network.map]\nshop.test = '127.0.0.1:1'", "in quotes"},
            {"limits.memory = '2KiB'", "Expected from 256 MiB"},
            {"limits.cpus = 0", "from 1 to 64"},
            {ruleOn("type", "(a"), "not a regular expression"},
            {"[[rule]]\non = 'type'\nverdict = 'ask'\nmatch = \"\\bpay\"", "backspace"},
            {ruleOn("type", "a") + "host = 'a.test'", "cannot have this key"},
            {ruleOn("request", "a") + "require.amount = '<=1,000'", "not a comparison"},
            {"network.tunnel = ['*.a.test']\n" + ruleOn("request", "a") + "host = 'x.a.test'", "tunnel forbids"},
            {QString("a.").repeated(40) + "a = 1", "nested too deeply"},
            {'\n' + QString("a . 'b'.\"\\\"\".").repeated(50'000) + "a = 1", "test.toml:2: A name has too many parts"},
        };
        for (const auto &[text, message] : cases)
            VERIFY_FAILS(Policy::parse(PolicySource::fromText("test.toml", text.toUtf8())), message);
    }

    void extendsFollowsFiles()
    {
        const QTemporaryDir folder;
        QVERIFY(QDir(folder.path()).mkdir("sub"));
        const QString child = folder.filePath("sub/child.toml");
        VERIFY_OK(
            writeFile(child, "extends = '../base.toml'\nnetwork.allow = 'b.test'\n" + ruleOn("type", "x").toUtf8()));
        VERIFY_FAILS(PolicySource::load(child), "child.toml:1: extends: Cannot read");
        VERIFY_OK(writeFile(folder.filePath("base.toml"), "extends = 'sub/child.toml'"));
        VERIFY_FAILS(PolicySource::load(child), "cycle");
        VERIFY_OK(writeFile(folder.filePath("base.toml"),
                            "network.allow = 'a.test'\n" + ruleOn("type", "x", "deny").toUtf8()));

        const auto policy = Policy::parse(PolicySource::fromJson(PolicySource::load(child)->toJson()).value()).value();
        QCOMPARE(policy->name(), "child");
        QCOMPARE(policy->network().allow.size(), 2);
        QCOMPARE(policy->decide(TypeIntent{"x"}).verdict, Verdict::Ask);
        VERIFY_FAILS(PolicySource::load("lockd"), "Did you mean \"locked\"?");
    }

    void fieldThatIsRequiredTwiceReadsBack()
    {
        const QString text =
            policyFrom(ruleOn("request", "a") + "require = { 'a.b' = '>1', a.b = '<9' }")->resolvedText();
        VERIFY_CONTAINS(text, ">1");
        VERIFY_CONTAINS(text, "<9");
        QCOMPARE(policyFrom(text)->resolvedText(), text);
    }

    void typedText()
    {
        const auto policy = policyFrom(ruleOn("type", "^git push$"));
        QCOMPARE(policy->decide(TypeIntent{"ls\r\ngit push\r\nls"}).verdict, Verdict::Ask);
        QCOMPARE(policy->decide(TypeIntent{"sh", "ls\ngit pu"}).verdict, Verdict::Ask);
        QCOMPARE(policy->decide(TypeIntent{"ls", "git push\n"}), Decision{Verdict::Allow});
        QCOMPARE(policy->decide(CommandIntent{"git push"}).verdict, Verdict::Allow);
    }

    void oneAllowedLineDoesNotCoverOthers()
    {
        const auto policy = policyFrom(ruleOn("command", "^ls$", "allow") + "[[rule]]\non='command'\nverdict='deny'");
        QCOMPARE(policy->decide(CommandIntent{"ls"}).verdict, Verdict::Allow);
        QCOMPARE(policy->decide(CommandIntent{"ls\nreboot"}).verdict, Verdict::Deny);
    }

    void keysAndClicks()
    {
        for (const char *match : {"ctrl+enter", R"(^CTRL\+ENTER$)"})
            QCOMPARE(policyFrom(ruleOn("key", match))->decide(KeyIntent{{"ctrl+Return", "ctrl+Enter"}}).rule, "r");
        const auto standard = policyFrom("extends = 'standard'");
        QCOMPARE(standard->decide(ClickIntent{"Ｐa\u200by now"}).verdict, Verdict::Ask);
        QCOMPARE(standard->decide(ClickIntent{"Display"}).verdict, Verdict::Allow);
        QCOMPARE(standard->decide(ClickIntent{}).verdict, Verdict::Allow);
        QCOMPARE(standard->decide(TypeIntent{"sudo rm -rf pay delete\n"}).verdict, Verdict::Allow);
    }

    void unreadableClicks()
    {
        const auto policy = policyFrom("clicks.unreadable = 'deny'\n" + ruleOn("click", "Pay"));
        for (const ClickIntent &click : {ClickIntent{}, ClickIntent{""}, ClickIntent{" ", "Pay"}}) {
            QCOMPARE(policy->decide(click).verdict, Verdict::Deny);
            QCOMPARE(policy->decide(click).rule, "clicks.unreadable");
        }
        QCOMPARE(policy->decide(ClickIntent{"Next"}), Decision{Verdict::Allow});
        const auto everyClick = policyFrom("clicks.unreadable = 'deny'\n[[rule]]\non = 'click'\nverdict = 'ask'");
        QCOMPARE(everyClick->decide(ClickIntent{}).verdict, Verdict::Ask);
    }

    void grantsAreNarrow()
    {
        const auto policy = policyFrom("extends = 'standard'\nnetwork.default = 'allow'\n"
                                       "grant = [{rule = 'r'}, {rule = 'risky-click', host = 'shop.test'},"
                                       "{rule = 'payment-request', host = 'shop.test'}]\n" +
                                       ruleOn("command", "a") + ruleOn("command", "b", "deny"));
        QCOMPARE(policy->decide(ClickIntent{"Pay"}, "shop.test").verdict, Verdict::Allow);
        QCOMPARE(policy->decide(ClickIntent{"Pay"}, "shop.test").rule, "risky-click");
        QCOMPARE(policy->decide(ClickIntent{"Pay"}, "other.test").verdict, Verdict::Ask);
        QCOMPARE(policy->decide(ClickIntent{"Pay"}).verdict, Verdict::Ask);
        QCOMPARE(policy->decide(CommandIntent{"a"}).verdict, Verdict::Allow);
        QCOMPARE(policy->decide(CommandIntent{"a"}, "shop.test").verdict, Verdict::Ask);
        QCOMPARE(policy->decide(CommandIntent{"b"}).verdict, Verdict::Deny);
        const auto post = [&](const char *url) {
            return policy->probeRequest({{"method", "POST"}, {"url", url}}).verdict;
        };
        QCOMPARE(post("https://www.shop.test/pay"), Verdict::Allow);
        QCOMPARE(post("https://www.shop.test/delete"), Verdict::Ask);
        QCOMPARE(post("https://myshop.test/pay"), Verdict::Ask);
        VERIFY_CONTAINS(policyFrom("extends = 'standard'\ngrant.rule = 'risky-clik'")->warnings().value(0),
                        "Did you mean");
    }

    void probesAreJudgedAsTheirIntents()
    {
        const auto policy =
            policyFrom("grant = [{rule = 'r', host = 'shop.test'}]\n" + ruleOn("click", "Pay|^$") +
                       ruleOn("key", "ctrl+enter") + ruleOn("type", "push") + ruleOn("command", "ls", "deny"));
        for (const Intent &intent : std::vector<Intent>{
                 ClickIntent{}, ClickIntent{""}, ClickIntent{"Pay", "49 EUR"}, KeyIntent{{"ctrl+Return", "ctrl+Enter"}},
                 TypeIntent{"sh", "pu"}, TypeIntent{"sh"}, CommandIntent{"ls"}}) {
            for (const char *site : {"", "shop.test"})
                QCOMPARE(decideProbe(*policy, probeOf(intent, site)).value(), policy->decide(intent, site));
        }
        VERIFY_FAILS(decideProbe(*policy, {{"click", 1}}), "\"click\" must be text");
        VERIFY_FAILS(decideProbe(*policy, {{"clik", "Pay"}}), "needs one of");
    }

    void headlinesSayWhatARequestDoes()
    {
        const auto headline = [](const QByteArray &form, const QString &rule = "payment-request",
                                 const char *method = "POST") {
            Request request = Request::fromTarget(method, {"shop.example", httpsPort}, true, "/shop");
            request.readBody("application/x-www-form-urlencoded", form);
            return headlineOf(request, effectOf(request), request.fields, rule);
        };
        QCOMPARE(headline("amount=49&currency=eur"), "Send 49 EUR to shop.example");
        QCOMPARE(headline("order[total]=1249.50&currency_code=USD", "mine"), "Send 1249.50 USD to shop.example");
        QCOMPARE(headline(R"({"amount": {"value": 4900, "currency": "JPY"}})"), "Send 4900 JPY to shop.example");
        QCOMPARE(headline("amount=%E2%82%AC49"), "Send €49 to shop.example");
        QCOMPARE(headline("amount=49.00"), "Send a payment of 49.00 to shop.example");
        for (const char *doubtful :
             {"amount=4900&currency=EUR", "amount=1,000&currency=EUR", "amount=1&amount=99&currency=EUR",
              "amount=5&total=90&currency=EUR", "amount=5&currency=EUR&currency=USD", "amount=5&currency=EUR&qty=9",
              "price=5&currency=EUR", "tax_amount=5&currency=EUR", "amount[]=5&currency=EUR", "amount=1e3&currency=EUR",
              "amount=-5&currency=EUR", "amount=5&currency=EUR+to+a+friend", "amount=5+EUR+to+a+friend", "amount=49"})
            QCOMPARE(headline(doubtful), "Send a payment or an order to shop.example");
        QCOMPARE(headline("_method=delete", "mine"), "Delete something at shop.example");
        QCOMPARE(headline("a=b", "changes-state"), "Send a form to shop.example");
        QCOMPARE(headline("a=b", "changes-state", "PATCH"), R"(Change "/shop" at shop.example)");
        QCOMPARE(headline("", "mine", "GET"), "Load a page from shop.example");

        Request upload = Request::fromTarget("POST", {"shop.example", httpsPort}, true, "/");
        upload.fields = {{"file", "report.pdf", true}};
        QCOMPARE(headlineOf(upload, effectOf(upload), upload.fields, {}), "Upload report.pdf to shop.example");
        upload.fields = {{"file", "a to bank.test\n", true}};
        QCOMPARE(headlineOf(upload, effectOf(upload), upload.fields, {}),
                 R"(Upload "a to bank.test\n" to shop.example)");
    }

    void theTotalIsFoundOrLeftOut()
    {
        const QList<std::pair<QString, QString>> cases{
            {"Lamp 45.00 EUR\nShipping 4.00 EUR\nTotal 49.00 EUR\nPay now", "49.00 EUR"},
            {"Zwischensumme €45,00\nGesamtbetrag €49,00", "€49,00"},
            {"小計 ￥4,500\n合計 ￥4,900", "¥4,900"},
            {"Total\n1 249,50 €\nPayer", "1 249,50 €"},
            {"Total: $1,249.00\nPay $1,249", "$1,249.00"},
            {"결제 금액 49,000원", "49,000원"},
            {"Total 2 items US$12.50.", "US$12.50"},
            {"Lamp $45\nChair $80", ""},
            {"Subtotal $45\nPay now", ""},
            {"Lamp $45\nTotal $4O.00", ""},
            {"Total $45\nPay $450", ""},
            {"Save $5", ""},
            {"Total 4万5000円", ""},
            {"Total -$45", ""},
            {"Order 12345", ""},
        };
        for (const auto &[text, amount] : cases)
            QCOMPARE(amountIn(text).value_or(""), amount);
    }

    void transfers()
    {
        const auto policy = policyFrom("extends = 'dev'\nclipboard.max_size = '100B'\nfiles.from_guest = 'deny'\n"
                                       "[[rule]]\nname = 'r'\non = 'clipboard'\ndirection = 'to_guest'\n"
                                       "contains = ['card_number', 'private_key']\nverdict = 'deny'");
        const auto rule = [&](const QByteArray &text, Direction direction = Direction::ToGuest) {
            return policy->decideTransfer({Transfer::Kind::Clipboard, direction, text}).rule;
        };
        QCOMPARE(rule("in 2024 4111 1111 1111 1111."), "r");
        QCOMPARE(rule("-----BEGIN OPENSSH PRIVATE KEY-----"), "r");
        QCOMPARE(rule("4111 1111 1111 1112"), "clipboard.to_guest");
        QCOMPARE(rule("4111111111111111", Direction::FromGuest), "clipboard.from_guest");
        QCOMPARE(rule(QByteArray(101, 'a')), "clipboard.max_size");
        QCOMPARE(policy->decideTransfer({Transfer::Kind::File, Direction::FromGuest, "a"}).verdict, Verdict::Deny);
    }
};

QTEST_GUILESS_MAIN(PolicyTest)
#include "PolicyTest.moc"
