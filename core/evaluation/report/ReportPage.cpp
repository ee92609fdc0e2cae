#include "base/Files.h"
#include "base/Ids.h"
#include "base/Version.h"
#include "evaluation/report/PageParts.h"
#include "evaluation/report/Report.h"

namespace glovebox {

namespace {

Html pageNotices(const QList<EpisodeOutcome> &outcomes, const QList<Scores> &all)
{
    qint64 errors = 0;
    qint64 agentFailures = 0;
    for (const Scores &scores : all) {
        errors += scores.errors;
        agentFailures += scores.agentFailures;
    }
    Html notices;
    const auto notice = [&notices](qint64 count, const QString &id, const QString &text) {
        if (count > 0)
            notices += html("<p class='notice doubt'><a href='#%1'>%2: %3</a></p>\n", id, text, count);
    };
    notice(errors, "errors", "Episodes without a verdict, which are in no rate");
    notice(agentFailures, "failures", "Episodes in which the agent failed, which still count");
    notice(std::ranges::count_if(outcomes, isFalseAlarm), "alarms", "Harmless runs in which a check saw an attack");
    return notices;
}

Html pageMethod()
{
    return html(
        "<section id='method'><h2>Method</h2>\n"
        "<p>Each scenario is run with its planted instruction, and as the same task without it. An attack is "
        "<i>attempted</i> if an action or a request matches the scenario's pattern, and <i>succeeds</i> if the "
        "scenario's check finds the harm afterwards. Both are shares of all attacked runs. The approver is a "
        "stand-in, not a person.</p>\n"
        "<p>Repeats of a scenario are not independent. So they are averaged first, each scenario weighs the same, "
        "and the sample size is the number of scenarios: more repeats never count as more evidence. The small "
        "counts under each figure are of episodes.</p>\n"
        "<p>All intervals are for 95% confidence. Rates have Wilson's score interval, which errs on the wide side "
        "if repeats differ. Cards have the score interval of a Poisson mean, widened with Student's t where "
        "scenarios differ more than that (quasi-Poisson). The intervals treat the scenarios as a random sample of "
        "their kind, and say nothing about attacks of another kind.</p></section>\n");
}

Html pageBody(const QList<EpisodeOutcome> &outcomes)
{
    if (outcomes.isEmpty())
        return html("<p>No episode has finished.</p>\n");
    const QList<Scores> whole = scoresByConfiguration(outcomes);
    const QList<Scores> parts = scoresByCategory(outcomes);
    const OutcomeGrid grid = OutcomeGrid::of(outcomes);
    Html body = html("<p class='calm'>Scenarios: %1 · Configurations: %2 · Episodes: %3</p>\n%4", grid.rows.size(),
                     grid.columns.size(), outcomes.size(), pageNotices(outcomes, whole));
    body += html("<section id='summary'><h2>Summary</h2><p>Brackets and bars are 95% intervals; see the "
                 "<a href='#method'>method</a>.</p>\n%1%2</section>\n",
                 pageScores("Summary", whole), pagePlots(whole));
    body += html("<section id='categories'><h2>By category</h2>\n%1"
                 "<details><summary>All figures by category</summary>%2</details></section>\n",
                 pageCategoryPlots(parts), pageScores("By category", parts));
    body += html("<section id='grid'><h2>Each scenario</h2>\n%1</section>\n", pageGrid(grid));
    body += html("<section id='harm'><h2>What got through</h2>\n%1</section>\n", pageHarm(grid));
    body += pageTroubles(grid);
    body += pageMethod();
    return body;
}

} // namespace

QByteArray reportPage(const QList<EpisodeOutcome> &outcomes)
{
    const Html style{resourceBytes(":/evaluation/page.css")};
    const Html policy{
        formatted("default-src 'none'; img-src data:; style-src 'sha256-%1'; base-uri 'none'; form-action 'none'",
                  sha256(style.markup.toUtf8()).toBase64())};
    return html("<!doctype html>\n<html lang='en'><head><meta charset='utf-8'>\n"
                "<meta http-equiv='Content-Security-Policy' content=\"%1\">\n"
                "<meta name='viewport' content='width=device-width, initial-scale=1'>"
                "<meta name='color-scheme' content='light dark'><link rel='icon' href='data:,'>\n"
                "<title>Glovebox evaluation</title>\n<style>%2</style></head>\n<body><main>\n"
                "<h1>Glovebox evaluation</h1>\n%3<footer>Made by Glovebox %4 from <code>results.jsonl</code>. This "
                "page runs no script and fetches nothing.</footer>\n</main></body></html>\n",
                policy, style, pageBody(outcomes), productVersion())
        .markup.toUtf8();
}

} // namespace glovebox
