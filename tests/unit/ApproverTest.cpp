// The parts of the approvers' page that need no browser. A key in memory stands in for the passkey.

#include "approval/ApprovalQueue.h"
#include "approval/StandIn.h"
#include "base/Files.h"
#include "base/Ids.h"
#include "base/Units.h"
#include "card/ShownCard.h"
#include "client/EngineConnection.h"
#include "engine/devices/Devices.h"
#include "passkey/SignedDecision.h"
#include "policy/Probes.h"
#include "policy/actions/ActionEvaluation.h"
#include "policy/writes/Evaluation.h"
#include "record/Verification.h"
#include "support/Policies.h"
#include "support/TestEngine.h"
#include "support/WrittenSession.h"
#include "web/NotifyTarget.h"
#include "web/RateLimit.h"
#include "web/Tickets.h"

#include <openssl/ec.h>
#include <openssl/rsa.h>
#include <openssl/x509.h>

using namespace glovebox;
using namespace glovebox::test;

namespace {

constexpr auto pageOrigin = "https://desk.example:8443";

class SoftPasskey {
public:
    struct Circumstances {
        QString origin = pageOrigin;
        QByteArray host = "desk.example";
        QString type = "webauthn.get";
        /// Present and verified.
        char flags = 0x05;
    };

    explicit SoftPasskey(EVP_PKEY *key = EVP_EC_gen("P-256")) : m_key(key, EVP_PKEY_free) {}

    QJsonObject device() const
    {
        QByteArray der(i2d_PUBKEY(m_key.get(), nullptr), '\0');
        auto *next = reinterpret_cast<unsigned char *>(der.data());
        i2d_PUBKEY(m_key.get(), &next);
        return {{"key", toBase64Url(der)}, {"origin", pageOrigin}, {"credential", toBase64Url(sha256(der))}};
    }

    QJsonObject sign(const QByteArray &challenge, const Circumstances &how) const
    {
        const QByteArray client =
            toJson(QJsonObject{{"type", how.type}, {"challenge", toBase64Url(challenge)}, {"origin", how.origin}});
        const QByteArray authenticator = sha256(how.host) + how.flags + QByteArray(4, '\0');
        const QByteArray message = authenticator + sha256(client);
        const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
        QByteArray signature(1024, '\0');
        size_t size = signature.size();
        EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, m_key.get());
        EVP_DigestSign(context.get(), reinterpret_cast<unsigned char *>(signature.data()), &size,
                       reinterpret_cast<const unsigned char *>(message.constData()), message.size());
        return {{"client_data", toBase64Url(client)},
                {"authenticator_data", toBase64Url(authenticator)},
                {"signature", toBase64Url(signature.left(qsizetype(size)))}};
    }

private:
    std::shared_ptr<EVP_PKEY> m_key;
};

} // namespace

class ApproverTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;
    Milliseconds m_now = 1h;
    const Clock m_clock = [this] { return m_now; };

    Result<QList<NotifyTarget>> targetsOf(const QByteArray &toml) const
    {
        GB_TRY(writeFile(m_folder.filePath("notify.toml"), toml));
        return NotifyTarget::load(m_folder.filePath("notify.toml"));
    }

    /// Of a session that its signer wrote, with these changes to a decision that a passkey signed.
    static Verification verifyWith(const std::function<void(Event &approval, Event &decision)> &change)
    {
        const SoftPasskey passkey;
        const QByteArray png = pngOf(filledScreen(Qt::red));
        const QString shown = toJson(QJsonObject{{"headline", "Pay 5"}, {"picture", QString(sha256(png).toHex())}});
        const Statement statement{"written", "r-one", "denied", Statement::digestOf(shown, "No.")};
        const QJsonObject signature =
            signatureForLog(statement, passkey.device(), passkey.sign(statement.challenge(), {})).value();
        Event approval{EventKind::Approval, {{"request", "r-one"}}, {}, png};
        Event decision{EventKind::Decision,
                       {{"request", "r-one"}, {"state", "denied"}, {"person", "Alice"}, {"signature", signature}},
                       {{"note", "No."}, {"shown", shown}}};
        change(approval, decision);
        WrittenSession session;
        session.add(approval);
        session.add(decision);
        return verifySession(session.end()).value();
    }

private Q_SLOTS:
    void onlyAnUnlockedKeyOnItsOwnPageSigns()
    {
        const QByteArray challenge = randomBytes(32);
        for (const SoftPasskey &signer : {SoftPasskey(), SoftPasskey(EVP_RSA_gen(2048))}) {
            const Passkey passkey = Passkey::fromJson(signer.device()).value();
            const auto check = [&](const SoftPasskey::Circumstances &how) {
                return passkey.check(signer.sign(challenge, how), challenge);
            };
            VERIFY_OK(check({}));
            VERIFY_FAILS(check({.origin = "https://desk.example"}), "another page");
            VERIFY_FAILS(check({.host = "example"}), "not this passkey's");
            VERIFY_FAILS(check({.type = "webauthn.create"}), "malformed");
            VERIFY_FAILS(check({.flags = 0x01}), "not unlocked");
            VERIFY_FAILS(check({.flags = 0x04}), "not unlocked");
            VERIFY_FAILS(passkey.check(signer.sign(randomBytes(32), {}), challenge), "something else");
            VERIFY_FAILS(passkey.check(SoftPasskey().sign(challenge, {}), challenge), "not this passkey's");
            QJsonObject assertion = signer.sign(challenge, {});
            const QByteArray whole = fromBase64Url(assertion.value("authenticator_data"));
            for (qsizetype size = 0; size < whole.size(); ++size) {
                assertion["authenticator_data"] = toBase64Url(whole.left(size));
                QVERIFY(!passkey.check(assertion, challenge));
            }
        }
        for (const QJsonObject &device : {SoftPasskey(EVP_EC_gen("secp256k1")).device(),
                                          SoftPasskey(EVP_RSA_gen(1024)).device(), QJsonObject{{"key", "AAAA"}}})
            VERIFY_FAILS(Passkey::fromJson(device), "neither P-256 nor RSA");
    }

    void theSessionsSignerCannotForgeADecision()
    {
        const Verification whole = verifyWith([](Event &, Event &) {});
        QCOMPARE(whole.stateName(), "intact");
        QCOMPARE(whole.decisions.value(0).value("person"), "Alice");
        QCOMPARE(whole.decisions.value(0).value("headline"), "Pay 5");

        const auto problem = [](const auto &change) { return verifyWith(change).problems.value(0); };
        VERIFY_CONTAINS(problem([](Event &, Event &one) { one.facts["state"] = "approved"; }), "something else");
        VERIFY_CONTAINS(problem([](Event &, Event &one) { one.facts["state"] = "pending"; }), "something else");
        VERIFY_CONTAINS(problem([](Event &, Event &one) { one.facts["request"] = "r-two"; }), "something else");
        VERIFY_CONTAINS(problem([](Event &, Event &one) { one.texts["note"] = "Yes."; }), "the note is not");
        VERIFY_CONTAINS(problem([](Event &, Event &one) { one.texts["shown"].replace("Pay 5", "Pay 9"); }), "The card");
        VERIFY_CONTAINS(problem([](Event &one, Event &) { one.png = pngOf(filledScreen(Qt::blue)); }), "screenshot");
        VERIFY_CONTAINS(problem([](Event &one, Event &) { one.facts["request"] = "r-two"; }), "no request");
        const Verification cardless = verifyWith([](Event &, Event &one) { one.texts.remove("shown"); });
        QCOMPARE(cardless.decisions.value(0).value("card_checked"), false);
    }

    void aCardIsSaltedAndIsApprovableOnlyIfWhole()
    {
        ApprovalQueue queue;
        const auto raise = [&queue](const QString &text) {
            return queue.raise({.type = "type", .summary = "Type", .text = UntrustedText(text)}, 1min).value();
        };
        const auto approval = raise("a\u202eb");
        const ShownCard card = ShownCard::of(*approval);
        QVERIFY(card.isWhole);
        QCOMPARE(ShownCard::of(*approval).text, card.text);
        VERIFY_CONTAINS(card.text, R"(a\\u{202e}b)");
        QCOMPARE(approval->salt.size(), 16);
        VERIFY_CONTAINS(card.text, approval->salt.toHex());
        QVERIFY(!ShownCard::of(*raise(QString(MiB, 'x'))).isWhole);

        const ApprovalRequest explained{
            .task = "Buy socks",
            .claims = {{"message", UntrustedText("They are blue")}},
            .details = {{"origins", QJsonArray{QJsonObject{{"text", "It was read on a.example"}}}}}};
        for (const char *words : {"Buy socks", "They are blue", "It was read on a.example"})
            VERIFY_CONTAINS(ShownCard::of({.request = explained}).text, words);
    }

    void aPolicyNamesItsApproversOrSaysWhatIsWrong()
    {
        const auto parse = [](const QString &keys) {
            return Policy::parse(PolicySource::fromText("test.toml", ("[[rule]]\non = 'click'\n" + keys).toUtf8()));
        };
        const auto needs = [&](const QString &approvers) {
            const auto policy = parse("verdict = 'ask'\napprovers = " + approvers).value();
            return policyFrom(policy->resolvedText())->decide(ClickIntent{"Pay"}).demand.describe();
        };
        QCOMPARE(needs("{ signed = true }"), "one person");
        QCOMPARE(needs("{ people = 3 }"), "3 people");
        QCOMPARE(needs("{ group = ' Ｂüro', people = 2 }"), "two people of the group \"büro\"");
        for (const auto &[approvers, cause] : {std::pair("{}", "Expected a table"),
                                               {"'finance'", "Expected a table"},
                                               {"{ signed = false, people = 2 }", "always sign"},
                                               {"{ people = 0 }", "approvers.people"},
                                               {"{ groups = 'a' }", "group"},
                                               {"{ group = '' }", "cannot name a group"}})
            VERIFY_FAILS(parse(QString("verdict = 'ask'\napprovers = ") + approvers), cause);
        VERIFY_FAILS(parse("verdict = 'allow'\napprovers.people = 2"), "Only a rule that asks");
        VERIFY_FAILS(parse("verdict = 'ask'\nhold = 'effect'\napprovers.people = 2"), "holds the action itself");
    }

    void noOtherRuleGrantOrEarlierYesAnswersForApprovers()
    {
        const auto policy = policyFrom(R"(rule = [
            { name = "same", on = "request", path = "/plain", method = "POST", verdict = "ask" },
            { name = "same", on = "request", path = "/pay", verdict = "ask", approvers.people = 2 },
            { name = "deleting", on = "request", method = "DELETE", verdict = "ask", approvers.group = "owners" },
            { name = "upload-request", on = "request", upload = true, verdict = "ask", approvers.people = 3 },
            { name = "text", on = "type", match = "x", verdict = "ask" },
            { name = "enter", on = "key", verdict = "ask", approvers.people = 2 }])");
        const auto evaluate = [&](const QString &probe, const Circumstances &circumstances = {}) {
            const Request request = Request::fromProbe(json("{'method': 'POST', " + probe + '}').toObject()).value();
            return evaluateRequest(*policy, request, RequestReading::of(*policy, request, {}), circumstances);
        };
        const Circumstances granted{.grants = {{"same", "a.test"}}};
        QCOMPARE(evaluate("'url': 'https://a.test/plain'", granted).decision.verdict, Verdict::Allow);
        QCOMPARE(evaluate("'url': 'https://a.test/pay'", granted).decision.demand.describe(), "two people");

        const QString twofold = "'url': 'https://a.test/plain', 'fields': {'_method': 'DELETE'}";
        QCOMPARE(evaluate(twofold).decision.demand.describe(), "one person of the group \"owners\"");
        QCOMPARE(evaluate(twofold, {.grants = evaluate(twofold).questions}).decision.verdict, Verdict::Ask);

        const Evaluation upload =
            evaluate("'url': 'https://a.test/f', 'headers': {'Content-Type': 'image/png'}, 'body': '" +
                         QString(8 * KiB, 'x') + '\'',
                     {.isSubmitted = false, .cover = Circumstances::Cover::AnyWrite});
        QCOMPARE(upload.decision.demand.describe(), "3 people");
        QCOMPARE(upload.standingShape, "");

        const ActionFacts typing{.intents = {TypeIntent{"x"}, KeyIntent{{"enter"}}}};
        QCOMPARE(evaluateAction(*policy, typing).decision.demand.describe(), "two people");
        QCOMPARE(evaluateAction(*policy, typing, {.grants = {{"text"}, {"enter"}}}).decision.verdict, Verdict::Ask);
    }

    void onlyEnoughDifferentPeopleOfTheGroupApprove()
    {
        ApprovalQueue queue;
        const Demand demand = Demand(Quorum()).joinedWith(Demand({"finance", 2})).joinedWith(Demand({"legal"}));
        const auto approval = queue.raise({.demand = demand}, 1min).value();
        Roster roster{{"phone", {"finance"}},
                      {"tablet", {"finance"}},
                      {"bobs", {"finance"}},
                      {"carols", {}},
                      {"daves", {"legal"}}};
        const auto sign = [&](const QString &person, const QString &device) {
            return queue.endorse(approval->id, {person, {}, {{{"device", device}}}}, roster);
        };
        VERIFY_FAILS(queue.decide(approval->id, true, {}, {"root", "cli"}), "needs the signed approval of two people");
        QVERIFY(!StandIn::fromJson({{"mode", "approve"}}).value().approves(approval->request));
        VERIFY_FAILS(sign("Carol", "carols"), "Carol cannot approve");
        VERIFY_OK(sign("Alice", "phone"));
        VERIFY_FAILS(sign("alice", "tablet"), "has approved this already");
        roster.remove("phone");
        VERIFY_OK(sign("Bob", "bobs"));
        VERIFY_OK(sign("Dave", "daves"));
        QVERIFY(approval->isPending() && !queue.use(approval->id));
        VERIFY_OK(sign("Alice", "tablet"));
        QCOMPARE(approval->decidedBy.name(), "Bob and Dave and Alice (passkey)");
        QVERIFY(queue.use(approval->id));
        VERIFY_OK(queue.decide(queue.raise({.demand = demand}, 1min).value()->id, false, {}, {"anybody", "cli"}));
    }

    void onlyAServiceStartsAPolicyThatNamesApprovers()
    {
        const TestEngine engine;
        VERIFY_EXITS(engine.run({"web", "devices"}), 0);
        const auto client = finish(connectToEngine(engine.home(), "cli", IfStopped::Fail)).value();
        const PolicySource policy = PolicySource::fromText("signed.toml", "approval.approvers.signed = true");
        VERIFY_FAILS(finish(client->call("sandbox.create", {{"policy", policy.toJson()}})),
                     "`sudo glovebox service install ACCOUNT`");
    }

    void anInvitationWorksOnceAndForMinutes()
    {
        const QString file = m_folder.filePath("keys/devices.json");
        Devices devices(file, m_clock);
        for (const char *name : {"", " Alice", "Alice\nBob", "Alice\u202e"})
            VERIFY_FAILS(devices.invite(name), "cannot name a person");
        const QJsonObject key = SoftPasskey().device();
        const QString late = devices.invite("Bob").value();
        m_now += Devices::invitationLife;
        VERIFY_FAILS(devices.enrol(late, key, pageOrigin), "has expired");
        const QString code = devices.invite("Zoë Li").value();
        const QString id = devices.enrol(code, key, pageOrigin).value().value("id").toString();
        VERIFY_FAILS(devices.enrol(code, SoftPasskey().device(), pageOrigin), "was used");
        VERIFY_FAILS(devices.enrol(devices.invite("Bob").value(), key, pageOrigin), "paired already");
        QCOMPARE(Devices(file).findByCredential(key["credential"].toString()).value().value("person"), "Zoë Li");
        VERIFY_OK(devices.revoke(id));
        VERIFY_FAILS(Devices(file).findByCredential(key["credential"].toString()), "was revoked");
        VERIFY_OK(writeFile(file, "{"));
        VERIFY_FAILS(devices.invite("Bob"), "cannot be read");
    }

    void ticketsAndRatesAreBounded()
    {
        Tickets tickets(1min, 2, m_clock);
        const QString oldest = tickets.issue("a");
        m_now += 1s;
        const QString spent = tickets.issue("b");
        const QString kept = tickets.issue("c");
        QCOMPARE(tickets.meaningOf(oldest), "");
        QCOMPARE(tickets.spend(spent), "b");
        QCOMPARE(tickets.spend(spent), "");
        QCOMPARE(tickets.meaningOf(kept), "c");
        m_now += 1min;
        QCOMPARE(tickets.meaningOf(kept), "");

        RateLimit rate(2, 1s, m_clock);
        QVERIFY(rate.admits("a") && rate.admits("a") && !rate.admits("a") && rate.admits("b"));
        m_now += 1s;
        QVERIFY(rate.admits("a") && !rate.admits("a"));
    }

    void notifySettingsNameWhatIsWrong()
    {
        const NotifyTarget target = targetsOf("[notify]\nntfy = 'https://ntfy.example/base/secret/'").value().first();
        QCOMPARE(target.bodyOf({}).value("topic"), "secret");
        QCOMPARE(target.name(), "ntfy at ntfy.example");
        QVERIFY(!target.getsHeadlines);
        VERIFY_FAILS(targetsOf("[[notify]]\nafter = '1s'"), "either ntfy or webhook");
        VERIFY_FAILS(targetsOf("[[notify]]\nntfy = 'https://ntfy.example'"), "ends in the topic");
        VERIFY_FAILS(targetsOf("[[notify]]\nwebhook = 'file:///secret'"), "notify.toml:2");
        VERIFY_FAILS(targetsOf("[[notify]]\nwebhook = 'https://a.example'\ntoken = \"a\\nb\""), "one word");
        VERIFY_FAILS(targetsOf("[[notify]]\nwebhook = 'https://a.example'\nheadline = true"), "headlines");
    }

    void thePagesProcessHasNoOtherPower()
    {
        const TestEngine engine;
        VERIFY_EXITS(engine.run({"web", "devices"}), 0);
        const auto page = finish(connectToEngine(engine.home(), "web", IfStopped::Fail));
        VERIFY_OK(page);
        for (const char *method : {"approval.decide", "approval.decide_signed", "device.pair", "device.revoke", "hello",
                                   "control.release", "sandbox.create", "sandbox.exec", "policy.reload", "secret.list"})
            VERIFY_FAILS(finish((*page)->call(method)), "can only watch, halt");
        const auto other = finish(connectToEngine(engine.home(), "cli", IfStopped::Fail));
        VERIFY_FAILS(finish((*other)->call("approval.decide_signed")), "does not know");
        VERIFY_FAILS(finish(connectToEngine(engine.home(), "passkey", IfStopped::Fail)), "signed decisions");
    }
};

QTEST_GUILESS_MAIN(ApproverTest)
#include "ApproverTest.moc"
