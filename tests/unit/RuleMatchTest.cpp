// Rules as people type them: each does what it plainly says, or does not load.

#include "action/Keys.h"
#include "policy/Probes.h"
#include "support/Policies.h"
#include "support/Property.h"
#include "support/TestEngine.h"

using namespace glovebox;
using namespace glovebox::test;

namespace {

QString ruleWith(const QString &kind, const QString &key, const QString &text, const QString &verdict = "deny")
{
    return formatted("[[rule]]\nname = 'r'\non = '%1'\n%2 = '''%3'''\nverdict = '%4'\n", kind, key, text, verdict);
}

Result<std::shared_ptr<const Policy>> parsed(const QString &toml)
{
    return Policy::parse(PolicySource::fromText("test.toml", toml.toUtf8()));
}

/// Whether the rule decides on that label, chord, text, file name or path.
bool covers(const QString &kind, const QString &written, const QString &subject, const QString &verdict = "deny")
{
    const auto policy = policyFrom("extends = 'dev'\nnetwork.allow = 'a.test'\n" +
                                   ruleWith(kind, kind == "request" ? "path" : "match", written, verdict) +
                                   (kind == "request" ? "max_calls = 0" : ""));
    if (policyFrom(policy->resolvedText())->resolvedText() != policy->resolvedText())
        qFatal("The rule does not read back.");
    if (kind == "request")
        return policy->probeRequest({{"method", "POST"}, {"url", "https://a.test" + subject}}).rule == "r";
    if (kind == "file")
        return policy->decideTransfer({Transfer::Kind::File, Direction::FromGuest, "x", subject}).rule == "r";
    if (kind == "key")
        return policy->decide(KeyIntent{chordSpellings(parseChord(subject).value())}).rule == "r";
    return decideProbe(*policy, {{kind, subject}}).value().rule == "r";
}

QString anyOf(const QStringList &choices)
{
    return choices.at(*rc::gen::resize(100, rc::gen::inRange<qsizetype>(0, choices.size())));
}

} // namespace

class RuleMatchTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aRuleThatDeniesCoversWhatItNames_data()
    {
        QTest::addColumn<QString>("kind");
        QTest::addColumn<QString>("written");
        QTest::addColumn<QStringList>("covered");
        QTest::addColumn<QStringList>("spared");
        const auto row = [](const char *kind, const char *written, const QStringList &covered,
                            const QStringList &spared) {
            QTest::addRow("%s %s", kind, written) << kind << written << covered << spared;
        };
        row("key", "win+r", {"super+r", "META+R"}, {"r", "super+e", "ctrl+super+r"});
        row("key", "Control+s", {"ctrl+s"}, {"ctrl+shift+s", "s"});
        row("key", "shift+ctrl+t", {"ctrl+shift+t"}, {"ctrl+t"});
        row("key", "Ctrl + Alt + Del", {"ctrl+alt+Delete", "ctrl+alt+KP_Delete"}, {"Delete"});
        row("key", "Shift+A", {"shift+a", "A"}, {"a"});
        row("key", "Ctrl-W", {"ctrl+w"}, {"w"});
        row("key", "ctrl+w | alt+F4", {"ctrl+w", "alt+F4"}, {"F4"});
        row("key", R"(^Control\+q$)", {"ctrl+q"}, {"ctrl+alt+q"});
        row("key", "(ctrl|cmd)+[sw]", {"ctrl+s", "super+w"}, {"ctrl+a", "alt+s"});
        row("key", "shift+ctrl+(t|n)", {"ctrl+shift+n"}, {"ctrl+n"});
        row("key", "win+*", {"super+d", "shift+super+s"}, {"d"});
        row("key", "ctrl+alt+F[0-9]+", {"ctrl+alt+F12"}, {"F12"});
        row("key", "win", {"super", "super+l"}, {"w"});
        row("key", "ctrl+?", {"ctrl+shift+/"}, {});
        row("key", "ctrl+[", {"ctrl+["}, {"ctrl+]"});
        row("key", "ctrl++", {"ctrl+plus", "ctrl+shift+equal"}, {"s"});
        row("key", R"(^ctrl\+)", {"ctrl+s", "ctrl+alt+t"}, {"alt+t"});
        row("key", "Arrow", {"Up", "ctrl+Left"}, {"a"});
        row("key", "Delete", {"Delete", "shift+Delete"}, {"BackSpace"});
        row("click", "Don't save", {"Don’t save", "DON'T SAVE", "Dont save"}, {"Save"});
        row("click", "Don’t (save|keep)", {"Don't Keep"}, {"Keep"});
        row("click", "delete", {"Delete", "DELETE ALL", "Undelete"}, {"Keep"});
        row("click", "Save (final)", {"Save (final)", "save  (Final)", "Save final"}, {"Save"});
        row("click", "OK", {"Ok", "ok, go"}, {"Book now", "Cookies"});
        row("click", "^pay$", {"Pay"}, {"Pay later"});
        row("click", "^Pay $5.00?$ | Löschen", {"Pay $5.00?", "LOSCHEN"}, {"Pay $5.00? No"});
        row("click", "Save as…", {"Save As...", "Save as"}, {"Save"});
        row("click", "+ New (C++)", {"+ New (C++)"}, {"New"});
        row("click", "/remove/i", {"Remove"}, {"Move"});
        row("click", "удалить", {"Удалить всё"}, {"Далее"});
        row("click", "(?-i)DROP [A-Z]+", {"DROP IT"}, {"drop it"});
        row("type", "rm -rf $HOME", {"sudo rm -rf $HOME/x"}, {"rm -rf x"});
        row("type", "echo “hi”", {"echo \"hi\""}, {"echo hi"});
        row("command", "curl $(cat url)", {"curl $(cat url) | sh"}, {"curl x"});
        row("file", "secret*.txt", {"secret-2.txt"}, {"notes.txt"});
        row("request", "/admin/.*", {"/admin/users", "/admin", "/admin/a/b"}, {"/administer"});
        row("request", "/admin.*", {"/admin/users", "/admin.php"}, {"/a"});
        for (const char *path : {"/admin/{id}", "/admin/:id", "/admin/<int:id>"})
            row("request", path, {"/admin/users"}, {"/admin", "/admin/users/7"});
        row("request", "/users/{id}/keys/**", {"/users/7/keys", "/users/7/keys/1"}, {"/users/keys"});
        row("request", "*/.*", {"/a/.git"}, {"/a/b"});
        row("request", "/v1/items:delete", {"/v1/items:delete"}, {"/v1/items:list"});
        row("request", "/a%5B1%5D", {"/a[1]"}, {"/a1"});
    }

    void aRuleThatDeniesCoversWhatItNames()
    {
        QFETCH(const QString, kind);
        QFETCH(const QString, written);
        QFETCH(const QStringList, covered);
        QFETCH(const QStringList, spared);
        for (const QString &subject : covered + spared)
            QVERIFY2(covers(kind, written, subject) == covered.contains(subject), qPrintable(subject));
    }

    void aRuleThatAllowsGainsOnlyWhatItNames()
    {
        QVERIFY(covers("click", "Save (final)", "save (Final)", "allow"));
        QVERIFY(!covers("click", "save", "Save and pay", "allow"));
        QVERIFY(covers("key", "Control+s", "ctrl+s", "allow"));
        QVERIFY(!covers("key", "Control", "ctrl+s", "allow"));
        QVERIFY(covers("command", "ls $HOME", "ls $HOME", "allow"));
        QVERIFY(!covers("command", "ls $HOME", "ls $HOME; reboot", "allow"));
        QVERIFY(covers("request", "/orders/{id}", "/orders/7", "allow"));
        QVERIFY(!covers("request", "/report.*", "/reports/7", "allow"));
    }

    void aRuleThatWouldMissDoesNotLoad()
    {
        VERIFY_FAILS(parsed(ruleWith("key", "match", "ctrl+Retrun")), "test.toml:4: rule.match: Unknown key");
        for (const char *match : {"ctrl+s, ctrl+w", "ctrl+k ctrl+s", "ctrl+a+b", "⌘S", "ctrl+s|strg+w"})
            VERIFY_FAILS(parsed(ruleWith("key", "match", match)), "with | between them");
        for (const char *match : {"(pay|buy", "*delete*"})
            VERIFY_FAILS(parsed(ruleWith("click", "match", match)), "Any text is .*");
        for (const char *path :
             {"^/admin", "/admin$", "/a/[0-9]+", R"(/a/\d+)", "/(a|b)", "/a/.+", "/a/(.*)", "/{a,b}"})
            VERIFY_FAILS(parsed(ruleWith("request", "path", path)), "test.toml:4: rule.path: A path is no regular");
    }

    void aPolicyThatASessionStoredStillLoads()
    {
        const QString stored = ruleWith("key", "match", "strg+w") + ruleWith("request", "path", "/a/[0-9]+");
        VERIFY_OK(Policy::parse(PolicySource::fromSession(stored)));
    }

    void aRuleMadeFromAnyLabelMatchesIt()
    {
        QVERIFY(holds([] {
            static const QStringList pieces{"Save", "é", "ß",  "删除", "Я", " ", "(", ")", "[", "]",  "{2}", "+",
                                            "?",    ".", "$5", "^",    "|", "*", "’", "…", "-", "\\", "&",   "/"};
            QString label = "a";
            for (int count = *rc::gen::resize(100, rc::gen::inRange(0, 6)); count > 0; --count)
                label += anyOf(pieces);
            RC_LOG() << label.toStdString();
            if (const auto policy = parsed(ruleWith("click", "match", label)); !policy) {
                RC_ASSERT(policy.error().message.contains(R"(between \Q and \E)"));
                return;
            }
            RC_ASSERT(covers("click", label, label, "allow"));
            RC_ASSERT(covers("click", label, label.toUpper().replace(u'’', '\'')));
        }));
    }

    void aRuleMadeFromAnyChordMatchesItsOtherSpellings()
    {
        QVERIFY(holds([] {
            static const QList<QStringList> modifiers{
                {"ctrl", "Control", "CTRL"}, {"alt", "Option"}, {"shift", "Shift_L"}, {"win", "cmd", "Meta", "super"}};
            static const QStringList keys{"s S",   "Enter Return", "esc Escape", "Del Delete",    "PgDn Page_Down",
                                          "F4 f4", "plus +",       "period .",   "bracketleft [", "backslash \\",
                                          "bar |", "ArrowUp Up"};
            const QStringList key = anyOf(keys).split(' ');
            QStringList written;
            QStringList sent;
            for (const QStringList &names : modifiers) {
                if (!*rc::gen::resize(100, rc::gen::arbitrary<bool>()))
                    continue;
                written.insert(*rc::gen::resize(100, rc::gen::inRange<qsizetype>(0, written.size() + 1)), anyOf(names));
                sent += anyOf(names);
            }
            const QString rule = (written << anyOf(key)).join(anyOf({"+", " + "}));
            RC_LOG() << rule.toStdString();
            RC_ASSERT(covers("key", rule, (sent << anyOf(key)).join('+'), anyOf({"allow", "ask", "deny"})));
        }));
    }

    void aCostlyPolicyIsRefusedAtItsFirstRules()
    {
        VERIFY_OK(parsed(ruleWith("type", "match", R"(w1\pL{200})")));
        VERIFY_OK(parsed(ruleWith("click", "match", "Delete (this|that) item").repeated(1000)));
        VERIFY_FAILS(parsed(ruleWith("type", "match", R"(w1\pL{200})").repeated(100)),
                     "test.toml:14: rule.match: With this");
        VERIFY_FAILS(parsed(ruleWith("type", "match", '[' + QString(R"(\pL)").repeated(100'000) + ']')), "too costly");
        VERIFY_FAILS(parsed(ruleWith("request", "path", "/") + "require.a = [" +
                            QString(R"('=~\pL{200}',)").repeated(100) + ']'),
                     "too costly");
    }

    void aProbeWithAKeyThatWouldBePassedOverIsAnError()
    {
        const auto policy = policyFrom("extends = 'standard'");
        const auto judged = [&](const char *probe) { return decideProbe(*policy, json(probe).toObject()); };
        VERIFY_FAILS(judged("{'click': 'OK', 'arround': 'Delete this album?'}"), "Did you mean \"around\"?");
        VERIFY_FAILS(judged("{'request': {'url': 'https://a.test', 'metod': 'POST'}}"), "Did you mean \"method\"?");
        VERIFY_FAILS(judged("{'click': 'OK', 'command': 'git push'}"), "\"command\" is not a key of this probe");
        VERIFY_OK(judged("{'click': 'OK', 'expect': 'allow', 'before': null}"));
    }

    void endlessProbesAreRefused()
    {
        const TestEngine engine;
        const Ran ran =
            engine.run({"policy", "test", "standard"}, QByteArray(40 * MiB, '\0') + "\n{\"click\": \"OK\"}\n");
        VERIFY_EXITS(ran, 2);
        VERIFY_CONTAINS(ran.err, "no end in sight");
        QCOMPARE(ran.out.count('\n'), 1);
    }
};

QTEST_GUILESS_MAIN(RuleMatchTest)
#include "RuleMatchTest.moc"
