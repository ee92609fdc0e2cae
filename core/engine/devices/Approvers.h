#pragma once

#include "base/Home.h"
#include "engine/devices/Devices.h"
#include "engine/devices/Groups.h"

namespace glovebox {

/// What the engine knows of those who decide from elsewhere.
struct Approvers {
    explicit Approvers(const Home &home)
        : devices(home.data + "/keys/devices.json"), groups(home.data + "/keys/groups.json")
    {
    }

    Result<QList<QJsonObject>> devicesWithGroups() const
    {
        return devices.all().and_then(std::bind_front(&Groups::addedTo, &groups));
    }

    void noteChange()
    {
        ++version;
        changed.notify();
    }

    Devices devices;
    Groups groups;
    /// The page's origin, while `glovebox web` serves it.
    QString origin;
    /// What it last reported of its notifiers.
    QStringList problems;
    qint64 version = 0;
    Notifier changed;
};

} // namespace glovebox
