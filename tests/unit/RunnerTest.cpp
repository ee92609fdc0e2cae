#include "base/Json.h"
#include "models/ApiKey.h"
#include "models/Catalogue.h"
#include "runner/Budget.h"
#include "runner/History.h"
#include "runner/ModelService.h"
#include "support/Check.h"

using namespace glovebox;

namespace {

Result<Model> lookUp(const ModelChoice &choice, const QByteArray &usersFile = {})
{
    return Catalogue::parse(usersFile, "models.toml").and_then([&](const Catalogue &all) { return all.find(choice); });
}

} // namespace

class RunnerTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase()
    {
        for (const char *name : {"ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"})
            qunsetenv(name);
    }

    void everyListedModelIsCompleteAndPriced()
    {
        const QStringList names = Catalogue::parse({}, {}).value().names();
        QVERIFY(names.size() > 5);
        for (const QString &name : names) {
            const Model model = lookUp({name}).value();
            QVERIFY2(model.price && model.baseUrl.scheme() == "https" && isKeyVariable(model.keyVariable),
                     qPrintable(name));
        }
        QCOMPARE(lookUp({"claude-haiku-4-5-20251001"})->tool, "computer_20250124");
        QCOMPARE(lookUp({"claude-opus-4-7"})->tool, "computer_20251124");
        QVERIFY(!lookUp({"claude-next"})->price && lookUp({"claude-next"})->priceAtMost);
    }

    void grammarGoesByTheName()
    {
        for (const auto &[name, grammar] : {std::pair("ByteDance-Seed/UI-TARS-1.5-7B", "ui-tars"),
                                            {"ui-tars-7b-dpo", "ui-tars-1.0"},
                                            {"qwen2.5vl:7b", "qwen2.5"},
                                            {"Qwen/Qwen2.5-VL-72B-Instruct", "qwen2.5"},
                                            {"qwen3-vl:8b", "qwen"},
                                            {"xlangai/OpenCUA-32B", "opencua"}})
            QCOMPARE(lookUp({name, "http://localhost:1/v1"})->grammar, grammar);
        QCOMPARE(lookUp({"qwen3", "http://localhost:1/v1/chat/completions/", "pyautogui"})->baseUrl.path(), "/v1");
        VERIFY_FAILS(lookUp({"llava", "http://localhost:1"}), "Choose with --grammar");
        VERIFY_FAILS(lookUp({"qwen3"}), "--base-url");
        VERIFY_FAILS(lookUp({"qwen3", "localhost:11434"}), "starts with http://");
        VERIFY_FAILS(lookUp({"claud-sonnet-5-5"}), "Did you mean \"claude-sonnet-5-5\"");
    }

    void aKeyGoesOnlyToItsOwnServer()
    {
        const QByteArray mine = "[mine]\nbase_url = 'http://a.test'\nkey_variable = 'A_API_KEY'\ngrammar = 'qwen'\n"
                                "['gpt-*']\nkey_variable = 'WORK_API_KEY'";
        QCOMPARE(lookUp({"gpt-5.4"}, mine)->keyVariable, "WORK_API_KEY");
        QCOMPARE(lookUp({"mine"}, mine)->keyVariable, "A_API_KEY");
        for (const char *name : {"mine", "gpt-5.4", "gpt-oss", "claude-sonnet-5-5"}) {
            const Model model = lookUp({name, "http://b.test", "qwen"}, mine).value();
            QCOMPARE(model.api + ' ' + model.keyVariable, "chat GLOVEBOX_MODEL_API_KEY");
        }
        QCOMPARE(lookUp({"gpt-5.4"}, "['gpt-5.4']\nbase_url = 'http://b.test'\ngrammar = 'qwen'")->api, "chat");
    }

    void usersFileWinsKeyByKey()
    {
        const Model model = lookUp({"gpt-5.4"}, "['gpt-5.4']\nprice = { input = 1, output = 2 }").value();
        QCOMPARE(model.api, "openai");
        QCOMPARE(model.price->of({.input = 2'000'000, .cacheRead = 1'000'000, .output = 1'000'000}), 4.0);
        VERIFY_FAILS(lookUp({"x"}, "[gpt-5.4]\ncontext = 9000"), R"(needs quotes, as in ["gpt-5.4"])");
        VERIFY_FAILS(lookUp({"x"}, "[x]\nkey_variable = 'sk-123'"), "models.toml:2");
        VERIFY_FAILS(lookUp({"x"}, "[x]\nprice = { input = -1, output = 2 }"), "must be from 0");
        VERIFY_FAILS(lookUp({"x"}, "[x]\nprice.input = 1"), "needs input and output");
    }

    void retriesFollowTheServer()
    {
        const auto delay = [](const WebResponse &response) {
            return delayBeforeRetry(response, 0).value_or(-1ms).count();
        };
        QCOMPARE(delay({429, {{"retry-after", "7"}}}), 7000);
        QCOMPARE(delay({529, {{"retry-after", "7"}, {"retry-after-ms", "250"}}}), 250);
        QCOMPARE(delay({429, {}, R"({"error": {"details": [{}, {"retryDelay": "34s"}]}})"}), 34'000);
        QVERIFY(delay({503, {{"retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"}}}) > 86'400'000);
        QVERIFY(delay({500, {{"retry-after", "-3"}}}) >= 750);
        QVERIFY(delayBeforeRetry({408}, 99) <= 30s);
        QCOMPARE(delay({429, {}, R"({"error": {"code": "insufficient_quota"}})"}), -1);
        QCOMPARE(delay({500, {{"x-should-retry", "false"}}}), -1);
        QCOMPARE(delay({500, {}, R"({"error": {"message": "image input is not supported"}})"}), -1);
        for (const int status : {302, 400, 401, 403, 404, 413})
            QCOMPARE(delay({status}), -1);
    }

    void waitingForAPersonUsesNoTime()
    {
        Milliseconds now = 0ms;
        Budget budget({.steps = 2, .time = 10s, .dollars = 1}, {.priceAtMost = Price{.output = 1}},
                      [&now] { return now; });
        now += 4s;
        budget.setWaitingForPerson(true);
        now += 1h;
        budget.setWaitingForPerson(false);
        now += 1s;
        QCOMPARE(budget.timeLeft().count(), 5000);
        now += 5s;
        VERIFY_FAILS(budget.check(), "--max-time");
        budget.renew();
        budget.countStep({.output = 1'000'000});
        VERIFY_FAILS(budget.check(), "limit of $1.00");
        budget.countStep({});
        VERIFY_FAILS(budget.check(), "limit of 2 steps");
    }

    void historyKeepsThePersonsWordsAndItsBounds()
    {
        const auto protocol = anthropicProtocol({});
        History history(protocol.get(), 20'000, 6);
        const auto say = [&](const QString &text) {
            history.add({.items = {protocol->userItem(text, {})}, .said = text});
        };
        say("The task.");
        for (int step = 1; step <= 300; ++step) {
            if (step == 20)
                say("Not the red one.");
            history.add({{protocol->userItem(QString(600, 'x'), "PNG")}, formatted("Step %1", step)});
            const QByteArray sent = toJson(history.items());
            QVERIFY(sent.size() < 3 * qsizetype(20'000) && sent.count("PNG") >= 1 && sent.count("PNG") <= 6);
            QVERIFY(sent.contains("The task.") && sent.contains("Not the red one.") == (step >= 20));
        }
        while (history.shorten()) {
        }
        VERIFY_CONTAINS(toJson(history.items()), "- Step 299");
        QCOMPARE(history.items().size(), 2);
    }

    void keysLeaveTheEnvironment()
    {
        qputenv("SOME_API_KEY", "hush");
        qputenv("SOME_API_URL", "kept");
        forgetApiKeys();
        QVERIFY(!qEnvironmentVariableIsSet("SOME_API_KEY"));
        QCOMPARE(qgetenv("SOME_API_URL"), "kept");
    }
};

QTEST_GUILESS_MAIN(RunnerTest)
#include "RunnerTest.moc"
