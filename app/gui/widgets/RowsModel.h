#pragma once

#include "widgets/Parts.h"
#include "widgets/Table.h"

#include <QAbstractTableModel>
#include <functional>

namespace glovebox {

/// The bookkeeping of a table whose rows are a list. Beyond `maxRows`, the oldest make way.
template <typename Row>
class RowsModel : public QAbstractTableModel {
public:
    struct Column {
        QString heading;
        /// The widest text that it expects; empty for the column that takes the rest.
        QString sample;
        std::function<Cell(const Row &)> cell;
    };

    /// `standsOut` tints a whole row.
    explicit RowsModel(QList<Column> columns, std::function<Tone(const Row &)> standsOut = {})
        : m_columns(std::move(columns)), m_standsOut(std::move(standsOut))
    {
    }

    /// The table owns this model from then on.
    Table *makeTable(const QString &objectName, const QString &accessibleName, const QString &whenEmpty = {})
    {
        QStringList samples;
        for (const Column &each : std::as_const(m_columns))
            samples += each.sample;
        auto *table = named(new Table(this, samples, whenEmpty), objectName, accessibleName);
        setParent(table);
        return table;
    }

    int rowCount(const QModelIndex &parent = {}) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
    }

    int columnCount(const QModelIndex &parent = {}) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_columns.size());
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override
    {
        return orientation == Qt::Horizontal && role == Qt::DisplayRole ? m_columns.value(section).heading : QVariant();
    }

    QVariant data(const QModelIndex &index, int role) const override
    {
        if (!index.isValid())
            return {};
        const Row &shown = at(index.row());
        return m_columns[index.column()].cell(shown).data(role, m_standsOut ? m_standsOut(shown) : Tone::Plain);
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

private:
    static constexpr int maxRows = 5000;

    QList<Column> m_columns;
    std::function<Tone(const Row &)> m_standsOut;
    QList<Row> m_rows;
};

} // namespace glovebox
