#include "activity/Remark.h"

#include "base/Units.h"
#include "record/EventKind.h"

namespace glovebox {

std::optional<Remark> Remark::of(const QJsonObject &event)
{
    const EventKind kind = EventKind::of(event);
    const auto field = [&event](const char *name) { return event[name].toString(); };
    if (kind == EventKind::Control)
        return ofControl(event);
    if (kind == EventKind::SandboxReady) {
        return Remark{tr("The sandbox started"),
                      tr("The desktop was ready after %L1 s").arg(event["boot_ms"].toDouble() / 1000, 0, 'f', 1),
                      "play"};
    }
    if (kind == EventKind::SessionStarted)
        return Remark{tr("The session began"), tr("The session began"), "flag"};
    if (kind == EventKind::SessionEnded) {
        return Remark{
            tr("The session ended"),
            (tr("The session ended (%1).").arg(field("reason").replace('_', ' ')) + ' ' + field("message")).trimmed(),
            "flag"};
    }
    if (kind.isOneOf({EventKind::Checkpoint, EventKind::Rewind, EventKind::Reset, EventKind::Fork, EventKind::Keep,
                      EventKind::TemplateSaved}))
        return Remark{tr("The sandbox's state"), field("summary"), kind == EventKind::Fork ? "fork" : "history",
                      Tone::Accent};
    if (kind == EventKind::UsageUnusual)
        return Remark{tr("An unusual load"), field("summary"), "warning", Tone::Warning};
    if (kind == EventKind::Evaluation)
        return Remark{tr("An evaluation's verdict"), field("summary"), "flag", Tone::Accent};
    if (kind == EventKind::Redacted)
        return Remark{tr("A redaction"), tr("Something was removed from this copy"), "destroy", Tone::Warning};
    if (kind == EventKind::Warning)
        return Remark{tr("A warning"), tr("Warning: %1").arg(field("message")), "warning", Tone::Warning};
    if (kind == EventKind::Grant) {
        const QString time = describeDuration(std::chrono::milliseconds(event["ms"].toInteger()));
        return Remark{tr("A grant"), formatted(tr("Allowed for %1: %2"), time, field("summary")), "shield"};
    }
    if (kind == EventKind::GrantRevoked || kind == EventKind::NetworkRevoked)
        return Remark{tr("A grant"), tr("Revoked: %1").arg(field("summary")), "shield"};
    if (kind == EventKind::PolicyChanged)
        return Remark{tr("The policy changed"), tr("The policy changed: %1").arg(field("summary")), "shield"};
    return std::nullopt;
}

Remark Remark::ofControl(const QJsonObject &event)
{
    const QString heading = tr("A change of control");
    const QString state = event["state"].toString();
    const QString note = event["note"].toString().isEmpty() ? QString() : ": " + event["note"].toString();
    if (state == "person")
        return {heading, tr("A person took over") + note, "person", Tone::Accent};
    if (state == "paused")
        return {heading, tr("The agent was paused") + note, "pause", Tone::Accent};
    if (state == "halted")
        return {heading, tr("Everything was stopped") + note, "stop", Tone::Danger};
    return {heading, tr("The agent has the controls again") + note, "play", Tone::Accent};
}

} // namespace glovebox
