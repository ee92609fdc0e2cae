#pragma once

#include <QString>

namespace glovebox {

struct Acceleration {
    bool kvm = false;
    /// Why VMs are emulated, and what would change that. Empty with KVM.
    QString reason;

    /// KVM needs a CPU that shows vmx or svm, and a device that this account can open.
    static Acceleration detect();

    QString name() const { return kvm ? "kvm" : "emulation"; }
};

bool hasVirtualisationFlag(const QByteArray &cpuInfo);

} // namespace glovebox
