#pragma once

#include "widgets/RowsModel.h"

#include <QWidget>

namespace glovebox {

class Recording;

/// The steps of a recording, all or of one kind.
class StepList : public QWidget {
    Q_OBJECT

public:
    explicit StepList(Recording &recording);

    /// Selects the last listed step up to this one, without announcing it.
    void follow(int step);
    /// The listed step before or after `step`, or -1.
    int neighbour(int step, int direction) const;

Q_SIGNALS:
    void chosen(int step);

private:
    /// Its rows are indices into the outline. Their words are read only when a view asks for them.
    static RowsModel<int> *makeModel(Recording &recording);

    RowsModel<int> *m_model;
    Table *m_table;
    int m_step = -1;
    bool m_isFollowing = false;
};

} // namespace glovebox
