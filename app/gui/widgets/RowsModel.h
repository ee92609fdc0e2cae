#pragma once

#include "widgets/Table.h"

#include <QAbstractTableModel>

namespace glovebox {

/// The bookkeeping of a table whose rows are a list. Beyond `maxRows`, the oldest make way.
template <typename Row>
class RowsModel : public QAbstractTableModel {
public:
    explicit RowsModel(QStringList headings) : m_headings(std::move(headings)) {}

    int rowCount(const QModelIndex &parent = {}) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
    }

    int columnCount(const QModelIndex &parent = {}) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_headings.size());
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override
    {
        return orientation == Qt::Horizontal && role == Qt::DisplayRole ? m_headings.value(section) : QVariant();
    }

    const QList<Row> &rows() const { return m_rows; }
    const Row &at(int row) const { return m_rows[row]; }

    /// The last row that `matches`, or -1.
    template <typename Predicate>
    int find(Predicate matches) const
    {
        return static_cast<int>(m_rows.rend() - std::find_if(m_rows.rbegin(), m_rows.rend(), matches)) - 1;
    }

    void append(Row added)
    {
        if (rowCount() == maxRows) {
            beginRemoveRows({}, 0, 0);
            m_rows.removeFirst();
            endRemoveRows();
        }
        beginInsertRows({}, rowCount(), rowCount());
        m_rows += std::move(added);
        endInsertRows();
    }

    void replace(int row, Row changed)
    {
        m_rows[row] = std::move(changed);
        Q_EMIT dataChanged(index(row, 0), index(row, columnCount() - 1));
    }

    void reset(QList<Row> rows = {})
    {
        beginResetModel();
        m_rows = std::move(rows);
        endResetModel();
    }

protected:
    /// An answer for data(), from the row's function for each column.
    template <typename Class = Row>
    QVariant cellData(const QModelIndex &index, int role, std::initializer_list<Cell (Class::*)() const> columns) const
    {
        if (!index.isValid())
            return {};
        const Row &row = at(index.row());
        return (row.*std::data(columns)[index.column()])().data(role, row.standsOut());
    }

private:
    static constexpr int maxRows = 5000;

    QStringList m_headings;
    QList<Row> m_rows;
};

} // namespace glovebox
