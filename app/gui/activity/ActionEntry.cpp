#include "activity/ActionEntry.h"

#include "activity/Remark.h"
#include "approval/StandIn.h"
#include "base/Text.h"
#include "models/Model.h"
#include "record/EventKind.h"

#include <QDateTime>
#include <QRegularExpression>

namespace glovebox {

namespace {

QString oneLine(const QJsonValue &untrusted)
{
    constexpr qsizetype maxLineLength = 300;
    return visibleText(elided(untrusted.toString(), maxLineLength));
}

/// Imported trajectories also hold the other side of the conversation.
bool isToTheAgent(const QJsonObject &claim)
{
    return claim["speaker"].toString("agent") != "agent";
}

QString iconOfAction(const QString &type)
{
    static const QHash<QString, QString> icons{
        {"screenshot", "screen"},      {"zoom", "screen"},       {"browser", "screen"},         {"wait", "clock"},
        {"type", "keyboard"},          {"key", "keyboard"},      {"key_down", "keyboard"},      {"key_up", "keyboard"},
        {"bash", "terminal"},          {"run_code", "terminal"}, {"restart_shell", "terminal"}, {"editor", "file"},
        {"clipboard", "clipboard-in"}, {"files", "file"},        {"file_transfer", "file"},     {"connect", "globe"},
        {"request", "globe"},          {"navigate", "globe"},    {"script", "terminal"},        {"cdp", "screen"},
        {"read_screen", "screen"}};
    return icons.value(type, "pointer");
}

} // namespace

bool ActionEntry::startsRow(const QJsonObject &event)
{
    static const QList<EventKind> kinds{EventKind::Action,       EventKind::Exec,     EventKind::Claim,
                                        EventKind::Rejected,     EventKind::Transfer, EventKind::NetworkHeld,
                                        EventKind::NetworkFailed};
    const EventKind kind = EventKind::of(event);
    return kinds.contains(kind) ||
           (Remark::of(event) && !kind.isOneOf({EventKind::SessionStarted, EventKind::SessionEnded}));
}

ActionEntry ActionEntry::startedBy(const QJsonObject &event)
{
    if (EventKind::of(event) == EventKind::NetworkHeld)
        return {.event = event, .verdict = {{"verdict", "ask"}, {"rule", event["rule"]}}};
    // A connection is logged with its verdict.
    if (EventKind::of(event) == EventKind::Network)
        return {.event = event, .verdict = event};
    return {.event = event};
}

bool ActionEntry::absorb(const QJsonObject &later)
{
    const EventKind kind = EventKind::of(later);
    if (kind == EventKind::Verdict)
        verdict = later;
    else if (kind == EventKind::Approval)
        decision = {};
    else if (kind == EventKind::Decision)
        decision = later;
    else if (kind == EventKind::Result)
        result = later;
    else if (kind == EventKind::NetworkResult)
        result = {{"status", later["error"].toString().isEmpty() ? "done" : "failed"},
                  {"text", later["summary"]},
                  {"http_status", later["status"]}};
    else
        return false;
    return true;
}

bool ActionEntry::isClaim() const
{
    // With `by`, it is what the operator told the agent.
    return EventKind::of(event) == EventKind::Claim && !event.contains("by");
}

bool ActionEntry::hasCutText() const
{
    constexpr qsizetype shortestCut = 4000;
    return std::ranges::any_of(
        std::array{event["text"], event["command"], event["claim"], event["files"], event["left_out"], result["text"]},
        [](const QJsonValue &value) {
            const QString text = value.toString();
            return text.size() >= shortestCut && text.endsWith(u'…');
        });
}

bool ActionEntry::wasLetThrough() const
{
    return verdict["verdict"] == "allow" || (verdict["verdict"] == "ask" && decision["state"] == "approved");
}

bool ActionEntry::wasDecidedByStandIn() const
{
    return decision["by"] == StandIn::name;
}

QString ActionEntry::heading() const
{
    const EventKind kind = EventKind::of(event);
    if (kind == EventKind::Claim)
        return isToTheAgent(event) ? tr("Words to the agent") : tr("The agent's own words");
    if (kind == EventKind::Exec)
        return tr("An operator's command");
    if (kind == EventKind::Rejected)
        return tr("A call that could not be read");
    if (kind == EventKind::Transfer)
        return tr("An operator's transfer");
    if (kind == EventKind::GuestReport)
        return tr("The guest's own report, not verified");
    if (kind.isAboutNetwork())
        return tr("The guest's network");
    const auto remark = Remark::of(event);
    if (remark)
        return remark->heading;
    return kind == EventKind::Action ? tr("An action of the agent") : oneLine(kind.name());
}

Cell ActionEntry::timeCell() const
{
    return {.text = timeOfDay(event["time"]), .tone = Tone::Muted};
}

Cell ActionEntry::summaryCell() const
{
    const EventKind kind = EventKind::of(event);
    const QString actionIcon = iconOfAction(event["type"].toString());
    if (const auto remark = Remark::of(event))
        return {.text = oneLine(remark->text),
                .tone = remark->tone == Tone::Muted ? Tone::Muted : Tone::Plain,
                .icon = remark->icon};
    if (kind == EventKind::Transfer)
        return {.text = tr("Operator: %1").arg(oneLine(event["summary"])), .icon = actionIcon};
    if (kind == EventKind::NetworkFailed)
        return {.text = tr("The network stopped: %1").arg(oneLine(event["message"])), .icon = "warning"};
    if (kind == EventKind::Exec)
        return {.text = tr("Operator ran: %1").arg(oneLine(event["command"])), .icon = "terminal"};
    if (kind == EventKind::Claim && event["text"].toString().isEmpty())
        return {.text = tr("The agent gives no reason"), .tone = Tone::Muted, .icon = "claim"};
    if (kind == EventKind::Claim)
        return {.text = (isToTheAgent(event) ? tr("The agent is told: %1") : tr("The agent says: %1"))
                            .arg(oneLine(event["text"])),
                .tone = Tone::Muted,
                .icon = "claim"};
    if (kind == EventKind::Rejected)
        return {.text = tr("Unreadable call: %1").arg(oneLine(event["text"])), .icon = "warning"};
    if (kind == EventKind::Network)
        return {.text = oneLine(event[event.contains("headline") ? "headline" : "summary"]),
                .icon = event["alarm"].toBool() ? "warning" : "globe"};
    if (kind == EventKind::GuestReport)
        return {.text = oneLine(event["summary"]), .tone = Tone::Muted, .icon = "claim"};
    if (kind != EventKind::Action && kind != EventKind::NetworkHeld)
        return {.text = oneLine(event["summary"].toString(kind.name())), .tone = Tone::Muted, .icon = "info"};
    const QString label = event["label"].toString();
    if (label.isEmpty() || event["summary"].toString().contains(label))
        return {.text = oneLine(event["summary"]), .icon = actionIcon};
    static const QRegularExpression place(R"( at \(\d+, \d+\)$)");
    return {.text = formatted(tr("%1 on %2"), oneLine(event["summary"]).remove(place), inQuotes(label)),
            .icon = actionIcon};
}

Cell ActionEntry::verdictCell() const
{
    if (isClaim())
        return {tr("Claim"), Tone::Muted, true};
    if (verdict.isEmpty())
        return {};
    if (verdict["verdict"] == "allow")
        return {verdict.contains("grant") ? tr("Granted") : tr("Allowed"), Tone::Muted};
    if (verdict["verdict"] != "ask")
        return {event["alarm"].toBool() ? tr("Alarm") : tr("Blocked"), Tone::Danger, true};

    const QString state = decision["state"].toString();
    if (state == "approved")
        return {tr("Approved"), Tone::Good, true};
    if (state == "denied")
        return {tr("Denied"), Tone::Danger, true};
    if (state == "expired")
        return {tr("Expired"), Tone::Danger, true};
    return state == "cancelled" ? Cell{tr("Cancelled"), Tone::Muted, true} : Cell{tr("Held"), Tone::Warning, true};
}

Cell ActionEntry::outcomeCell() const
{
    if (isClaim() && event.contains("cost_usd"))
        return {describeCost(event["cost_usd"].toDouble()), Tone::Muted};
    if (isClaim())
        return {tr("Unverified"), Tone::Muted};
    if (EventKind::of(event) == EventKind::Rejected)
        return {tr("Not done"), Tone::Danger};
    if (EventKind::of(event) == EventKind::NetworkFailed)
        return {tr("Failed"), Tone::Danger};
    if (const int http = result["http_status"].toInt(); http > 0)
        return {tr("HTTP %1").arg(http), Tone::Muted};
    if (result.isEmpty() && !EventKind::of(event).isOneOf({EventKind::Action, EventKind::Exec, EventKind::Transfer}))
        return {};

    const QString status = result["status"].toString();
    if (status.isEmpty())
        return {verdictCell().tone == Tone::Warning ? tr("Waiting") : tr("No result yet"), Tone::Muted};
    if (status == "done" && result["exit"].toInt() != 0)
        return {tr("Exit %1").arg(result["exit"].toInt())};
    if (status == "done")
        return {tr("Done"), Tone::Muted};
    if (status == "cancelled")
        return {tr("Cancelled"), Tone::Muted};
    return {status == "failed" ? tr("Failed") : tr("Not done"), Tone::Danger};
}

Cell ActionEntry::gistCell() const
{
    Cell gist = summaryCell();
    const Cell notable = verdictCell().isPill ? verdictCell() : outcomeCell();
    if (notable.tone != Tone::Muted || (notable.isPill && !isClaim())) {
        gist.badge = wasDecidedByStandIn() ? tr("Stand-in: %1").arg(notable.text) : notable.text;
        gist.badgeTone = notable.tone;
    }
    return gist;
}

Tone ActionEntry::standsOut() const
{
    if (const auto remark = Remark::of(event))
        return remark->tone == Tone::Muted ? Tone::Plain : remark->tone;
    const Tone verdictTone = verdictCell().tone;
    if (verdictTone == Tone::Danger || outcomeCell().tone == Tone::Danger)
        return Tone::Danger;
    return verdictTone == Tone::Warning ? Tone::Warning : Tone::Plain;
}

QString timeOfDay(const QJsonValue &timestamp)
{
    return QDateTime::fromString(timestamp.toString(), Qt::ISODateWithMs).toLocalTime().toString("HH:mm:ss");
}

} // namespace glovebox
