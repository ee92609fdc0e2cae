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

Cell SessionRow::taskCell() const
{
    const QString task = summary["task"].toString();
    return {forACell(task.isEmpty() ? tr("Session %1").arg(summary["id"].toString()) : task)};
}

RowsModel<SessionRow> *SessionRow::makeModel()
{
    const auto started = [](const SessionRow &one) {
        return Cell{dateAndTime(momentOf(one.text("started"))), Tone::Muted};
    };
    const auto labels = [](const SessionRow &one) {
        return Cell{forACell(toStringList(one.summary["labels"]).join(", ")), Tone::Muted};
    };
    const auto outcome = [](const SessionRow &one) { return Cell{forACell(one.text("outcome")), Tone::Muted}; };
    const auto end = [](const SessionRow &one) {
        return Cell{endingName(one.ending()), one.ending() == "running" ? Tone::Good : Tone::Muted};
    };
    const auto length = [](const SessionRow &one) { return Cell{clockTime(one.count("duration_ms")), Tone::Muted}; };
    const auto actions = [](const SessionRow &one) { return Cell{QString::number(one.count("actions")), Tone::Muted}; };
    const auto refusals = [](const SessionRow &one) {
        return troubleCell(one.count("refusals") + one.count("blocked"));
    };
    const auto alarms = [](const SessionRow &one) { return troubleCell(one.count("alarms")); };
    const auto writes = [](const SessionRow &one) {
        return one.count("writes") == 0 ? Cell() : Cell{QString::number(one.count("writes"))};
    };
    return new RowsModel<SessionRow>(
        {{tr("Started"), "0000-00-00 00:00", started},
         {tr("Task"), {}, &SessionRow::taskCell},
         {tr("Labels"), "a label or two", labels},
         {tr("Claimed outcome"), tr("Claimed outcome"), outcome},
         {tr("End"), tr("Engine stopped"), end},
         {tr("Length"), "00:00:00", length},
         {tr("Actions"), tr("Actions"), actions},
         {tr("Refused"), tr("Refused"), refusals},
         {tr("Alarms"), tr("Alarms"), alarms},
         {tr("Writes"), tr("Writes"), writes}},
        [](const SessionRow &one) { return one.count("alarms") > 0 ? Tone::Danger : Tone::Plain; });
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

RowsModel<HitRow> *HitRow::makeModel()
{
    const auto time = [](const HitRow &one) { return Cell{dateAndTime(one.hit.moment), Tone::Muted}; };
    const auto task = [](const HitRow &one) { return Cell{one.session.taskCell().text, Tone::Muted}; };
    return new RowsModel<HitRow>({{tr("Time"), "0000-00-00 00:00", time},
                                  {tr("Found"), {}, &HitRow::snippetCell},
                                  {tr("Where"), tr("The agent's words"), &HitRow::placeCell},
                                  {tr("Session"), QString(22, 'x'), task}});
}

} // namespace glovebox
