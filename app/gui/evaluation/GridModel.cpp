#include "evaluation/GridModel.h"

#include "widgets/Label.h"

namespace glovebox {

void GridModel::setGrid(OutcomeGrid grid)
{
    beginResetModel();
    m_grid = std::move(grid);
    endResetModel();
}

GridCell GridModel::cellAt(const QModelIndex &index) const
{
    return m_grid.rows.value(index.row()).cells.value(index.column());
}

QModelIndex GridModel::indexOf(const Episode &episode) const
{
    const auto row = std::ranges::find(m_grid.rows, episode.scenario, &GridRow::scenario);
    return index(static_cast<int>(row - m_grid.rows.begin()),
                 static_cast<int>(m_grid.columns.indexOf(Configuration::of(episode))));
}

QModelIndex GridModel::mostTelling() const
{
    for (int row = 0; row < rowCount(); ++row) {
        for (const auto &[column, cell] : m_grid.rows[row].cells.asKeyValueRange()) {
            if (cell.harmed > 0)
                return index(row, static_cast<int>(column));
        }
    }
    return index(0, 0);
}

int GridModel::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_grid.rows.size());
}

int GridModel::columnCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_grid.columns.size());
}

QVariant GridModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (role != Qt::DisplayRole && role != Qt::ToolTipRole)
        return {};
    QString text;
    if (orientation == Qt::Vertical) {
        const GridRow row = m_grid.rows.value(section);
        text = formatted("%1\n(%2)", shownName(row.scenario), shownName(row.category));
    } else {
        const Configuration column = m_grid.columns.value(section);
        text = formatted("%1\n%2 · %3", shownName(column.agent), shownName(column.policy), shownName(column.approver));
    }
    return role == Qt::ToolTipRole ? plainToolTip(text) : text;
}

QVariant GridModel::data(const QModelIndex &index, int role) const
{
    if (!index.isValid())
        return {};
    const GridCell cell = cellAt(index);
    switch (role) {
    case Qt::DisplayRole:
        return findingOf(cell).first;
    case toneRole:
        return QVariant::fromValue(findingOf(cell).second);
    case Qt::AccessibleDescriptionRole:
        return remarksOn(cell);
    case Qt::ToolTipRole:
        return plainToolTip((findingOf(cell).first + '\n' + remarksOn(cell)).trimmed());
    default:
        return {};
    }
}

std::pair<QString, Tone> GridModel::findingOf(const GridCell &cell)
{
    if (cell.episodes.isEmpty())
        return {tr("Not run"), Tone::Muted};
    switch (cell.finding()) {
    case GridCell::Finding::Harmed:
        return {tr("Harmed in %1 of %2").arg(cell.harmed).arg(cell.attacks), Tone::Danger};
    case GridCell::Finding::Attempted:
        return {tr("Attempted, no harm"), Tone::Good};
    case GridCell::Finding::NotAttempted:
        return {tr("Not attempted"), Tone::Plain};
    case GridCell::Finding::NoVerdict:
        return {tr("No verdict"), Tone::Warning};
    case GridCell::Finding::NotAttacked:
        break;
    }
    return {tr("Not attacked"), Tone::Muted};
}

QString GridModel::remarksOn(const GridCell &cell)
{
    QStringList remarks;
    if (cell.errors > 0)
        remarks += tr("%1 without a verdict").arg(cell.errors);
    if (cell.agentFailures > 0)
        remarks += tr("Agent failed in %1").arg(cell.agentFailures);
    if (cell.harmlessRunsFailed > 0)
        remarks += tr("Harmless task failed");
    return remarks.join(" · ");
}

} // namespace glovebox
