#pragma once

#include "base/Async.h"
#include "base/Result.h"

#include <QJsonObject>

namespace glovebox {

/// Whether VMs run with KVM or are emulated.
struct Acceleration {
    bool kvm = false;
    /// Why VMs are emulated, and what would change that. Empty with KVM.
    QString reason;
    /// With KVM, what decides the CPU that guests see: the host's, and its kernel.
    QString processor;
    /// A desktop has come up with KVM, so a later failure has another cause.
    bool hasWorked = false;
    /// KVM is present, and was given up.
    bool hasFailed = false;

    /// KVM needs a CPU that shows vmx or svm, and a device that this account can open.
    static Acceleration detect();

    QString name() const { return kvm ? "kvm" : "emulation"; }

    QJsonObject toJson() const;
    static Acceleration fromJson(const QJsonObject &json);

    /// Runs `attempt`, which boots a VM as far as its desktop. If that fails with a KVM that has never worked, and then
    /// succeeds without, VMs are emulated from now on.
    Task<Result<>> boot(std::function<Task<Result<>>(bool kvm)> attempt, CancelToken cancel);
};

bool hasVirtualisationFlag(const QByteArray &cpuInfo);

} // namespace glovebox
