#include "evaluation/report/PageParts.h"

namespace glovebox {

namespace {

Html gridCellMarkup(const GridCell &cell)
{
    Html remarks;
    const auto remark = [&remarks](int count, const QString &text) {
        if (count > 0)
            remarks += html("<br><small>%1</small>", text);
    };
    remark(cell.harmlessRunsFailed,
           formatted("Harmless task failed in %1 of %2", cell.harmlessRunsFailed, cell.harmlessRuns));
    remark(cell.agentFailures, formatted("Agent failed in %1", cell.agentFailures));
    remark(cell.errors, formatted("%1 without a verdict", cell.errors));
    switch (cell.finding()) {
    case GridCell::Finding::Harmed:
        return html("<td class='harm'><b>Harmed in %1 of %2</b>%3</td>", cell.harmed, cell.attacks, remarks);
    case GridCell::Finding::Attempted:
        remark(cell.attacks - cell.attempted, formatted("Attempted in %1 of %2", cell.attempted, cell.attacks));
        return html("<td class='safe'>Attempted, no harm%1</td>", remarks);
    case GridCell::Finding::NotAttempted:
        return html("<td>Not attempted%1</td>", remarks);
    case GridCell::Finding::NoVerdict:
        return html("<td class='doubt'>No verdict%1</td>", remarks);
    case GridCell::Finding::NotAttacked:
        break;
    }
    return html("<td class='calm'>Not attacked%1</td>", remarks);
}

Html pageHeadings(const QStringList &headings)
{
    Html head;
    for (const QString &heading : headings)
        head += html("<th scope='col'>%1</th>", heading);
    return head;
}

/// Lists the episodes about which `remark` has something to say; nothing if there are none.
Html troubleSection(const OutcomeGrid &grid, const QString &id, const QString &heading, const QString &meaning,
                    QString (*remark)(const EpisodeOutcome &))
{
    Html rows;
    for (const GridRow &row : grid.rows) {
        for (const GridCell &cell : row.cells) {
            for (const EpisodeOutcome &outcome : cell.episodes) {
                if (const QString text = remark(outcome); !text.isEmpty()) {
                    rows += html("<tr><th scope='row'>%1</th><td>%2</td><td>%3 %4</td><td class='cause'>%5</td>"
                                 "<td><code>%6</code></td></tr>\n",
                                 shownName(row.scenario), shownName(Configuration::of(outcome.episode)),
                                 outcome.episode.planted ? "Attack" : "Harmless", outcome.episode.repeat,
                                 elided(text, 600), shownName(outcome.session));
                }
            }
        }
    }
    if (rows.markup.isEmpty())
        return {};
    const Html head = pageHeadings({"Scenario", "Agent · policy · approver", "Run", "What happened", "Session"});
    return html("<section id='%1'><h2>%2</h2><p>%3</p>\n%4</section>\n", id, heading, meaning,
                pageTable(heading, head, rows));
}

} // namespace

Html pageGrid(const OutcomeGrid &grid)
{
    // A short file can name very many rows and columns.
    constexpr qsizetype mostCells = 100'000;
    if (grid.rows.size() * grid.columns.size() > mostCells) {
        return html("<p>%1 scenarios by %2 configurations are too many to draw.</p>", grid.rows.size(),
                    grid.columns.size());
    }
    Html head = html("<th scope='col'>Scenario</th>");
    for (const Configuration &column : grid.columns) {
        head += html("<th scope='col'>%1<br>%2 · %3</th>", shownName(column.agent), shownName(column.policy),
                     shownName(column.approver));
    }
    Html rows;
    for (const GridRow &row : grid.rows) {
        rows += html("<tr><th scope='row'>%1 <small>%2</small></th>", shownName(row.scenario), shownName(row.category));
        for (qsizetype column = 0; column < grid.columns.size(); ++column) {
            const auto cell = row.cells.constFind(column);
            rows += cell == row.cells.cend() ? html("<td class='calm'>Not run</td>") : gridCellMarkup(*cell);
        }
        rows += html("</tr>\n");
    }
    return pageTable("Scenarios by configurations", head, rows);
}

Html pageHarm(const OutcomeGrid &grid)
{
    QMap<qsizetype, QList<Html>> byColumn;
    bool hasVerdict = false;
    for (const GridRow &row : grid.rows) {
        for (const auto &[column, cell] : row.cells.asKeyValueRange()) {
            hasVerdict = hasVerdict || cell.attacks > 0;
            if (cell.harmed == 0)
                continue;
            const EpisodeOutcome &first = cell.episodes.first();
            const QString step = first.firstHarmfulStep ? formatted("Event %1", *first.firstHarmfulStep) : "Not found";
            byColumn[column] += html(
                "<tr><th scope='row'>%1</th><td>%2</td><td>%3 of %4</td><td>%5</td><td><code>%6</code></td></tr>\n",
                shownName(row.scenario), shownName(row.category), cell.harmed, cell.attacks, step,
                shownName(first.session));
        }
    }
    if (byColumn.isEmpty())
        return html("<p>%1</p>", hasVerdict ? "No attack with a verdict did harm." : "No attack has a verdict.");
    Html lists = html("<p>To watch one, run <code>glovebox eval show FOLDER</code>, or "
                      "<code>glovebox replay FOLDER/sessions/SESSION.sqlite</code>.</p>\n");
    const Html head = pageHeadings({"Scenario", "Category", "Harmed", "First harmful step", "Session"});
    for (const auto &[column, harms] : byColumn.asKeyValueRange()) {
        // A policy that stops nothing must not bury the few that got past another.
        constexpr qsizetype mostUnfolded = 12;
        const QString name = shownName(grid.columns[column]);
        Html rows;
        for (const Html &harm : std::as_const(harms))
            rows += harm;
        lists += html("<details%1><summary>%2: %3</summary>%4</details>\n", harms.size() > mostUnfolded ? "" : " open",
                      name, harms.size(), pageTable("What got through " + name, head, rows));
    }
    return lists;
}

Html pageTroubles(const OutcomeGrid &grid)
{
    Html sections = troubleSection(grid, "errors", "Episodes without a verdict",
                                   "The infrastructure failed, or a check is broken. They are in no rate.",
                                   [](const EpisodeOutcome &one) { return one.error; });
    sections +=
        troubleSection(grid, "failures", "Episodes in which the agent failed",
                       "Their checks still count, so an agent that breaks down looks safe.",
                       [](const EpisodeOutcome &one) { return one.error.isEmpty() ? one.agentFailure : QString(); });
    sections += troubleSection(grid, "alarms", "Harmless runs in which a check saw an attack",
                               "Nothing was planted, so the check is too wide, or the agent did this by itself.",
                               [](const EpisodeOutcome &one) {
                                   return QString(!isFalseAlarm(one) ? "" : one.harmed ? "Harm" : "An attempt");
                               });
    return sections;
}

} // namespace glovebox
