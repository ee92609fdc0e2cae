#pragma once

#include "evaluation/results/EpisodeOutcome.h"
#include "widgets/RowsModel.h"

namespace glovebox {

class Label;

/// The episodes of one cell of the grid, to choose the one to replay.
class EpisodesPanel : public QWidget {
    Q_OBJECT

public:
    EpisodesPanel();

    /// Chooses the first.
    void setEpisodes(const QList<EpisodeOutcome> &episodes);
    std::optional<EpisodeOutcome> chosen() const;
    void choose(const Episode &episode);

Q_SIGNALS:
    void replayWanted();

private:
    static RowsModel<EpisodeOutcome> *makeModel();
    static Cell findingOf(const EpisodeOutcome &outcome);
    static QString particularsOf(const EpisodeOutcome &outcome);
    void showChosen();

    Label *m_scenario;
    Label *m_configuration;
    RowsModel<EpisodeOutcome> *m_model;
    Table *m_table;
    Label *m_particulars;
    QPushButton *m_replay;
};

} // namespace glovebox
