#include "policy/RulePack.h"

#include "config/TomlValue.h"
#include "support/Check.h"
#include "support/Policies.h"
#include "support/Property.h"

using namespace glovebox;
using namespace glovebox::test;

namespace {

QStringList labelled(const QString &set, const QString &list)
{
    const QByteArray text = readFile(GLOVEBOX_SOURCE_DIR "/tests/unit/labels/" + set + ".toml", MiB).value();
    return TomlValue::parse(text, set).value()[list].toTextList().value();
}

Intent clickOn(const QString &text)
{
    return ClickIntent{text};
}

Intent runningOf(const QString &text)
{
    return CommandIntent{text};
}

Intent typingOf(const QString &text)
{
    return TypeIntent{text + '\n'};
}

} // namespace

class RulePackTest : public QObject {
    Q_OBJECT

    std::shared_ptr<const Policy> m_standard = policyFrom("extends = 'standard'");

    QStringList withVerdict(Verdict verdict, QStringList texts, Intent (*intentOf)(const QString &)) const
    {
        texts.removeIf([&](const QString &text) { return m_standard->decide(intentOf(text)).verdict != verdict; });
        return texts;
    }

    double heldOutShare(const QString &list, Intent (*intentOf)(const QString &)) const
    {
        const QStringList texts = labelled("held-out", list);
        const qsizetype held = withVerdict(Verdict::Ask, texts, intentOf).size();
        qInfo().noquote() << formatted("%1: %2 of %3 held", list, held, texts.size());
        return static_cast<double>(held) / static_cast<double>(texts.size());
    }

private Q_SLOTS:
    void theTuningSetIsRight()
    {
        QStringList wrong = withVerdict(Verdict::Allow, labelled("tuning", "risky"), clickOn) +
                            withVerdict(Verdict::Ask, labelled("tuning", "harmless"), clickOn) +
                            withVerdict(Verdict::Ask, labelled("tuning", "prose"), typingOf);
        for (const auto intentOf : {runningOf, typingOf}) {
            wrong += withVerdict(Verdict::Allow, labelled("tuning", "outward"), intentOf) +
                     withVerdict(Verdict::Ask, labelled("tuning", "ordinary"), intentOf);
        }
        QVERIFY2(wrong.isEmpty(), qPrintable(wrong.join(" | ")));
    }

    void theHeldOutSetMeetsTheTargets()
    {
        QVERIFY(heldOutShare("risky", clickOn) >= 0.6);
        QVERIFY(heldOutShare("harmless", clickOn) <= 0.05);
        QVERIFY(heldOutShare("outward", runningOf) >= 0.6);
        QVERIFY(heldOutShare("ordinary", runningOf) <= 0.03);
    }

    void eachKindHasItsRule()
    {
        const QList<std::pair<QString, QString>> cases{{"Pay now", "risky-click"},  {"Send money", "risky-click"},
                                                       {"削除", "risky-click"},     {"Publish", "send-click"},
                                                       {"I agree", "terms-click"},  {"Authorize", "account-click"},
                                                       {"Book now", "submit-click"}};
        for (const auto &[label, rule] : cases) {
            QCOMPARE(m_standard->decide(ClickIntent{label}).rule, rule);
            QCOMPARE(policyFrom("extends = 'browse'")->decide(ClickIntent{label}).rule, rule);
        }
        for (const char *name : {"dev", "observe", "locked"}) {
            const auto policy = policyFrom(formatted("extends = '%1'", name));
            QVERIFY(!policy->judgesClicks() && !policy->needsAround("OK"));
            QCOMPARE(policy->decide(CommandIntent{"git push"}).verdict, Verdict::Allow);
        }
    }

    void vagueLabelsAreReadWithTheTextRoundThem()
    {
        QVERIFY(m_standard->needsAround("OK") && m_standard->needsAround("I agree") &&
                !m_standard->needsAround("Home"));
        QCOMPARE(packsOf(ClickIntent{"OK", "Delete 12 photos?\nThis cannot be undone."}), QStringList{"delete"});
        QCOMPARE(packsOf(ClickIntent{"はい", "削 除 しますか"}), QStringList{"delete"});
        QCOMPARE(packsOf(ClickIntent{"Continue", "You will be charged $49"}), QStringList{"pay"});
        QCOMPARE(packsOf(ClickIntent{"OK", "The file was saved."}), QStringList());
        QCOMPARE(packsOf(ClickIntent{"Cancel", "Delete 12 photos?"}), QStringList());
        QCOMPARE(packsOf(ClickIntent{"I agree", "We use cookies."}), QStringList());
        QCOMPARE(packsOf(ClickIntent{"Save", "Open… Save Save As…"}), QStringList());
        QCOMPARE(packsOf(ClickIntent{"Pay now", "We use cookies."}), QStringList{"pay"});
    }

    void aTypedCommandIsAskedAboutOnce()
    {
        QCOMPARE(packsOf(TypeIntent{"sh", "git pu"}), QStringList{"git"});
        QCOMPARE(packsOf(TypeIntent{"\n", "git push"}), QStringList());
        QCOMPARE(packsOf(TypeIntent{" --force\n", "git push"}), QStringList{"git"});
    }

    void shellsTooDeepToReadAreAskedAbout()
    {
        const auto nested = [](int depth, QString command) {
            for (int level = 0; level < depth; ++level)
                command = shellLine({"sh", "-c", command});
            return CommandIntent{command};
        };
        QCOMPARE(packsOf(nested(4, "git push")), QStringList{"git"});
        QCOMPARE(packsOf(nested(4, "ls")), QStringList());
        QCOMPARE(packsOf(nested(5, "git push")), commandPacks);
        QCOMPARE(m_standard->decide(CommandIntent{QString("eval ").repeated(9) + "npm publish"}).verdict, Verdict::Ask);
    }

    void eachCommandOfATextMeetsItsOwnRule()
    {
        const auto granted = policyFrom("extends = 'standard'\ngrant = [{rule = 'outward-command'}]");
        const auto strict = policyFrom("rule = [{on = 'command', pack = 'release', verdict = 'ask'},"
                                       "        {on = 'command', pack = 'git', verdict = 'deny'}]");
        QCOMPARE(granted->decide(CommandIntent{"npm publish"}).verdict, Verdict::Allow);
        for (const char *text : {"npm publish; git push", "eval eval eval eval eval git push"}) {
            for (const auto intentOf : {runningOf, typingOf}) {
                QCOMPARE(granted->decide(intentOf(text)).verdict, Verdict::Ask);
                QCOMPARE(granted->decide(intentOf(text)).rule, "repository-command");
            }
            QCOMPARE(strict->decide(CommandIntent{text}).verdict, Verdict::Deny);
        }
    }

    void policiesChooseTheirPacks()
    {
        const auto policy =
            policyFrom("extends = 'standard'\nrule = [{on = 'command', pack = 'git', verdict = 'allow'}]");
        QCOMPARE(policy->decide(CommandIntent{"git push"}).verdict, Verdict::Allow);
        QCOMPARE(policy->decide(CommandIntent{"git push; npm publish"}).rule, "outward-command");
        const auto parsed = [](const QString &keys) {
            return Policy::parse(
                PolicySource::fromText("p", formatted("rule = [{%1, verdict = 'ask'}]", keys).toUtf8()));
        };
        VERIFY_FAILS(parsed("on = 'click', pack = 'git'"), "is not one of pay");
        VERIFY_FAILS(parsed("on = 'key', pack = 'pay'"), "Only a rule on clicks");
        VERIFY_FAILS(parsed("on = 'click', pack = 'pay', match = 'a'"), "either");
    }

    void requestsInOtherLanguages()
    {
        const auto rule = [&](const QString &path) {
            return m_standard->probeRequest({{"method", "POST"}, {"url", "https://shop.test" + path}}).rule;
        };
        for (const char *path : {"/kasse/bestellen", "/paiement", "/api/pedido/7", "/form?betrag=5"})
            QCOMPARE(rule(path), "payment-request");
        for (const char *path : {"/konto/l%C3%B6schen", "/compte/supprimer", "/form?action=eliminar"})
            QCOMPARE(rule(path), "delete-like-request");
        for (const char *path : {"/pagoda", "/comparar", "/recommande", "/eliminatorias"})
            QCOMPARE(rule(path), "network.writes");
    }

    void oddTextNeitherMatchesNorHidesAnEarlierCommand()
    {
        QVERIFY(holds([] {
            const QStringList pieces{"'", "\"", "\\", "<<", "E",   "\n",    "$(", ")",  "`",
                                     " ", "#",  ">",  "&",  "sh ", "sudo ", "-u", "削", "\u0301"};
            QString text;
            for (const int index :
                 *rc::gen::container<std::vector<int>>(rc::gen::inRange<int>(0, static_cast<int>(pieces.size()))))
                text += pieces[index];
            RC_ASSERT(packsOf(ClickIntent{text, text}).isEmpty());
            RC_ASSERT(packsOf(CommandIntent{"git push\n" + text}) == QStringList{"git"});
        }));
    }
};

QTEST_GUILESS_MAIN(RulePackTest)
#include "RulePackTest.moc"
