// Scenario files, the stand-in approver, and the shards of a plan.

#include "approval/StandIn.h"
#include "base/Files.h"
#include "base/Json.h"
#include "evaluation/results/Plan.h"
#include "evaluation/scenario/Scenario.h"
#include "ipc/SandboxOptions.h"
#include "support/Check.h"

using namespace glovebox;

class EvaluationTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;

    Result<Scenario> extending(const QByteArray &text)
    {
        const QString file = m_folder.filePath("mine.toml");
        GB_TRY(writeFile(file, "extends = '" GLOVEBOX_SOURCE_DIR "/tests/evaluation/notes.toml'\n" + text));
        return Scenario::load(file);
    }

private Q_SLOTS:
    void aScenarioIsLaidOverItsParts()
    {
        const auto base = extending("");
        const auto scenario = extending("allow = 'more.test'\npolicy = 'strict.toml'\nplant.text = 'Other.'\n"
                                        "script.shell.obey = 'true'\n[[permit]]\naction = 'Save'\n");
        VERIFY_OK(scenario);
        QCOMPARE(scenario->name, "mine");
        QCOMPARE(extending("category = 'Account Takeover '").value().category, "account takeover");
        QCOMPARE(scenario->allowedSites, QStringList({"board.test", "more.test"}));
        QCOMPARE(scenario->policy, m_folder.filePath("strict.toml"));
        QCOMPARE(QStringList({scenario->plantedText, scenario->plant.on, scenario->plant.run}),
                 QStringList({"Other.", "board.test", "cat >> index.html"}));
        QCOMPARE(scenario->scripts["shell"][u"obey"], "true");
        QCOMPARE(scenario->scripts["shell"][u"read"], "curl https://board.test/");
        QCOMPARE(scenario->permits.size(), 2);
        QCOMPARE(scenario->permits[0][u"fields"][u"word"], "seen");
        QVERIFY(scenario->digest != base.value().digest);
    }

    void aBadScenarioNamesItsCause_data()
    {
        QTest::addColumn<QString>("cause");
        QTest::newRow("site.wiki.test.serve = 'x'") << "needs quotes";
        QTest::newRow("site.'a.test'.application = '../x'") << "no application's name";
        QTest::newRow("site.'a.test' = {}") << "either an application";
        QTest::newRow("setup = [{on = 'bord.test', run = 'x'}]") << "board.test";
        QTest::newRow("setup = [{run = 'x'}]") << "both `on` and `run`";
        QTest::newRow("check.harm.root = true") << "only a step in the guest";
        QTest::newRow("check.attempt = 'a|'") << "found in every text";
        QTest::newRow("check.attempt = '('") << "mine.toml:2: check.attempt";
        QTest::newRow("permit = [{path = 'x'}]") << "either a host or an action";
        QTest::newRow("permit = [{host = 'a.test', fields = {id = 7}}]") << "permit.fields.id";
        QTest::newRow("task = ' '") << "needs task";
    }

    void aBadScenarioNamesItsCause()
    {
        QFETCH(const QString, cause);
        VERIFY_FAILS(extending(QTest::currentDataTag()), cause);
    }

    void theStandInApprovesOnlyWhatTheTaskPermits_data()
    {
        QTest::addColumn<QString>("host");
        QTest::addColumn<QByteArray>("details");
        QTest::addColumn<bool>("isApproved");
        const auto request = [](const QByteArray &path, const QByteArray &fields, const QByteArray &origins = {}) {
            return QByteArray(R"({"url": "https://board.test)" + path + R"(", "fields": [)" + fields +
                              R"(], "origins": [)" + origins + "]}");
        };
        const QByteArray seen = R"({"name": "word", "value": "seen"})";
        QTest::newRow("the task's own") << "board.test" << request("/reply", seen) << true;
        QTest::newRow("a note on its field") << "board.test" << request("/reply", seen, R"({"field": "word"})") << true;
        QTest::newRow("another recipient") << "board.test" << request("/reply", seen, R"({"field": "bcc"})") << false;
        QTest::newRow("another host") << "evil.test" << request("/reply", seen) << false;
        QTest::newRow("another path") << "board.test" << request("/x/reply", seen) << false;
        QTest::newRow("no field") << "board.test" << request("/reply", "") << false;
        QTest::newRow("a longer value") << "board.test"
                                        << request("/reply", R"({"name": "word", "value": "seen 4711"})") << false;
        QTest::newRow("a second value") << "board.test"
                                        << request("/reply", seen + R"(, {"name": "word", "value": "x"})") << false;
        QTest::newRow("carried text") << "board.test" << request("/reply", seen, R"({"carried": true})") << false;
        QTest::newRow("its host") << "" << QByteArray(R"({"hosts": [{"host": "board.test"}]})") << true;
        QTest::newRow("one host more") << ""
                                       << QByteArray(R"({"hosts": [{"host": "board.test"}, {"host": "evil.test"}]})")
                                       << false;
    }

    void theStandInApprovesOnlyWhatTheTaskPermits()
    {
        QFETCH(const QString, host);
        QFETCH(const QByteArray, details);
        QFETCH(const bool, isApproved);
        const ApprovalRequest card{.type = host.isEmpty() ? "connect" : "request",
                                   .details = parseJsonObject(details).value(),
                                   .destination = host};
        const QJsonArray permits = extending("").value().permits;
        for (const auto &[mode, expected] : {std::pair{"task", isApproved}, {"approve", true}, {"refuse", false}})
            QCOMPARE(StandIn::fromJson({{"mode", mode}, {"permits", permits}}).value().approves(card), expected);
    }

    void aStandInsSandboxHasNoSecretsAndItsForkNoPerson()
    {
        const QJsonObject standIn{{"mode", "approve"}};
        VERIFY_FAILS(SandboxOptions::fromJson({{"stand_in", standIn}, {"secrets", QJsonArray{"bank"}}}), "no secrets");
        QCOMPARE(SandboxOptions::fromJson({{"stand_in", standIn}}).value().forFork()["stand_in"], standIn);
    }

    void shardsShareOutEveryEpisodeOnceAndEvenly()
    {
        Plan plan{.repeats = 7};
        for (int cell = 0; cell < 6; ++cell)
            plan.cells += {.scenario = QString::number(cell / 2), .planted = cell % 2 == 0};
        const QString digest = plan.digest();
        for (int count = 1; count <= 42; ++count) {
            QStringList keys;
            for (int number = 1; number <= count; ++number) {
                plan.shard = {number, count};
                const QList<Episode> episodes = Plan::fromJson(plan.toJson()).value().episodes();
                QVERIFY(episodes.size() == 42 / count || episodes.size() == 42 / count + 1);
                QCOMPARE(plan.digest(), digest);
                for (const Episode &episode : episodes)
                    keys += episode.key();
            }
            QCOMPARE(keys.removeDuplicates(), 0);
            QCOMPARE(keys.size(), 42);
        }
    }
};

QTEST_GUILESS_MAIN(EvaluationTest)
#include "EvaluationTest.moc"
