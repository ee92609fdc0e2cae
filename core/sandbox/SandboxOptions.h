#pragma once

#include "policy/Policy.h"

#include <QJsonObject>
#include <QSize>

namespace glovebox {

/// What the operator chose for a sandbox.
struct SandboxOptions {
    QString templateName;
    std::shared_ptr<const Policy> policy;
    /// Part of `policy` already, and added to it again on a reload.
    QStringList allowedSites;
    QList<quint16> forwardedPorts;
    QString task;
    QStringList labels;
    QSize screen{1280, 800};
    /// As in Viewport::of().
    QSize largestPicture;

    /// From the parameters of sandbox.create.
    static Result<SandboxOptions> fromJson(const QJsonObject &json);
};

} // namespace glovebox
