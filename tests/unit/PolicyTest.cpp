#include "base/Files.h"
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
        QCOMPARE(policy->warnings().size(), 2);
        VERIFY_CONTAINS(policy->warnings().first(), "not yet enforced on live clicks");
    }

    void resolvedTextReadsBack()
    {
        QList policies{samplePolicy("every-setting")};
        for (const BuiltInPolicy &builtIn : builtInPolicies()) {
            policies += Policy::parse(PolicySource::load(builtIn.name).value()).value();
            QCOMPARE(policies.last()->name(), builtIn.name);
            QCOMPARE(policies.last()->warnings(), QStringList());
        }
        for (const auto &policy : policies)
            QCOMPARE(policyFrom(policy->resolvedText())->resolvedText(), policy->resolvedText());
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
