#include "reviewer/ExternalReviewer.h"

#include "base/Files.h"
#include "base/Json.h"
#include "base/Units.h"
#include "support/Check.h"
#include "support/MockServer.h"

using namespace glovebox;
using namespace glovebox::test;

namespace {

constexpr auto hostileLabel = "$(exit 1)\"; `false` 支払う";

Decision opinionOf(const QString &spec, Milliseconds timeLimit = 50s, const CancelToken &cancel = {})
{
    const QJsonObject action{{"target", QJsonObject{{"label", hostileLabel}}}};
    return finish(ExternalReviewer::parse(spec, timeLimit).value().review(action, QByteArray(MiB, 'p'), cancel));
}

QString scriptedReviewer(const QString &script)
{
    return shellLine({"sh", "-c", script});
}

bool isTheJudgesQuestion(const QByteArray &json)
{
    const QJsonObject question = parseJsonObject(json).value_or(QJsonObject());
    return question["target"][u"label"] == hostileLabel &&
           QByteArray::fromBase64(question["picture"].toString().toLatin1()) == QByteArray(MiB, 'p');
}

/// Empty unless the decision is the question that a failure must be.
QString causeOfFailure(const Decision &decision)
{
    return decision.verdict == Verdict::Ask && decision.rule == "judge.failed" ? decision.reason : QString();
}

} // namespace

class ExternalReviewerTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void badSpecsNameTheirCause()
    {
        for (const char *url : {"http://judge.example/", "https://127.0.0.1/", "http://127.0.0.1@judge.example/",
                                "http://localhost.judge.example/", "http://127.0.0.1:99999/", "file:///bin/true"})
            VERIFY_FAILS(ExternalReviewer::parse(url), "plain HTTP on this machine");
        VERIFY_FAILS(ExternalReviewer::parse(" "), "cannot be empty");
        VERIFY_FAILS(ExternalReviewer::parse("cat 'a"), "not closed");
        VERIFY_FAILS(ExternalReviewer::parse("cat | cat"), "No shell");
        VERIFY_FAILS(ExternalReviewer::parse("./judge"), "full path");
        VERIFY_FAILS(ExternalReviewer::parse("/no/such/judge"), "not a program");
        VERIFY_OK(ExternalReviewer::parse("http://[::1]:8000"));
    }

    void aCommandGetsTheActionAndThePicture()
    {
        const QTemporaryDir folder;
        const QString file = folder.filePath("a question.json");
        const QString script = R"(cat >"$0"; printf %s '{"verdict": "deny", "reason": "No\u001b."}')";
        QCOMPARE(opinionOf(shellLine({"sh", "-c", script, file})),
                 (Decision{Verdict::Deny, DecidedBy::Reviewer, "The judge says: " + visibleText("No\x1b.")}));
        QVERIFY(isTheJudgesQuestion(readFile(file, 2 * MiB).value()));
        QCOMPARE(opinionOf("echo \"{\\\"verdict\\\": \\\"allow\\\"}\"").verdict, Verdict::Allow);
    }

    void aCommandThatFailsAsks()
    {
        const QList<std::pair<QString, QString>> cases{
            {R"(echo '{"verdict": "allow"}'; echo no model >&2; exit 4)", "status 4. no model"},
            {"kill -9 $$", "crashed"},
            {"echo allow", "not a JSON object"},
            {"true", "not a JSON object"},
            {R"(echo '{"verdict": true}')", "no \"verdict\""},
            {"yes", "longer than 64 KiB"},
        };
        for (const auto &[script, cause] : cases)
            VERIFY_CONTAINS(causeOfFailure(opinionOf(scriptedReviewer(script))), cause);
        VERIFY_CONTAINS(causeOfFailure(opinionOf("sleep 100", 50ms)), "did not answer");
    }

    void cancellingEndsAllThatItStarted()
    {
        const QTemporaryDir folder;
        const QString file = folder.filePath("pid");
        const CancelToken cancel;
        auto review = ExternalReviewer::parse(shellLine({"sh", "-c", "sleep 100 & echo $! >$0; wait", file}))
                          ->review({}, {}, cancel);
        QTRY_VERIFY_WITH_TIMEOUT(readFile(file, KiB).value_or("").endsWith('\n'), 20'000);
        cancel.cancel();
        VERIFY_CONTAINS(causeOfFailure(finish(std::move(review))), "cancelled");
        const QString child = "/proc/" + readFile(file, KiB)->trimmed() + "/cmdline";
        QTRY_COMPARE(readFile(child, KiB).value_or(""), "");
    }

    void aServiceGetsTheActionAndThePicture()
    {
        const MockServer server;
        server->handler = [](const ReceivedRequest &) { return QByteArrayList{httpReply(R"({"verdict": "ask"})")}; };
        QCOMPARE(opinionOf(formatted("http://localhost:%1/review?v=1", server.port())).rule, "judge");
        QCOMPARE(server.requestLines(), QStringList{formatted("POST localhost:%1 /review?v=1", server.port())});
        QVERIFY(isTheJudgesQuestion(server->requests.first().body));
    }

    void aServiceThatFailsAsks()
    {
        MockServer server;
        const QString url = "http://" + server.address();
        const auto causeAfter = [&](const QByteArray &reply, Milliseconds timeLimit = 50s) {
            server->handler = [reply](const ReceivedRequest &) { return QByteArrayList{reply}; };
            return causeOfFailure(opinionOf(url, timeLimit));
        };
        VERIFY_CONTAINS(causeAfter(httpReply("", "Location: /other\r\n", "307 Moved")), "status 307");
        QCOMPARE(server->requests.size(), 1);
        VERIFY_CONTAINS(causeAfter(httpReply(QByteArray(MiB, ' '))), "longer than");
        VERIFY_CONTAINS(causeAfter(httpReply(R"({"verdict": "allow"})").chopped(1), 200ms), "did not answer");
        server.stopListening();
        VERIFY_CONTAINS(causeOfFailure(opinionOf(url)), "Nothing answers");
    }
};

QTEST_GUILESS_MAIN(ExternalReviewerTest)
#include "ExternalReviewerTest.moc"
