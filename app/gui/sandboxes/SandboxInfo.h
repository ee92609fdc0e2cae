#pragma once

#include "look/Colors.h"

#include <QCoreApplication>
#include <QJsonObject>

namespace glovebox {

/// A sandbox as the window words it. Every text is ready for a plain label.
class SandboxInfo {
    Q_DECLARE_TR_FUNCTIONS(glovebox::SandboxInfo)

public:
    SandboxInfo() = default;
    explicit SandboxInfo(QJsonObject json) : m_json(std::move(json)) {}

    QString id() const { return m_json["id"].toString(); }
    QString title() const;
    /// The id, template and policy.
    QString outline() const;
    /// The outline, then screen, memory, CPUs and labels.
    QString particulars() const;

    bool isStarting() const { return !m_ended && m_json["state"] == "starting"; }
    bool isRunning() const { return !m_ended && m_json["state"] == "running"; }
    bool hasEnded() const { return m_ended; }
    int held() const { return m_ended ? 0 : m_json["held"].toInt(); }
    bool collectsDownloads() const { return m_json["collects_downloads"].toBool(); }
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

    QJsonObject m_json;
    QJsonObject m_ending;
    bool m_ended = false;
};

} // namespace glovebox
