#pragma once

#include "look/Colors.h"

#include <QCoreApplication>
#include <QJsonArray>
#include <QJsonObject>

namespace glovebox {

/// A sandbox as the window words it. Every text is ready for a plain label.
class SandboxInfo {
    Q_DECLARE_TR_FUNCTIONS(glovebox::SandboxInfo)

public:
    SandboxInfo() = default;
    explicit SandboxInfo(QJsonObject json, bool halted = false) : m_json(std::move(json)), m_halted(halted) {}

    QString id() const { return m_json["id"].toString(); }
    /// Empty on this machine.
    QString host() const;
    QString title() const;
    /// The host, id, template and policy.
    QString outline() const;
    /// The outline, then screen, memory, CPUs and labels.
    QString particulars() const;

    /// As it was given, and not safe to show.
    QString task() const { return m_json["task"].toString(); }
    bool isStarting() const { return !m_ended && m_json["state"] == "starting"; }
    bool isRunning() const { return !m_ended && m_json["state"] == "running"; }
    bool hasEnded() const { return m_ended; }
    bool isTakenOver() const { return isRunning() && m_json["control"] == "person"; }
    bool isPaused() const { return isRunning() && m_json["control"] == "paused"; }
    bool isHalted() const { return isRunning() && m_halted; }
    bool hasLostNetwork() const { return isRunning() && m_json.contains("network_failure"); }
    QString controlReason() const { return m_json["control_reason"].toString(); }
    int held() const { return m_ended ? 0 : m_json["held"].toInt(); }
    bool collectsDownloads() const { return m_json["collects_downloads"].toBool(); }
    bool keepsDisk() const { return m_json["keep"].toBool(); }
    /// With a checkpoint, a rewind or the like.
    bool isBusy() const { return isRunning() && !m_json["busy"].toString().isEmpty(); }
    QJsonArray checkpoints() const { return m_json["checkpoints"].toArray(); }
    QJsonObject usage() const { return m_json["usage"].toObject(); }
    /// Those of "cpu", "memory", "disk" and "traffic" that are far from their usual.
    QStringList unusual() const;
    /// In bytes, for "disk" or "traffic"; 0 if there is none.
    qint64 limit(const QString &name) const { return m_json[name + "_limit"].toInteger(); }
    QString step() const;
    /// Negative if unknown.
    double fraction() const;
    QString status() const;
    Tone tone() const;

    /// `ending` has `reason` and `message`, or is empty if the engine has not said.
    void end(const QJsonObject &ending);
    /// Whether somebody meant it to end.
    bool endedAsAsked() const;
    QString whyEnded() const;

private:
    bool hasFailed() const;
    QString busyWith() const;

    QJsonObject m_json;
    QJsonObject m_ending;
    bool m_halted = false;
    bool m_ended = false;
};

} // namespace glovebox
