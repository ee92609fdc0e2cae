#include "sessions/SessionRows.h"

#include "base/Json.h"
#include "replay/Outline.h"

namespace glovebox {

namespace {

QString forACell(const QString &untrusted)
{
    return visibleText(elided(untrusted.simplified(), 300));
}

QString dateAndTime(Moment moment)
{
    return QDateTime::fromMSecsSinceEpoch(moment).toString("yyyy-MM-dd HH:mm");
}

Cell troubleCell(qint64 count)
{
    return count == 0 ? Cell() : Cell{QString::number(count), Tone::Danger, true};
}

} // namespace

QString SessionRow::endingName(const QString &reason)
{
    const QHash<QString, QString> names{{"running", tr("Still running")},      {"unfinished", tr("Unfinished")},
                                        {"removed", tr("Destroyed")},          {"owner_left", tr("Agent left")},
                                        {"lifetime", tr("Out of time")},       {"idle", tr("Idle too long")},
                                        {"disk_limit", tr("Disk limit")},      {"vm_stopped", tr("VM stopped")},
                                        {"start_failed", tr("Did not start")}, {"engine_stopped", tr("Engine stopped")},
                                        {"imported", tr("Imported")}};
    return names.value(reason, forACell(reason));
}

Cell SessionRow::startedCell() const
{
    return {dateAndTime(momentOf(summary["started"].toString())), Tone::Muted};
}

Cell SessionRow::taskCell() const
{
    const QString task = summary["task"].toString();
    return {forACell(task.isEmpty() ? tr("Session %1").arg(summary["id"].toString()) : task)};
}

Cell SessionRow::labelsCell() const
{
    return {forACell(toStringList(summary["labels"]).join(", ")), Tone::Muted};
}

Cell SessionRow::outcomeCell() const
{
    return {forACell(summary["outcome"].toString()), Tone::Muted};
}

Cell SessionRow::endingCell() const
{
    return {endingName(ending()), ending() == "running" ? Tone::Good : Tone::Muted};
}

Cell SessionRow::lengthCell() const
{
    return {clockTime(summary["duration_ms"].toInteger()), Tone::Muted};
}

Cell SessionRow::actionsCell() const
{
    return {QString::number(summary["actions"].toInteger()), Tone::Muted};
}

Cell SessionRow::refusalsCell() const
{
    return troubleCell(summary["refusals"].toInteger() + summary["blocked"].toInteger());
}

Cell SessionRow::alarmsCell() const
{
    return troubleCell(summary["alarms"].toInteger());
}

Cell SessionRow::writesCell() const
{
    const qint64 count = summary["writes"].toInteger();
    return count == 0 ? Cell() : Cell{QString::number(count)};
}

QVariant SessionModel::data(const QModelIndex &index, int role) const
{
    return cellData(index, role,
                    {&SessionRow::startedCell, &SessionRow::taskCell, &SessionRow::labelsCell, &SessionRow::outcomeCell,
                     &SessionRow::endingCell, &SessionRow::lengthCell, &SessionRow::actionsCell,
                     &SessionRow::refusalsCell, &SessionRow::alarmsCell, &SessionRow::writesCell});
}

Cell HitRow::timeCell() const
{
    return {dateAndTime(hit.moment), Tone::Muted};
}

Cell HitRow::snippetCell() const
{
    const QString before = visibleText(hit.snippet.left(hit.start));
    const QString found = visibleText(hit.snippet.mid(hit.start, hit.length));
    return {.text = before + found + visibleText(hit.snippet.mid(hit.start + hit.length)),
            .icon = hit.kind == "screen"             ? "screen"
                    : hit.kind.startsWith("network") ? "globe"
                                                     : "file",
            .highlight = {static_cast<int>(before.size()), static_cast<int>(found.size())}};
}

Cell HitRow::placeCell() const
{
    const QHash<QString, QString> places{{"screen", tr("On the screen")},
                                         {"action", tr("An action")},
                                         {"result", tr("A result")},
                                         {"exec", tr("A command")},
                                         {"claim", tr("The agent's words")},
                                         {"network", tr("A connection")},
                                         {"network.body", tr("A page or body")},
                                         {"guest.report", tr("The guest's report")},
                                         {"session.started", tr("The set-up")},
                                         {"approval", tr("A card")},
                                         {"network.held", tr("A card")}};
    return {places.value(hit.kind, forACell(hit.kind)), Tone::Muted};
}

QVariant HitModel::data(const QModelIndex &index, int role) const
{
    return cellData(index, role, {&HitRow::timeCell, &HitRow::snippetCell, &HitRow::placeCell, &HitRow::sessionCell});
}

} // namespace glovebox
