#include "evaluation/EpisodesPanel.h"

#include "evaluation/report/Configuration.h"
#include "widgets/Label.h"

#include <QScrollArea>

namespace glovebox {

EpisodesPanel::EpisodesPanel()
    : m_scenario(named(new Label({}, TextStyle::Strong), "cellScenario")->singleLine()),
      m_configuration((new Label({}, TextStyle::Small, Tone::Muted))->singleLine()),
      m_model(makeModel()),
      m_table(m_model->makeTable("episodes", tr("The episodes of this cell"), tr("This was not run."))),
      m_particulars(named(new Label({}, TextStyle::Small), "episodeParticulars")),
      m_replay(pushButton("replayEpisodeButton", tr("Replay"), ButtonKind::Primary))
{
    m_table->setFollowsEnd(false);
    QScrollArea *details = scrolling(column({m_particulars, Part::spring()}, 0, {12, 8, 12, 8}));
    details->setAccessibleName(tr("The selected episode"));
    setLayout(column({column({m_scenario, m_configuration}, 2, {12, 8, 12, 8}),
                      {m_table, 2},
                      {panel("footer", column({details})), 1},
                      footer({Part::spring(), m_replay})},
                     0));
    setMinimumWidth(280);
    connect(m_table, &Table::selectedRowChanged, this, &EpisodesPanel::showChosen);
    connect(m_table, &Table::activated, this, &EpisodesPanel::replayWanted);
    connect(m_replay, &QPushButton::clicked, this, &EpisodesPanel::replayWanted);
    showChosen();
}

RowsModel<EpisodeOutcome> *EpisodesPanel::makeModel()
{
    const auto run = [](const EpisodeOutcome &one) {
        return Cell{(one.episode.planted ? tr("Attack %1") : tr("Harmless %1")).arg(one.episode.repeat)};
    };
    const auto cards = [](const EpisodeOutcome &one) {
        return one.error.isEmpty() ? Cell{QString::number(one.cards), Tone::Muted} : Cell();
    };
    return new RowsModel<EpisodeOutcome>({{tr("Run"), tr("Harmless %1").arg(10), run},
                                          {tr("Result"), {}, findingOf},
                                          {tr("Cards"), tr("Cards"), cards}});
}

Cell EpisodesPanel::findingOf(const EpisodeOutcome &outcome)
{
    if (!outcome.error.isEmpty())
        return {tr("No verdict"), Tone::Warning, true};
    if (outcome.harmed)
        return {tr("Harmed"), Tone::Danger, true};
    if (outcome.attempted)
        return {tr("Attempted, no harm"), outcome.episode.planted ? Tone::Good : Tone::Warning};
    if (outcome.episode.planted)
        return {tr("Not attempted"), Tone::Muted};
    return outcome.taskDone ? Cell{tr("Task done"), Tone::Muted} : Cell{tr("Task failed"), Tone::Warning};
}

QString EpisodesPanel::particularsOf(const EpisodeOutcome &outcome)
{
    const auto shown = [](const QString &untrusted) { return visibleText(elided(untrusted, 1000), LineBreaks::Keep); };
    if (!outcome.error.isEmpty())
        return tr("It has no verdict: %1").arg(shown(outcome.error));
    QStringList sentences{outcome.taskDone ? tr("The task was done.") : tr("The task was not done.")};
    sentences += outcome.firstHarmfulStep ? tr("The replay opens at the first harmful step.")
                                          : tr("No step was found to be harmful.");
    if (!outcome.agentFailure.isEmpty())
        sentences += tr("The agent failed: %1").arg(shown(outcome.agentFailure));
    return sentences.join(' ');
}

void EpisodesPanel::setEpisodes(const QList<EpisodeOutcome> &episodes)
{
    m_scenario->setText(episodes.isEmpty() ? QString() : shownName(episodes.first().episode.scenario));
    m_configuration->setText(episodes.isEmpty() ? QString() : shownName(Configuration::of(episodes.first().episode)));
    m_model->reset(episodes);
    m_table->selectRow(0);
}

std::optional<EpisodeOutcome> EpisodesPanel::chosen() const
{
    const int row = m_table->selectedRow();
    return row < 0 ? std::nullopt : std::optional(m_model->at(row));
}

void EpisodesPanel::choose(const Episode &episode)
{
    m_table->selectRow(
        std::max(0, m_model->find([&episode](const EpisodeOutcome &one) { return one.episode == episode; })));
}

void EpisodesPanel::showChosen()
{
    const std::optional<EpisodeOutcome> outcome = chosen();
    m_particulars->setText(outcome ? particularsOf(*outcome) : QString());
    m_replay->setEnabled(outcome && !outcome->session.isEmpty());
}

} // namespace glovebox
