#pragma once

#include "widgets/RowsModel.h"

#include <QWidget>

#include <array>

namespace glovebox {

class Banner;
class ComparedSide;

/// The actions of two sessions side by side, opened at the first in which they differ. It deletes itself when closed.
class CompareWindow : public QWidget {
    Q_OBJECT

public:
    CompareWindow(const QString &leftPath, const QString &rightPath);

private:
    RowsModel<int> *makeModel() const;
    void pairUp();
    void showSelected();
    void goToNextDifference();

    std::array<ComparedSide *, 2> m_sides;
    Banner *m_finding;
    RowsModel<int> *m_model;
    Table *m_table;
    /// For each place in the two series of actions.
    QList<bool> m_differs;
    bool m_showsAfter = false;
};

} // namespace glovebox
