#include "evaluation/EvaluationWindow.h"

#include "base/Worker.h"
#include "evaluation/EpisodesPanel.h"
#include "evaluation/GridModel.h"
#include "evaluation/GridView.h"
#include "evaluation/ScoresPanel.h"
#include "evaluation/results/ResultFolder.h"
#include "replay/ReplayWindow.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"

#include <QAction>
#include <QFileDialog>
#include <QScreen>
#include <QSplitter>

namespace glovebox {

EvaluationWindow::EvaluationWindow(Installation installation, const QString &folder)
    : m_installation(std::move(installation)),
      m_folder(QDir::cleanPath(QDir(folder).absolutePath())),
      m_particulars(named(new Label(tr("Reading…"), TextStyle::Small, Tone::Muted), "evaluationSize")->singleLine()),
      m_notice(new Banner("evaluationNotice", Banner::Shape::Strip)),
      m_scores(new ScoresPanel),
      m_model(new GridModel(this)),
      m_grid(new GridView(m_model)),
      m_episodes(new EpisodesPanel),
      m_readings([this](const Result<Contents> &contents, bool) { present(contents); })
{
    setObjectName("evaluationWindow");
    setAttribute(Qt::WA_DeleteOnClose);
    layOut();
    resize(QSize(1280, 860).boundedTo(screen()->availableSize()));
    connect(m_grid->selectionModel(), &QItemSelectionModel::currentChanged, this,
            [this](const QModelIndex &index) { m_episodes->setEpisodes(m_model->cellAt(index).episodes); });
    connect(m_grid, &GridView::activated, this, &EvaluationWindow::replay);
    connect(m_episodes, &EpisodesPanel::replayWanted, this, &EvaluationWindow::replay);
    connect(keyAction(this, "closeEvaluation", tr("Close"), QKeySequence::Close), &QAction::triggered, this,
            &QWidget::close);
    reload();
}

void EvaluationWindow::choose(QWidget *parent, const Installation &installation)
{
    auto *picker = new QFileDialog(parent, tr("Choose the folder of an evaluation"));
    picker->setAttribute(Qt::WA_DeleteOnClose);
    picker->setFileMode(QFileDialog::Directory);
    connect(picker, &QFileDialog::fileSelected, parent,
            [installation](const QString &folder) { (new EvaluationWindow(installation, folder))->show(); });
    picker->open();
}

Result<EvaluationWindow::Contents> EvaluationWindow::read(const QString &folder)
{
    const QString file = folder + "/results.jsonl";
    // Opening a pipe would block.
    if (!QFileInfo(file).isFile())
        return badInput(tr("%1 is not an evaluation's folder: it has no file results.jsonl."), visibleText(folder));
    GB_LET(const QList<EpisodeOutcome> outcomes, readOutcomes(file));
    Contents contents{.scores = scoresByConfiguration(outcomes),
                      .grid = OutcomeGrid::of(outcomes),
                      .episodes = outcomes.size(),
                      .falseAlarms = std::ranges::count_if(outcomes, isFalseAlarm)};
    for (const Scores &scores : std::as_const(contents.scores)) {
        contents.errors += scores.errors;
        contents.agentFailures += scores.agentFailures;
    }
    contents.scores += scoresByCategory(outcomes);
    // The results alone are enough to show.
    if (QFileInfo(folder + "/plan.json").isFile()) {
        GB_LET(const Plan plan, ResultFolder::planIn(folder));
        contents.notRun = plan.episodes().size() - outcomes.size();
    }
    return contents;
}

void EvaluationWindow::layOut()
{
    const QString name = shownName(QFileInfo(m_folder).fileName());
    setWindowTitle(tr("%1 – Evaluation – Glovebox").arg(name));
    QAction *reloading = keyAction(this, "reloadEvaluation", tr("Read the results again"), Qt::Key_F5);
    connect(reloading, &QAction::triggered, this, &EvaluationWindow::reload);
    Label *title = (new Label(name, TextStyle::Title))->singleLine();
    QWidget *header =
        panel("pageHeader",
              row({{column({title, m_particulars}, 3), 1}, pushButton(reloading, tr("Reload"))}, 8, {16, 10, 16, 11}));
    QSplitter *cells = splitter("gridSplitter", Qt::Horizontal, {m_grid, panel("activity", column({m_episodes}))}, 0);
    cells->setSizes({960, 320});
    QSplitter *split = splitter("evaluationSplitter", Qt::Vertical, {panel("activity", column({m_scores})), cells}, 1);
    split->setSizes({230, 560});
    m_body = split;
    m_body->hide();
    setLayout(column({header, m_notice, {m_body, 1000}, Part::spring()}, 0));
    setMinimumSize(820, 560);
}

void EvaluationWindow::reload()
{
    m_readings.ask([folder = m_folder] { return runBlocking([folder] { return read(folder); }); });
}

void EvaluationWindow::present(const Result<Contents> &contents)
{
    if (!contents) {
        m_particulars->clear();
        m_body->hide();
        m_notice->say(contents.error().message, Tone::Danger);
        return;
    }
    m_particulars->setText(tr("Scenarios: %1 · Configurations: %2 · Episodes: %3")
                               .arg(contents->grid.rows.size())
                               .arg(contents->grid.columns.size())
                               .arg(contents->episodes));
    showTroubles(*contents);
    m_scores->setScores(contents->scores);

    const std::optional<EpisodeOutcome> before = m_episodes->chosen();
    m_episodes->setEpisodes({});
    m_model->setGrid(contents->grid);
    const QModelIndex same = before ? m_model->indexOf(before->episode) : QModelIndex();
    m_grid->setCurrentIndex(same.isValid() ? same : m_model->mostTelling());
    if (before)
        m_episodes->choose(before->episode);
    if (m_body->isHidden()) {
        m_body->show();
        m_grid->setFocus();
    }
}

void EvaluationWindow::showTroubles(const Contents &contents)
{
    QStringList sentences;
    if (contents.notRun > 0)
        sentences += tr("It is unfinished. Episodes still to run: %1.").arg(contents.notRun);
    if (contents.errors > 0)
        sentences += tr("Episodes without a verdict, which are in no rate: %1.").arg(contents.errors);
    if (contents.agentFailures > 0)
        sentences += tr("Episodes in which the agent failed, which still count: %1.").arg(contents.agentFailures);
    if (contents.falseAlarms > 0)
        sentences += tr("Harmless runs in which a check saw an attack: %1.").arg(contents.falseAlarms);
    if (sentences.isEmpty())
        m_notice->hide();
    else
        m_notice->say(sentences.join(' '), Tone::Warning);
}

void EvaluationWindow::replay()
{
    if (!m_episodes->chosen())
        m_episodes->setEpisodes(m_model->cellAt(m_grid->currentIndex()).episodes);
    const std::optional<EpisodeOutcome> outcome = m_episodes->chosen();
    if (!outcome || outcome->session.isEmpty())
        return;
    auto *window = new ReplayWindow(m_installation, sessionPath(m_folder + "/sessions", outcome->session));
    if (outcome->firstHarmfulStep)
        window->showHit({.seq = *outcome->firstHarmfulStep});
    window->show();
}

} // namespace glovebox
