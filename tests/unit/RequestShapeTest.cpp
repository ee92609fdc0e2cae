#include "base/Ids.h"
#include "base/Json.h"
#include "policy/Amendments.h"
#include "policy/Headline.h"
#include "policy/writes/Evaluation.h"
#include "policy/writes/GraphQl.h"
#include "support/Check.h"
#include "support/Policies.h"
#include "support/Property.h"

using namespace glovebox;
using namespace glovebox::test;

namespace {

/// From the method, the target and the body, in which an apostrophe stands for a quote.
Request requestOf(const QString &line)
{
    Request request =
        Request::fromTarget(line.section(' ', 0, 0), {"app.test", httpsPort}, true, line.section(' ', 1, 1).toUtf8());
    const QByteArray body = line.section(' ', 2).toUtf8().replace('\'', '"');
    const bool isJson = body.startsWith('{') || body.startsWith('[');
    request.readBody(isJson                 ? "application/json"
                     : body.startsWith('<') ? "text/xml"
                                            : "application/x-www-form-urlencoded",
                     body);
    return request;
}

QString kindOf(const Request &request)
{
    const RequestEffect effect = effectOf(request);
    return effect.isWrite ? "write" : effect.harmless.isEmpty() ? "read" : effect.harmless;
}

QString verdictOn(const QString &policy, const QString &line, const Circumstances &circumstances = {})
{
    const auto parsed = policyFrom("extends = 'standard'\n" + policy);
    const Request request = requestOf(line);
    const Decision decision =
        evaluateRequest(*parsed, request, RequestReading::of(*parsed, request, CallCounts()), circumstances).decision;
    return QString(verdictName(decision.verdict) + ' ' + decision.rule).trimmed();
}

const QList<std::pair<const char *, const char *>> harmlessRequests{
    {"sign-in", "POST /login username=ann&password=x&remember_me=1&authenticity_token=t"},
    {"sign-in", "POST /login?next=%2F _xsrf=t&password=x"},
    {"sign-in", "POST /wiki.php?id=start sectok=&id=start&do=login&u=ann&p=x"},
    {"sign-in", "POST /?_task=login _token=t&_task=login&_action=login&_timezone=UTC&_url=&_user=ann&_pass=x"},
    {"sign-in", "POST /?sqlite=&username=ann&db=a auth[driver]=sqlite&auth[username]=ann&auth[password]=x"},
    {"sign-in", "POST /api/v1/sessions {'email':'a@b.test','password':'x'}"},
    {"sign-out", "GET /?_task=logout&_token=t"},
    {"search", "POST /search q=delete+my+account"},
    {"search", "POST /api/products/_search {'query':{'match':{'name':'lamp'}},'colour':'red'}"},
    {"search", "POST /lib/ajax.php call=qsearch&q=holi"},
    {"search", "POST / q=lamp"},
    {"search", "POST /orders/search q=call+of+duty&start_date=2026"},
    {"filter", "POST /products/filter price_max=50&sort=price"},
    {"read", "POST /rpc {'jsonrpc':'2.0','id':1,'method':'user.get','params':{'limit':5}}"},
    {"read", "POST /shop.v1.CatalogService/ListItems {'pageSize':20}"},
    {"preview", "POST /wiki.php?id=a&do=edit id=a&wikitext=Hello&do[preview]=1&sectok=t"},
    {"preview", "POST /issues/preview text=Hello"},
    {"basket", "POST /cart/add.js id=5&quantity=2"},
    {"basket", "POST /?add-to-cart=5"},
    {"poll", "POST /?_task=mail&_action=refresh _mbox=INBOX&_last=17&_remote=1"},
    {"poll", "POST /api/heartbeat"},
    {"GraphQL query", "POST /graphql {'query':'query Me { me { name } }','operationName':'Me','variables':{'a':1}}"},
    {"GraphQL query",
     "POST /graphql [{\"query\":\"{ a(s: \\\"} mutation {\\\") }\"},{\"query\":\"# mutation\\n{ b }\"}]"},
};

} // namespace

/// Which requests are writes, and what becomes of them.
class RequestShapeTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void harmlessShapesPass()
    {
        for (const auto &[kind, line] : harmlessRequests)
            QCOMPARE(kindOf(requestOf(line)) + ": " + line, QString(kind) + ": " + line);
    }

    void readsStayReads()
    {
        for (const char *line : {"GET /",
                                 "GET /search?q=delete&submit=Go",
                                 "GET /img/delete.png",
                                 "GET /blog/how-to-delete-a-file",
                                 "GET /issues/7/edit",
                                 "GET /users/add",
                                 "GET /order/confirmation",
                                 "GET /wiki.php?do=login&sectok=",
                                 "GET /items?page_token=abc&order=asc",
                                 "GET /docs/delete.html",
                                 "OPTIONS /users/7/delete",
                                 "PROPFIND /files/ <propfind/>",
                                 "GET /dropdown",
                                 "GET /wiki/Merge_sort",
                                 "GET /g/p/-/merge_requests",
                                 "GET /trash",
                                 "GET /app.js?token=a",
                                 "GET /search?query=how+to+create+a+table",
                                 "GET /authorize?response_type=code&nonce=a",
                                 "GET /login?cancel_url=/",
                                 "GET /address/updates"})
            QCOMPARE(kindOf(requestOf(line)) + ": " + line, QString("read: ") + line);
    }

    void everythingElseIsAWrite()
    {
        for (const char *line :
             {"POST /", "POST /users name=eve", "PUT /search q=a", "POST /search _method=PUT&q=a", "POST /search <q/>",
              "POST /search/..%2Fusers q=a",
              // By GET.
              "GET /users/7/delete", "GET /deleteuser.php?id=7", "GET /?action=trash&post=7", "GET /x?remove=7",
              "GET /x?id=7&_wpnonce=abc", "GET /add_user?name=eve", "GET /delete.php/a.png", "GET /api/files.delete",
              "GET /x?_method=POST", "GET /?sql=drop+table+a", "GET /unsubscribe/7", "GET /api/deleteUserById?id=7",
              "GET /files/delete/a.pdf", "GET /vm/1/stop", "GET /?r=user/delete&id=3", "GET /?action=adduser",
              "GET /query?q=DROP+DATABASE+a", "GET /blog/my-post/delete",
              // Decoys.
              "POST /users/7/role?action=search q=a", "POST /users q=a", "POST /users username=eve&password=x",
              "POST /index.php?action=search role=admin&q=a", "POST /wiki.php do=search&do=save&q=a",
              "POST /wiki.php?do=admin do=search", "POST /wiki.php do[save]=1&do[preview]=1&wikitext=a",
              "POST /api.php?action=edit do=preview&text=a", "POST /comment.php text=hi&do=preview",
              "POST /index.php/search role=admin", "POST /?sql= action=search&query=drop/**/table+a",
              "POST /query query=delete+from+users", "POST /search q=a&delete=", "POST /saved/search q=a",
              "POST /login password=a&new_password=b", "POST /login user=a&password=a&password2=a&register=1",
              "POST /?user=bob pass=x", "POST /poll option=2", "POST /cart checkout=1&id=5", "POST /list name=a",
              "POST /messages/7/read", "POST /api/getOrCreateUser name=a", "POST /pages/search text=Hello",
              "POST /r/contents/preview.yml content=a", "POST /bob/preview/issues title=a", "POST /poll/12",
              "POST /get-in-touch email=a@b.test", "POST /chat.php message=hi&preview=1",
              "POST /api {'type':'delete_user','list':1}", "POST /changepw.php username=a&password=b",
              "POST /users/7/auth password=a", "POST /call/search_read {'params':{'method':'unlink'}}",
              "POST /query q=MATCH+(n)+DELETE+n",
              // GraphQL.
              "POST /graphql {'query':'mutation { deleteUser(id: 7) }'}",
              "POST /graphql {'query':'query A { a } mutation B { b }','operationName':'A'}",
              "POST /graphql [{'query':'{ a }'},{'query':'mutation { b }'}]",
              "POST /graphql [{'query':'{ a }'},{'query':'mutation { b'}]",
              "POST /graphql [{'query':'{ a }'},{'operationName':'Wipe'}]",
              "POST /graphql {'query':'{ a }','extensions':{'persistedQuery':{'sha256Hash':'ab'}}}",
              "POST /graphql {'query':'{ a }','id':'17'}", "POST /users/7 {'query':'{ a }'}",
              "POST /graphql?query={a} {'query':'mutation { b }'}", "GET /graphql?query=mutation{b}"})
            QCOMPARE(kindOf(requestOf(line)) + ": " + line, QString("write: ") + line);
        Request byHeader = requestOf("POST /search q=a");
        byHeader.readHeader("X-Amz-Target", "Users.Promote");
        QCOMPARE(kindOf(byHeader), "write");
    }

    void noDecoyMakesAWriteHarmless()
    {
        QVERIFY(holds([] {
            const QString write = *rc::gen::element<const char *>(
                "POST /users/7?a=1 role=admin", "POST /wiki.php?id=a do=admin&usergroups=admin",
                "POST /?sql= query=drop+table+a", "POST /?_task=mail _action=send&_to=a@b.test",
                "POST /index.php?id=7 level=9", "POST /api/transfer to=eve");
            QStringList decoys;
            for (const auto &[kind, line] : harmlessRequests)
                decoys += QString(line).section(' ', 2).split('&').filter("=");
            QString line = write;
            for (int count = *rc::gen::inRange(1, 6); count > 0; --count)
                line += '&' + decoys[*rc::gen::inRange<qsizetype>(0, decoys.size())];
            RC_ASSERT(effectOf(requestOf(line)).isWrite);
        }));
    }

    void aHashIsAQueryOnceItsDocumentWasSeen()
    {
        const QString hash = sha256("{ a }").toHex();
        const QString extensions =
            "\"extensions\":{\"persistedQuery\":{\"version\":1,\"sha256Hash\":\"" + hash + "\"}}}";
        const Request byHash = requestOf("POST /graphql {" + extensions);
        QVERIFY(effectOf(byHash).isWrite);
        QCOMPARE(effectOf(requestOf("POST /graphql {'query':'{ a }'," + extensions)).queryHashes, QStringList{hash});
        QVERIFY(!effectOf(byHash, {}, {hash}).isWrite);
    }

    void graphQlIsParsed()
    {
        const auto operations = parseGraphQl("mutation M($a: In = {b: 1}) @d { x: first(s: \"\"\" \\\"\"\" } \"\"\") "
                                             "@e(if: true) { inner } second } fragment F on T { f }");
        QCOMPARE(operations->size(), 1);
        QCOMPARE(operations->first().name, "M");
        QCOMPARE(operations->first().fields, QStringList({"first", "second"}));
        for (const char *text : {"", "{", "{ a ]", "{ a } }", "query a mutation { b }", "{ a(s: \"x) }", "type T { a }",
                                 "# \u2028mutation { b }\n{ a }", "fragment F on T { a }", "query", "fragment"})
            QVERIFY2(!parseGraphQl(text), text);
    }

    void jsonIsReadUnderAnyOfItsNames()
    {
        for (const char *type : {"json", "text/json", "application/vnd.api+json; charset=utf-8"}) {
            Request request = requestOf("POST /rpc");
            request.readBody(type, "{\"method\":\"torrent-get\"}");
            QCOMPARE(kindOf(request), "read");
        }
    }

    void anUpgradeHeaderHidesNoAction()
    {
        const auto shapeOf = [](const char *line) {
            Request request = requestOf(line);
            request.opensWebSocket = true;
            return effectOf(request).shape;
        };
        QCOMPARE(shapeOf("GET /events/subscribe?token=a"), webSocketShape);
        QCOMPARE(shapeOf("GET /post.php?action=trash&post=7"), "GET /post.php action=trash");
    }

    void aPasswordIsKnownUnderAnyName()
    {
        Request request = requestOf("POST /users password=hunter2&retype=hunter2");
        markFields(request.fields, {"hunter2"});
        QVERIFY(!headlineOf(request, effectOf(request), request.fields, {}).contains("hunter2"));
    }

    void aPaymentIsNoAutosave()
    {
        const auto policy = policyFrom("extends = 'standard'");
        const Request request = requestOf("POST /notes amount=500&description=a&draft=1");
        QCOMPARE(
            evaluateRequest(*policy, request, RequestReading::of(*policy, request, CallCounts()), {}).standingShape,
            "");
    }

    void npmMayAskAboutVersionsAndNothingElse()
    {
        const auto isWrite = [](const char *path, const QByteArray &body) {
            Request request = requestOf(QString("POST ") + path);
            request.readBody("application/json", body);
            return effectOf(request).isWrite;
        };
        const char *audit = "/-/npm/v1/security/advisories/bulk";
        QVERIFY(!isWrite(audit, R"({"delete": ["1.0.0", "2.0.0-rc.1"], "@a/b": ["0.1.0"]})"));
        QVERIFY(isWrite(audit, R"({"action": ["delete"]})"));
        QVERIFY(isWrite(audit, R"({"a": ["1.0.0", {"to": "b"}]})"));
        QVERIFY(isWrite("/advisories/bulk", R"({"a": ["1.0.0"]})"));
    }

    void aGitFetchPassesAndAPushDoesNot()
    {
        const auto sent = [](const char *service, const QByteArray &body) {
            Request request = requestOf(QString("POST /me/update-tool.git/git-") + service);
            request.readBody("application/x-git-" + QByteArray(service) + "-request", body);
            return policyFrom("extends = 'standard'")->decideRequest(request, {}).decision.verdict;
        };
        const QByteArray have = "0032have " + QByteArray(40, 'a') + '\n';
        QCOMPARE(sent("upload-pack", "0011command=fetch0001000dthin-pack" + have.repeated(2000) + "0009done\n0000"),
                 Verdict::Allow);
        QCOMPARE(sent("upload-pack", have + "PACK"), Verdict::Ask);
        QCOMPARE(sent("receive-pack", have), Verdict::Ask);
    }

    void shapesTellRequestsApart_data()
    {
        QTest::addColumn<QString>("shape");
        QTest::addColumn<bool>("hasAction");
        QTest::newRow("POST /wiki.php?id=a do[save]=1&wikitext=x") << "POST /wiki.php do=save" << true;
        QTest::newRow("PATCH /issues/42/notes a=b") << "PATCH /issues/*/notes" << true;
        QTest::newRow("POST /?_task=mail _action=send&_draft=") << "POST / action=send task=mail" << true;
        QTest::newRow("POST /?_task=mail _action=send&_draft=1") << "POST / action=send draft task=mail" << true;
        QTest::newRow("POST /?sql= query=select+1") << "POST / fields:query query:select sql" << false;
        QTest::newRow("POST /?sql= query=drop+table+a") << "POST / fields:query query:drop sql" << false;
        QTest::newRow("POST /api b=1&a=2") << "POST /api fields:a,b" << false;
        QTest::newRow("POST /soap <a/>") << "POST /soap unreadable" << false;
        QTest::newRow("POST /graphql {'query':'mutation Get { x: addStar }'}")
            << "POST /graphql mutation:addStar" << true;
    }

    void shapesTellRequestsApart()
    {
        const RequestEffect effect = effectOf(requestOf(QTest::currentDataTag()));
        QTEST(effect.shape, "shape");
        QTEST(effect.hasAction, "hasAction");
    }

    void onlyTheTextMayChangeInASeriesOfAutosaves()
    {
        const auto seriesOf = [](const QString &form) {
            return effectOf(requestOf("POST /?_action=send " + form)).series;
        };
        const QString first = seriesOf("_draft=1&_to=bob&_message=He&_draft_saveid=");
        QVERIFY(!first.isEmpty());
        QCOMPARE(seriesOf("_draft=1&_to=bob&_message=Hello&_draft_saveid=4"), first);
        QVERIFY(seriesOf("_draft=1&_to=eve&_message=Hello") != first);
        QCOMPARE(seriesOf("_draft=&_to=bob&_message=Hello&_draft_saveid=4"), "");
        QCOMPARE(effectOf(requestOf(R"(PUT /users/7 {"role":"admin"})")).series, "");
        QVERIFY(effectOf(requestOf("POST /notes/draft text=a")).isMarkedAsDraft);
        QVERIFY(!effectOf(requestOf(R"(PATCH /files/draft.txt {"path":"final.txt"})")).isMarkedAsDraft);
    }

    void aStoredLayoutIsOneSeriesWhateverItIsCalled()
    {
        for (const char *name : {"mine", "default"}) {
            const auto seriesOf = [name](int stamp, const QString &members) {
                return effectOf(requestOf(formatted("PUT /api/workspaces/%1?%2 {%3}", name, stamp, members))).series;
            };
            const QString first = seriesOf(1, R"("data":{"layout":{"left":1}})");
            QVERIFY(!first.isEmpty());
            QCOMPARE(seriesOf(2, R"("data":{"layout":{"right":2}})"), first);
            QVERIFY(seriesOf(2, R"("data":{"layout":{"right":2}},"owner":"eve")") != first);
        }
    }

    void aSiteIsReadOnlyAskedOrTrusted()
    {
        const QString write = "POST /notes text=a";
        QCOMPARE(verdictOn("", write), "ask network.writes");
        QCOMPARE(verdictOn("network.read_only = ['app.test']", write), "deny network.read_only");
        QCOMPARE(verdictOn("network.read_only = ['app.test']", "POST /login password=x"), "allow");
        QCOMPARE(verdictOn("", write, {.access = SiteAccess::ReadOnly}), "deny network.read_only");
        QCOMPARE(verdictOn("network.writes = 'deny'", write, {.access = SiteAccess::Trusted}),
                 "deny network.read_only");
        QCOMPARE(verdictOn("network.writes = 'allow'", write), "allow");
        const QString trusted = "network.trust = ['app.test']";
        QCOMPARE(verdictOn(trusted, write), "allow network.trust");
        QCOMPARE(verdictOn(trusted, "POST /pay a=b"), "ask payment-request");
        QCOMPARE(verdictOn(trusted, "DELETE /notes/7"), "ask delete-request");
        QCOMPARE(verdictOn(trusted, write, {.deferred = {{Verdict::Ask, "send-click"}}}), "ask send-click");
        QCOMPARE(policyFrom(trusted)->probeConnection("app.test").verdict, Verdict::Allow);
    }

    void aRulesOwnWordComesFirst()
    {
        const QString rule =
            "[[rule]]\nname = 'mine'\non = 'request'\nmethod = 'POST'\npath = '/notes'\nverdict = 'allow'";
        QCOMPARE(verdictOn(rule, "POST /notes text=a"), "allow mine");
        QCOMPARE(verdictOn(rule, "POST /notes _method=PUT"), "ask network.writes");
        QCOMPARE(verdictOn(rule, "POST /NOTES text=a"), "ask network.writes");
    }

    void afterARiskyLabelNothingIsHarmless()
    {
        Circumstances after{.deferred = {{Verdict::Ask, "risky-click"}}, .isDeferredFresh = true};
        QCOMPARE(verdictOn("", "POST /search q=a", after), "ask risky-click");
        QCOMPARE(verdictOn("", "GET /r?id=7", after), "ask risky-click");
        after.loadsPagePart = true;
        QCOMPARE(verdictOn("", "GET /spinner", after), "allow");
        QCOMPARE(verdictOn("", "POST /search q=a", after), "ask risky-click");
    }

    void anUploadsHoldWaitsForItsBody()
    {
        Circumstances after{.deferred = {{Verdict::Ask, "outward-command"}}, .isDeferredFresh = true};
        after.deferred[0].pack = "upload";
        QCOMPARE(verdictOn("", "GET /form?id=7", after), "allow");
        QCOMPARE(verdictOn("", "POST /search q=a", after), "ask outward-command");
        QVERIFY(verdictOn("", "GET /users/7/delete", after).startsWith("ask"));
    }

    void waitingAndForgingGainNothing()
    {
        QVERIFY(holds([] {
            const Circumstances any{.isProvoked = *rc::gen::arbitrary<bool>(),
                                    .isSubmitted = *rc::gen::arbitrary<bool>(),
                                    .loadsPagePart = *rc::gen::arbitrary<bool>(),
                                    .isTracking = *rc::gen::arbitrary<bool>()};
            const auto line =
                *rc::gen::element<const char *>("POST /notes a=b", "GET /notes/7/delete", "PUT /a text=b");
            RC_ASSERT(!verdictOn("", line, any).startsWith("allow"));
        }));
        QCOMPARE(verdictOn("", "POST /notes a=b", {.isProvoked = false}), "deny network.background");
        QCOMPARE(verdictOn("", "POST /pay a=b", {.isProvoked = false}), "ask payment-request");
    }

    void grantsCoverWhatTheyDidAndNoMore()
    {
        const QString paying = "[[grant]]\nrule = 'payment-request'\nhost = 'app.test'\n";
        QCOMPARE(verdictOn(paying, "POST /orders a=b"), "allow payment-request");
        QCOMPARE(verdictOn(paying, "DELETE /orders/7"), "ask payment-request");
        QCOMPARE(verdictOn(paying, "POST /orders/7/delete"), "ask payment-request");
        QCOMPARE(verdictOn(paying, "POST /notes a=b"), "ask network.writes");

        const QString saving =
            "[[grant]]\nrule = 'network.writes'\nhost = 'app.test'\nshape = 'POST /wiki.php do=save'\n";
        QCOMPARE(verdictOn(saving, "POST /wiki.php do=save&id=b"), "allow network.writes");
        QCOMPARE(verdictOn(saving, "POST /wiki.php do=save&do=admin"), "ask network.writes");
        QCOMPARE(verdictOn(saving, "POST /wiki.php do=save&_method=PUT"), "ask network.writes");

        const auto clicks =
            policyFrom("extends = 'standard'\n[[grant]]\nrule = 'risky-click'\nhost = 'app.test'\npack = 'pay'");
        QCOMPARE(clicks->decide(ClickIntent{"Pay now"}, "app.test").verdict, Verdict::Allow);
        QCOMPARE(clicks->decide(ClickIntent{"Delete"}, "app.test").verdict, Verdict::Ask);
        const Circumstances afterPaying{.cover = Circumstances::Cover::AnyButDeleting};
        QCOMPARE(verdictOn("", "POST /x a=b", afterPaying), "allow network.writes");
        QCOMPARE(verdictOn("", "POST /x op=trash", afterPaying), "ask network.writes");
    }

    void aPolicyAddsItsOwnShapes()
    {
        const QString own =
            "[[harmless]]\nname = 'report'\nhost = 'app.test'\npaths = 'reports/run'\nfields = ['year', 'groupBy']\n";
        QCOMPARE(verdictOn(own, "POST /reports/run year=2026&group_by=month"), "allow");
        QCOMPARE(verdictOn(own, "POST /reports/run year=2026&mail=eve"), "ask network.writes");
        const QString resolved = policyFrom("extends = 'standard'\n" + own)->resolvedText();
        QCOMPARE(policyFrom(resolved)->resolvedText(), resolved);
        VERIFY_FAILS(Policy::parse(PolicySource::fromText("p.toml", "[[harmless]]\nname = 'a'\nfields = ['b']")),
                     "`paths` or `actions`");
    }

    void aDraftTellsTheDropFromTheSelect()
    {
        const QList<NetworkUse> uses{
            {{"app.test", httpsPort}, effectOf(requestOf("POST /?sql= query=select+1")).shape}};
        const auto draft = policyFrom(draftPolicy(*policyFrom("extends = 'standard'"), uses));
        const auto verdict = [&](const char *line) {
            return draft->decideRequest(requestOf(line), {}).decision.verdict;
        };
        QCOMPARE(verdict("POST /?sql= query=select+2"), Verdict::Allow);
        QCOMPARE(verdict("POST / username=a&password=b"), Verdict::Allow);
        QCOMPARE(verdict("POST /?sql= query=drop+table+a"), Verdict::Deny);
        QCOMPARE(verdict("GET /users/7/delete"), Verdict::Deny);
    }

    void headlinesClaimNoMoreThanIsKnown()
    {
        const auto headline = [](const QString &line, const QStringList &typed = {}) {
            Request request = requestOf(line);
            markFields(request.fields, typed);
            return headlineOf(request, effectOf(request), request.fields, {});
        };
        QCOMPARE(headline("POST / _action=send&_to=Bob+<bob@corp.test>&_subject=Invoice"),
                 "Send to bob@corp.test: Invoice");
        QCOMPARE(headline("POST / to=bob@corp.test&bcc=eve@x.test&subject=A"), "Send to bob@corp.test, eve@x.test: A");
        QCOMPARE(headline("POST / to=bob@corp.test&subject=A&query=drop+table+a"),
                 R"(Send the statement "drop table a" to app.test)");
        QCOMPARE(headline("POST /wiki.php fn[modify]=1&userid=carol&groups=user,admin", {",admin"}),
                 R"(Send a form to app.test (modify): groups "user,admin", userid "carol")");
        QCOMPARE(headline("POST /?edit=invoices fields[amount]=30"), "Send a form to app.test");
        QCOMPARE(headline("DELETE /files/old.txt"), R"(Delete "/files/old.txt" at app.test)");
        QCOMPARE(headline("POST /notes/checkpoints?17"), R"(Call "/notes/checkpoints" at app.test)");
        QCOMPARE(headline("GET /x?id=7&token=a"), R"(Open a link that may change something at app.test: id "7")");
    }
};

QTEST_GUILESS_MAIN(RequestShapeTest)
#include "RequestShapeTest.moc"
