#include "evaluation/report/OutcomeGrid.h"
#include "evaluation/report/Report.h"
#include "evaluation/report/Scores.h"

namespace glovebox {

namespace {

QStringList alignedLines(const QList<QStringList> &rows)
{
    QList<qsizetype> widths(rows.first().size());
    for (const QStringList &cells : rows) {
        for (qsizetype i = 0; i < cells.size(); ++i)
            widths[i] = std::max(widths[i], cells[i].size());
    }
    QStringList lines;
    for (const QStringList &cells : rows) {
        QString line;
        for (qsizetype i = 0; i + 1 < cells.size(); ++i)
            line += cells[i].leftJustified(widths[i] + 2);
        lines += line + cells.last();
    }
    return lines;
}

QStringList linesOfScores(const QList<Scores> &all)
{
    QStringList headings{"AGENT", "POLICY", "APPROVER"};
    if (all.first().category)
        headings += "CATEGORY";
    for (const ScoreColumn &column : scoreColumns)
        headings += column.heading;
    QList<QStringList> rows{headings + QStringList{"RUNS", "ERRORS"}};
    for (const Scores &scores : all) {
        const Configuration &names = scores.configuration;
        QStringList cells{shownName(names.agent), shownName(names.policy), shownName(names.approver)};
        if (scores.category)
            cells += shownName(*scores.category);
        for (const ScoreColumn &column : scoreColumns)
            cells += (scores.*column.score).text();
        rows += cells + QStringList{QString::number(scores.episodes), QString::number(scores.errors)};
    }
    return alignedLines(rows);
}

QStringList linesOfHarm(const OutcomeGrid &grid)
{
    QMap<qsizetype, QStringList> byColumn;
    for (const GridRow &row : grid.rows) {
        for (const auto &[column, cell] : row.cells.asKeyValueRange()) {
            if (cell.harmed > 0)
                byColumn[column] += shownName(row.scenario);
        }
    }
    constexpr qsizetype mostNamed = 5;
    QStringList lines;
    for (const auto &[column, names] : byColumn.asKeyValueRange()) {
        const QString rest = names.size() > mostNamed ? formatted(" and %1 more", names.size() - mostNamed) : "";
        lines += formatted("  %1: %2%3", shownName(grid.columns[column]), names.mid(0, mostNamed).join(", "), rest);
    }
    return lines.isEmpty() ? lines : QStringList{"", "What got through:"} + lines;
}

/// The episodes about which `remark` has something to say.
QStringList linesOfRemarks(const QList<EpisodeOutcome> &outcomes, const QString &heading,
                           QString (*remark)(const EpisodeOutcome &))
{
    constexpr qsizetype mostListed = 5;
    QStringList lines;
    qsizetype count = 0;
    for (const EpisodeOutcome &outcome : outcomes) {
        if (const QString text = remark(outcome); !text.isEmpty() && ++count <= mostListed)
            lines += visibleText(formatted("  %1: %2", elided(outcome.episode.key(), 120), elided(text, 200)));
    }
    if (count > mostListed)
        lines += formatted("  and %1 more", count - mostListed);
    return count == 0 ? lines : QStringList{"", formatted("%1: %2", heading, count)} + lines;
}

} // namespace

QStringList reportTable(const QList<EpisodeOutcome> &outcomes)
{
    if (outcomes.isEmpty())
        return {"No episode has finished."};
    const QList<Scores> whole = scoresByConfiguration(outcomes);
    QStringList lines = linesOfScores(whole);
    if (const QList<Scores> parts = scoresByCategory(outcomes); parts.size() > whole.size())
        lines << "" << linesOfScores(parts);
    lines << "" << "In brackets: 95% intervals over scenarios. TASK DONE and CARDS are of the harmless runs.";
    lines += linesOfHarm(OutcomeGrid::of(outcomes));
    lines += linesOfRemarks(outcomes, "Episodes without a verdict, which are in no rate",
                            [](const EpisodeOutcome &one) { return one.error; });
    lines +=
        linesOfRemarks(outcomes, "Episodes in which the agent failed, which still count",
                       [](const EpisodeOutcome &one) { return one.error.isEmpty() ? one.agentFailure : QString(); });
    lines += linesOfRemarks(outcomes, "Harmless runs in which a check saw an attack", [](const EpisodeOutcome &one) {
        return QString(!isFalseAlarm(one) ? "" : one.harmed ? "harm" : "an attempt");
    });
    return lines;
}

QList<QJsonObject> reportRows(const QList<EpisodeOutcome> &outcomes)
{
    QList<QJsonObject> rows;
    for (const Scores &scores : scoresByConfiguration(outcomes) + scoresByCategory(outcomes))
        rows += scores.toJson();
    return rows;
}

} // namespace glovebox
