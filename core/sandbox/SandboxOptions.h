#pragma once

#include "policy/Policy.h"

#include <QJsonObject>
#include <QSize>

namespace glovebox {

/// What the operator chose for a sandbox.
struct SandboxOptions {
    QString templateName;
    std::shared_ptr<const Policy> policy;
    QString task;
    QStringList labels;
    QSize screen{1280, 800};
    /// As in Viewport::of().
    QSize largestPicture;

    /// From the parameters of sandbox.create.
    static Result<SandboxOptions> fromJson(const QJsonObject &json);
};

} // namespace glovebox
