#include "sandboxes/SandboxInfo.h"

#include "base/Json.h"
#include "base/Units.h"
#include "engine/HostIds.h"
#include "sandboxes/Naming.h"

namespace glovebox {

QString SandboxInfo::host() const
{
    return visibleText(m_json["host"].toString());
}

QString SandboxInfo::title() const
{
    constexpr qsizetype maxTitleLength = 400;
    const QString opening = task().section("\nThen: ", 0, 0).simplified();
    const QString name = opening.isEmpty() ? toStringList(m_json["labels"]).join(", ") : opening;
    return visibleText(name.isEmpty() ? tr("Sandbox %1").arg(idOnHost(id())) : elided(name, maxTitleLength));
}

QString SandboxInfo::outline() const
{
    const QString policy = m_json["policy"].toString().section('/', -1);
    QStringList parts{host(), idOnHost(id()), m_json["template"].toString(), policy};
    parts.removeAll("");
    return visibleText(parts.join(" · "));
}

QString SandboxInfo::particulars() const
{
    QStringList parts{host().isEmpty() ? id() : formatted(tr("%1 on %2"), idOnHost(id()), host()),
                      namedOnce(tr("%1 template"), m_json["template"].toString()),
                      namedOnce(tr("%1 policy"), m_json["policy"].toString()),
                      m_json["screen"].toString().replace('x', u'×'),
                      describeSize(m_json["memory"].toInteger()),
                      tr("%1 CPU").arg(m_json["cpus"].toInt())};
    if (m_json["unattended"].toBool())
        parts += tr("unattended");
    if (keepsDisk())
        parts += tr("disk kept");
    if (m_json["credentials"].toBool())
        parts += tr("may hold logins");
    if (const QString parent = m_json["parent"].toString(); !parent.isEmpty())
        parts.insert(1, tr("forked from %1").arg(parent));
    parts += toStringList(m_json["labels"]);
    return visibleText(parts.join(" · "));
}

QStringList SandboxInfo::unusual() const
{
    return isRunning() ? toStringList(usage().value("unusual")) : QStringList();
}

QString SandboxInfo::busyWith() const
{
    const QHash<QString, QString> words{{"checkpoint", tr("Taking a checkpoint")},
                                        {"rewind", tr("Rewinding")},
                                        {"reset", tr("Resetting")},
                                        {"fork", tr("Forking")}};
    return words.value(m_json["busy"].toString(), tr("Saving its disk"));
}

QString SandboxInfo::step() const
{
    return visibleText(m_json["step"].toString());
}

double SandboxInfo::fraction() const
{
    // The fraction covers building the image. How long the VM then takes, nobody knows.
    const double built = m_json["fraction"].toDouble(1);
    return built < 1 ? built : -1;
}

QString SandboxInfo::status() const
{
    if (m_ending["reason"] == "link_lost")
        return tr("Out of reach");
    if (m_ended)
        return hasFailed() ? tr("Failed") : tr("Ended");
    if (held() > 0)
        return held() == 1 ? tr("Needs you") : tr("Needs you (%1)").arg(held());
    if (isBusy())
        return busyWith();
    if (isHalted())
        return tr("Stopped by you");
    if (isTakenOver())
        return tr("You have the controls");
    if (isPaused())
        return tr("Paused");
    if (isStarting())
        return step().startsWith("Waiting for memory") ? tr("Waiting for memory") : tr("Starting");
    if (hasLostNetwork())
        return tr("Running, no network");
    if (!unusual().isEmpty())
        return tr("Running, unusual load");
    return isRunning() ? tr("Running") : tr("Stopping");
}

Tone SandboxInfo::tone() const
{
    if (hasFailed())
        return Tone::Danger;
    if (held() > 0)
        return Tone::Warning;
    if (isHalted())
        return Tone::Danger;
    if (isPaused() || hasLostNetwork() || !unusual().isEmpty())
        return Tone::Warning;
    if (isStarting() || isTakenOver() || isBusy())
        return Tone::Accent;
    return isRunning() ? Tone::Good : Tone::Muted;
}

void SandboxInfo::end(const QJsonObject &ending)
{
    m_ended = true;
    if (!ending.isEmpty())
        m_ending = ending;
}

bool SandboxInfo::endedAsAsked() const
{
    return m_ending["reason"] == "removed" || m_ending["reason"] == "owner_left";
}

bool SandboxInfo::hasFailed() const
{
    return m_ending["reason"] == "start_failed" || m_ending["reason"] == "vm_stopped" ||
           m_ending["reason"] == "crashed";
}

QString SandboxInfo::whyEnded() const
{
    const QHash<QString, QString> reasons{
        {"removed", tr("This sandbox was destroyed.")},
        {"owner_left", tr("This sandbox ended when its agent left.")},
        {"lifetime", tr("This sandbox reached the end of the lifetime that its policy allows.")},
        {"vm_stopped", tr("This sandbox's VM stopped.")},
        {"start_failed", tr("This sandbox could not start.")},
        {"link_lost", tr("This window has no link to this sandbox's host. It may still be running there.")},
        {"engine_stopped", tr("This sandbox ended with the engine.")},
    };
    const QString reason = reasons.value(m_ending["reason"].toString(), tr("This sandbox has ended."));
    const QString message = endedAsAsked() && !collectsDownloads() ? QString() : m_ending["message"].toString();
    return visibleText((reason + ' ' + message).trimmed(), LineBreaks::Keep);
}

} // namespace glovebox
