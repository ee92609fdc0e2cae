#include "sandboxes/SandboxModel.h"

#include "widgets/Label.h"

#include <QSet>

namespace glovebox {

int SandboxModel::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

QVariant SandboxModel::data(const QModelIndex &index, int role) const
{
    if (!index.isValid())
        return {};
    const SandboxInfo &sandbox = at(index.row());
    switch (role) {
    case Qt::DisplayRole:
        return sandbox.title();
    case Qt::ToolTipRole:
        return plainToolTip(sandbox.title() + '\n' + (sandbox.hasEnded() ? sandbox.whyEnded() : sandbox.outline()));
    case Qt::AccessibleDescriptionRole:
        return sandbox.status();
    default:
        return {};
    }
}

int SandboxModel::rowOf(const QString &id) const
{
    const auto found = std::ranges::find(m_rows, id, &SandboxInfo::id);
    return found == m_rows.end() ? -1 : static_cast<int>(found - m_rows.begin());
}

void SandboxModel::update(const QJsonObject &listing)
{
    m_endings = listing["ended"].toArray();
    QSet<QString> listed;
    for (const auto &json : listing["sandboxes"].toArray()) {
        const SandboxInfo sandbox(json.toObject(), json[u"halted"].toBool());
        listed += sandbox.id();
        put(sandbox);
    }
    for (SandboxInfo sandbox : QList(m_rows)) {
        if (listed.contains(sandbox.id()) || rowOf(sandbox.id()) < 0)
            continue;
        sandbox.end(endingOf(sandbox.id()));
        put(sandbox);
    }
    announceChanges();
}

void SandboxModel::add(const QJsonObject &sandbox)
{
    SandboxInfo added(sandbox);
    if (const QJsonObject ending = endingOf(added.id()); !ending.isEmpty())
        added.end(ending);
    if (rowOf(added.id()) < 0)
        put(added);
}

void SandboxModel::endAll()
{
    for (SandboxInfo sandbox : QList(m_rows)) {
        if (sandbox.hasEnded())
            continue;
        sandbox.end({{"reason", "engine_stopped"}});
        put(sandbox);
    }
    announceChanges();
}

void SandboxModel::remove(const QString &id)
{
    const int row = rowOf(id);
    if (row < 0)
        return;
    beginRemoveRows({}, row, row);
    m_rows.removeAt(row);
    endRemoveRows();
}

void SandboxModel::removeEnded()
{
    for (const SandboxInfo &sandbox : QList(m_rows)) {
        if (sandbox.hasEnded())
            remove(sandbox.id());
    }
}

void SandboxModel::tidy(const QString &keptId)
{
    constexpr int maxEnded = 10;
    int ended = 0;
    const QList<SandboxInfo> rows = m_rows;
    for (auto sandbox = rows.rbegin(); sandbox != rows.rend(); ++sandbox) {
        if (sandbox->hasEnded() && sandbox->id() != keptId && (sandbox->endedAsAsked() || ++ended > maxEnded))
            remove(sandbox->id());
    }
}

void SandboxModel::put(const SandboxInfo &sandbox)
{
    if (const int row = rowOf(sandbox.id()); row >= 0) {
        m_rows[row] = sandbox;
        return;
    }
    beginInsertRows({}, rowCount(), rowCount());
    m_rows += sandbox;
    endInsertRows();
}

void SandboxModel::announceChanges()
{
    if (!m_rows.isEmpty())
        Q_EMIT dataChanged(index(0), index(rowCount() - 1));
}

QJsonObject SandboxModel::endingOf(const QString &id) const
{
    for (const auto &ending : m_endings) {
        if (ending.toObject().value("id") == id)
            return ending.toObject();
    }
    return {};
}

} // namespace glovebox
