#pragma once

#include "widgets/Table.h"

#include <QCoreApplication>
#include <QJsonObject>

namespace glovebox {

/// One row of the network panel: a host and port that the guest has tried.
struct HostEntry {
    Q_DECLARE_TR_FUNCTIONS(glovebox::HostEntry)

public:
    QJsonObject json;

    /// The host, with its port unless that is 443.
    QString name() const;
    bool isBlocked() const { return json["verdict"] == "deny"; }
    bool hasAlarm() const { return json["alarm"].toBool(); }
    /// The failure if there was one, else the policy's reason.
    QString why() const;
    QString traffic() const;

    Cell timeCell() const;
    Cell hostCell() const;
    Cell verdictCell() const;
    Cell whyCell() const;
    Tone standsOut() const { return isBlocked() || hasAlarm() ? Tone::Danger : Tone::Plain; }
};

} // namespace glovebox
