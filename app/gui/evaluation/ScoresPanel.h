#pragma once

#include "evaluation/report/Scores.h"
#include "widgets/RowsModel.h"

class QComboBox;

namespace glovebox {

/// An evaluation's figures for each configuration, over all categories or in a chosen one.
class ScoresPanel : public QWidget {
    Q_OBJECT

public:
    ScoresPanel();

    /// Those of all categories together, and those of each.
    void setScores(QList<Scores> scores);

private:
    static RowsModel<Scores> *makeModel();
    void listScores();

    QList<Scores> m_scores;
    QComboBox *m_category;
    RowsModel<Scores> *m_model;
};

} // namespace glovebox
