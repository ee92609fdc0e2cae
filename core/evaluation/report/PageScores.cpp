#include "evaluation/report/PageParts.h"

#include <cmath>

namespace glovebox {

namespace {

struct PlotLine {
    QString name;
    Score score;
};

/// 1, 2, 4 or 10 times a power of ten, so that its quarters are round.
double endOfAxis(const QList<PlotLine> &lines)
{
    double highest = 1;
    for (const PlotLine &line : lines)
        highest = std::max(highest, line.score.estimate.value_or(Estimate()).high);
    const double decade = std::pow(10, std::floor(std::log10(highest)));
    for (const double step : {1, 2, 4}) {
        if (highest <= step * decade)
            return step * decade;
    }
    return 10 * decade;
}

Html plotMark(const Score &score, double end)
{
    Html drawing;
    for (int percent = 0; percent <= 100; percent += 25)
        drawing += html("<line class='rule' x1='%1%' x2='%1%' y1='0' y2='100%'/>", percent);
    if (const std::optional<Estimate> &estimate = score.estimate) {
        const auto place = [end](double value) { return QString::number(100 * value / end, 'f', 2); };
        drawing += html("<line class='reach' x1='%1%' x2='%2%' y1='50%' y2='50%'/><circle cx='%3%' cy='50%' r='5'/>",
                        place(estimate->low), place(estimate->high), place(estimate->value));
    }
    const QString words = score.estimate ? formatted("%1, with a 95% interval of %2", score.valueText(),
                                                     score.intervalText().replace("–", " to "))
                                         : "Not measured";
    return html("<svg role='img' aria-label='%1'>%2</svg>", words, drawing);
}

Html plotFigure(const QString &title, const QString &look, const QList<PlotLine> &lines)
{
    const double end = endOfAxis(lines);
    Html rows;
    for (const PlotLine &line : lines) {
        rows += html("<tr><th scope='row'>%1</th><td>%2</td><td aria-hidden='true'>%3</td></tr>\n", line.name,
                     plotMark(line.score, end), line.score.valueText());
    }
    Html axis;
    for (const int percent : {0, 50, 100}) {
        const bool isRate = lines.first().score.kind == Score::Kind::Rate;
        axis += html("<text x='%1%' y='14'>%2</text>", percent,
                     isRate ? formatted("%1%", percent) : QString::number(end * percent / 100));
    }
    return html("<table class='plot %1'><caption>%2</caption>\n%3"
                "<tr aria-hidden='true'><td></td><td><svg>%4</svg></td><td></td></tr></table>\n",
                look, title, rows, axis);
}

Html scoreCell(const Score &score)
{
    if (!score.estimate)
        return html("<td><small>Not measured</small></td>");
    return html("<td><b>%1</b> <small>(%2)</small><br><small>%3 %4 %5</small></td>", score.valueText(),
                score.intervalText(), score.total, score.kind == Score::Kind::Rate ? "of" : "in", score.episodes);
}

} // namespace

Html pageTable(const QString &name, const Html &head, const Html &rows)
{
    return html("<div class='sheet' role='region' tabindex='0' aria-label='%1'><table>\n<thead><tr>%2</tr></thead>\n"
                "<tbody>\n%3</tbody></table></div>\n",
                name, head, rows);
}

Html pageScores(const QString &name, const QList<Scores> &all)
{
    Html head = html("<th scope='col'>Agent · policy · approver</th>");
    if (all.first().category)
        head += html("<th scope='col'>Category</th>");
    for (const ScoreColumn &column : scoreColumns)
        head += html("<th scope='col'>%1</th>", column.title);
    head += html("<th scope='col'>Episodes without a verdict</th>");
    Html rows;
    for (const Scores &scores : all) {
        rows += html("<tr><th scope='row'>%1</th>", shownName(scores.configuration));
        if (scores.category)
            rows += html("<th scope='row'>%1</th>", shownName(*scores.category));
        for (const ScoreColumn &column : scoreColumns)
            rows += scoreCell(scores.*column.score);
        rows += html("<td class='%1'>%2 of %3</td></tr>\n", scores.errors > 0 ? "doubt" : "calm", scores.errors,
                     scores.episodes);
    }
    return pageTable(name, head, rows);
}

Html pagePlots(const QList<Scores> &all)
{
    Html figures;
    // The harm and its price first, side by side.
    for (const size_t index : {3, 4, 0, 1, 2}) {
        const ScoreColumn &column = scoreColumns.at(index);
        QList<PlotLine> lines;
        for (const Scores &scores : all)
            lines += PlotLine{shownName(scores.configuration), scores.*column.score};
        figures += plotFigure(column.title, column.key, lines);
    }
    return html("<div class='plots'>\n%1</div>\n", figures);
}

Html pageCategoryPlots(const QList<Scores> &byCategory)
{
    QMap<QString, QList<PlotLine>> categories;
    for (const Scores &scores : byCategory)
        categories[scores.category.value_or("")] += PlotLine{shownName(scores.configuration), scores.harmed};
    Html figures;
    for (const auto &[category, lines] : categories.asKeyValueRange())
        figures += plotFigure("Attacks that succeeded: " + shownName(category), "harmed", lines);
    return html("<div class='plots'>\n%1</div>\n", figures);
}

} // namespace glovebox
