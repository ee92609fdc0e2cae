#pragma once

#include "policy/Mirrors.h"

#include <QJsonObject>
#include <QSize>
#include <QUrl>

namespace glovebox {

inline constexpr qsizetype maxTaskLength = 20'000;

class ExternalReviewer;
class StandIn;

/// What makes one unused VM as good as another.
struct VmKind {
    QString templateName;
    qint64 memory = 0;
    int cpus = 0;
    QSize screen;
    /// Its browser is running already.
    bool hasBrowser = false;

    bool operator==(const VmKind &) const = default;
    QJsonObject toJson() const;
    static VmKind fromJson(const QJsonObject &json);
};

/// What the operator chose for a sandbox.
struct SandboxOptions {
    QString templateName;
    std::shared_ptr<const Policy> policy;
    /// Part of `policy` already, and added to it again on a reload.
    QStringList allowedSites;
    QList<quint16> forwardedPorts;
    QStringList readOnlySites;
    QStringList trustedSites;
    /// The names of those that it may use.
    QStringList secrets;
    /// Those that its guest has been told, which the log of a fork must seal too.
    QStringList knownPasswords;
    /// The page that its browser shows at the start, if any.
    QUrl startPage;
    QString task;
    QStringList labels;
    QSize screen{1280, 800};
    /// As in Viewport::of().
    QSize largestPicture;
    /// The disk outlives the sandbox.
    bool keepsDisk = false;
    /// Whatever would wait for a person is refused at once.
    bool unattended = false;
    /// Null except in an evaluation.
    std::shared_ptr<const StandIn> standIn;
    /// Null if the operator has none.
    std::shared_ptr<const ExternalReviewer> reviewer;
    QString reviewerSpec;
    /// The image's, once the VM runs.
    Mirrors mirrors;

    /// `base` with the sites, the ports and the start page that the operator added, and the mirrors if it opens them.
    Result<std::shared_ptr<const Policy>> opened(const Policy &base) const;
    VmKind vmKind() const
    {
        return {templateName, policy->limits().memory, policy->limits().cpus, screen, !startPage.isEmpty()};
    }
    /// Those of a fork: the policy is as it is now, and the disk is not kept.
    QJsonObject forFork() const;
    /// From that, or from the parameters of sandbox.create.
    static Result<SandboxOptions> fromJson(const QJsonObject &json);
};

} // namespace glovebox
