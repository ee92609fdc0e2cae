#pragma once

#include "evaluation/report/OutcomeGrid.h"
#include "look/Colors.h"

#include <QAbstractTableModel>

namespace glovebox {

/// An evaluation's scenarios by its configurations.
class GridModel : public QAbstractTableModel {
    Q_OBJECT

public:
    static constexpr int toneRole = Qt::UserRole;

    using QAbstractTableModel::QAbstractTableModel;

    const OutcomeGrid &grid() const { return m_grid; }
    void setGrid(OutcomeGrid grid);
    /// Empty if that was not run.
    GridCell cellAt(const QModelIndex &index) const;
    /// Invalid if the grid has no such row or column.
    QModelIndex indexOf(const Episode &episode) const;
    /// The first with harm, or else the first of all.
    QModelIndex mostTelling() const;

    int rowCount(const QModelIndex &parent = {}) const override;
    int columnCount(const QModelIndex &parent = {}) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    QVariant data(const QModelIndex &index, int role) const override;

private:
    static std::pair<QString, Tone> findingOf(const GridCell &cell);
    static QString remarksOn(const GridCell &cell);

    OutcomeGrid m_grid;
};

} // namespace glovebox
