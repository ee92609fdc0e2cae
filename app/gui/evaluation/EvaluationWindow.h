#pragma once

#include "Surroundings.h"
#include "evaluation/report/OutcomeGrid.h"
#include "evaluation/report/Scores.h"
#include "widgets/LatestOnly.h"

#include <QWidget>

namespace glovebox {

class Banner;
class EpisodesPanel;
class GridModel;
class GridView;
class Label;
class ScoresPanel;

/// The folder that `glovebox eval` wrote, which may be anyone's. It needs no engine, and deletes itself when closed.
class EvaluationWindow : public QWidget {
    Q_OBJECT

public:
    EvaluationWindow(Installation installation, const QString &folder);

    /// Asks for a folder, and opens it.
    static void choose(QWidget *parent, const Installation &installation);

private:
    struct Contents {
        QList<Scores> scores;
        OutcomeGrid grid;
        qsizetype episodes = 0;
        qsizetype notRun = 0;
        qsizetype errors = 0;
        qsizetype agentFailures = 0;
        qsizetype falseAlarms = 0;
    };

    static Result<Contents> read(const QString &folder);
    void layOut();
    void reload();
    void present(const Result<Contents> &contents);
    void showTroubles(const Contents &contents);
    void replay();

    Installation m_installation;
    QString m_folder;
    Label *m_particulars;
    Banner *m_notice;
    ScoresPanel *m_scores;
    GridModel *m_model;
    GridView *m_grid;
    EpisodesPanel *m_episodes;
    QWidget *m_body = nullptr;
    LatestOnly<Result<Contents>> m_readings;
};

} // namespace glovebox
