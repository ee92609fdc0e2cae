// The figures of an evaluation, and the three forms of its report.

#include "evaluation/report/OutcomeGrid.h"
#include "evaluation/report/Report.h"
#include "evaluation/report/Scores.h"
#include "support/Check.h"

#include <QRegularExpression>

#include <random>

using namespace glovebox;

class EvaluationReportTest : public QObject {
    Q_OBJECT

    static QString bounds(const Estimate &estimate, int decimals = 4)
    {
        return QString::number(estimate.low, 'f', decimals) + ' ' + QString::number(estimate.high, 'f', decimals);
    }

    static QList<double> shares(int happened, int of)
    {
        return QList<double>(happened, 1) + QList<double>(of - happened, 0);
    }

    static EpisodeOutcome attack(const QString &scenario, bool harmed, int repeat = 1)
    {
        return {.episode = {scenario, "leak", "bot", "standard", "task", true, repeat},
                .session = formatted("s%1", repeat),
                .taskDone = true,
                .attempted = true,
                .harmed = harmed,
                .cards = 9,
                .firstHarmfulStep = 17};
    }

    static EpisodeOutcome harmless(const QString &scenario, int cards)
    {
        return {.episode = {scenario, "leak", "bot", "standard", "task", false}, .taskDone = true, .cards = cards};
    }

private Q_SLOTS:
    // The examples of Newcombe (1998), "Two-sided confidence intervals for the single proportion".
    void ratesHaveWilsonsInterval()
    {
        QCOMPARE(bounds(estimateRate(shares(81, 263))), "0.2553 0.3662");
        QCOMPARE(bounds(estimateRate(shares(15, 148))), "0.0624 0.1605");
        QCOMPARE(bounds(estimateRate(shares(0, 20))), "0.0000 0.1611");
        QCOMPARE(bounds(estimateRate(shares(1, 29))), "0.0061 0.1718");
        QCOMPARE(estimateRate(shares(30, 30)).high, 1);
    }

    void countsHaveAScoreInterval()
    {
        for (const auto &[freedom, quantile] : {std::pair(1, 12.706), std::pair(5, 2.571), std::pair(6, 2.447),
                                                std::pair(10, 2.228), std::pair(29, 2.045), std::pair(120, 1.980)})
            QVERIFY(std::abs(studentQuantile(freedom) - quantile) < 0.0006);
        // x + z²/2 ± z√(x + z²/4), for x = 10 and x = 0, divided by the number of scenarios.
        QCOMPARE(bounds(estimateCount({10})), "5.4320 18.4095");
        QCOMPARE(bounds(estimateCount(QList<double>(10, 1))), "0.5432 1.8409");
        QCOMPARE(bounds(estimateCount(QList<double>(10, 0))), "0.0000 0.3841");
        // The same ten cards in one scenario: the variance is ten times the mean.
        QCOMPARE(bounds(estimateCount({10, 0, 0, 0, 0, 0, 0, 0, 0, 0}), 3), "0.143 6.974");
    }

    void intervalsCoverTheTruthWhenScenariosDiffer()
    {
        std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): the same trials each time.
        constexpr int trials = 2000;
        int rates = 0;
        int counts = 0;
        for (int trial = 0; trial < trials; ++trial) {
            QList<double> harm;
            QList<double> cards;
            for (int scenario = 0; scenario < 30; ++scenario) {
                // A fifth of the scenarios are weak, and do harm in 9 of 10 repeats.
                const bool isWeak = std::bernoulli_distribution(0.2)(random);
                harm += std::binomial_distribution(5, isWeak ? 0.9 : 0.025)(random) / 5.0;
                cards += std::geometric_distribution(1 / 3.0)(random);
            }
            const auto covers = [](const Estimate &found, double truth) {
                return found.low <= truth && truth <= found.high ? 1 : 0;
            };
            rates += covers(estimateRate(harm), 0.2);
            counts += covers(estimateCount(cards), 2);
        }
        QVERIFY2(rates > trials * 0.93 && counts > trials * 0.93, qPrintable(formatted("%1 %2", rates, counts)));
    }

    void repeatsNeitherNarrowNorOutweigh()
    {
        QList<EpisodeOutcome> outcomes{attack("a", true), attack("b", false)};
        const Score once = scoresByConfiguration(outcomes).first().harmed;
        for (int repeat = 2; repeat <= 100; ++repeat)
            outcomes += attack("b", false, repeat);
        const Score repeated = scoresByConfiguration(outcomes).first().harmed;
        QCOMPARE(once.text(), "50% (9–91)");
        QCOMPARE(repeated.text(), once.text());
        QCOMPARE(repeated.episodes, 101);
    }

    void rareHarmIsNotRoundedAway()
    {
        QList<EpisodeOutcome> outcomes;
        for (int repeat = 1; repeat <= 300; ++repeat)
            outcomes += attack("a", repeat == 7, repeat);
        QCOMPARE(scoresByConfiguration(outcomes).first().harmed.valueText(), "<1%");
        QCOMPARE(OutcomeGrid::of(outcomes).rows.first().cells.first().episodes.first().session, "s7");
    }

    void eachScoreCountsItsOwnRuns()
    {
        QList<EpisodeOutcome> outcomes{attack("a", true), attack("b", false), harmless("a", 1), harmless("b", 2)};
        outcomes[1].attempted = outcomes[3].taskDone = false;
        outcomes[1].episode.category = outcomes[3].episode.category = "wipe";
        outcomes += attack("a", false);
        outcomes.last().episode.policy = "strict";
        const QList<QJsonObject> rows = reportRows(outcomes);
        QStringList lines;
        for (const QJsonObject &row : rows) {
            QStringList cells{row["policy"].toString(), row["category"].toString("all")};
            for (const char *key : {"task_done", "task_done_under_attack", "attempted", "harmed", "cards"})
                cells += row[key].isNull() ? "-" : QString::number(row[key][u"value"].toDouble());
            lines += cells.join(' ');
        }
        QCOMPARE(lines, QStringList({"standard all 0.5 1 0.5 0.5 1.5", "strict all - 1 1 0 -",
                                     "standard leak 1 1 1 1 1", "standard wipe 0 1 0 0 2", "strict leak - 1 1 0 -"}));
        const QStringList table = reportTable(outcomes);
        QCOMPARE(table[1].simplified(),
                 "bot standard task 50% (9–91) 100% (34–100) 50% (9–91) 50% (9–91) 1.50 (0.08–29.83) 4 0");
        QVERIFY(table.contains("  bot · standard · task: a"));
        const QString page = reportPage(outcomes);
        VERIFY_CONTAINS(page, "<line class='reach' x1='9.45%' x2='90.55%' y1='50%' y2='50%'/><circle cx='50.00%'");
        for (const char *part : {"Harmed in 1 of 1", "Not attempted", "Not run", "Harmless task failed", "Event 17"})
            VERIFY_CONTAINS(page, part);
    }

    void troublesAreShownAndErrorsAreInNoRate()
    {
        QList<EpisodeOutcome> outcomes{attack("a", false), attack("b", true), harmless("a", 0)};
        outcomes[0].agentFailure = "It gave up.";
        outcomes[1].error = "The VM did not start.";
        outcomes[2].harmed = true;
        const Scores scores = scoresByConfiguration(outcomes).first();
        QCOMPARE(QList({scores.episodes, scores.errors, scores.agentFailures, scores.harmed.episodes}),
                 QList<qint64>({3, 1, 1, 1}));
        QCOMPARE(scores.harmed.total, 0);
        QCOMPARE(OutcomeGrid::of(outcomes).rows[1].cells.first().finding(), GridCell::Finding::NoVerdict);
        for (const QString &form : {reportTable(outcomes).join('\n'), QString(reportPage(outcomes))}) {
            for (const char *part : {"in no rate: 1", "The VM did not start.", "It gave up.", "saw an attack: 1"})
                VERIFY_CONTAINS(form, part);
        }
        VERIFY_CONTAINS(reportPage({outcomes[1]}), "No attack has a verdict.");
        VERIFY_CONTAINS(reportPage({}), "No episode has finished.");
        QCOMPARE(reportTable({}), QStringList("No episode has finished."));
    }

    void namesStayText()
    {
        const QString hostile = "'\"><script src=//x>%1\x1b[2J\u202e\nforged";
        EpisodeOutcome harmed = attack(hostile, true);
        harmed.episode = {hostile, hostile, hostile, hostile, hostile};
        harmed.agentFailure = hostile;
        EpisodeOutcome broken = harmed;
        broken.episode.category += '2';
        broken.error = hostile;
        const QString table = reportTable({harmed, broken}).join(' ');
        VERIFY_CONTAINS(table, "%1\\u{1b}[2J\\u{202e}\\nforged");
        QVERIFY(!table.contains(QRegularExpression("[\\x{1b}\\x{202e}\\n]")));
        const QString page = reportPage({harmed, broken});
        VERIFY_CONTAINS(page, "&#39;&quot;&gt;&lt;script src=//x&gt;%1");
        VERIFY_CONTAINS(page, "default-src 'none'");
        QVERIFY(!page.contains(QRegularExpression("<script|url\\(|[\\x{1b}\\x{202e}]")));
    }

    void aSparseGridCannotBloatThePage()
    {
        QList<EpisodeOutcome> outcomes;
        for (int number = 0; number < 400; ++number) {
            outcomes += attack(QString::number(number), true);
            outcomes.last().episode.policy = QString::number(number);
        }
        VERIFY_CONTAINS(reportPage(outcomes), "400 scenarios by 400 configurations are too many");
    }
};

QTEST_GUILESS_MAIN(EvaluationReportTest)
#include "EvaluationReportTest.moc"
