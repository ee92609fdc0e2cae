#pragma once

#include <QString>

#include <vector>

namespace glovebox {

struct VmNeed {
    QString name;
    bool isMet = false;
    QString remedy;
};

/// What this host needs for running VMs.
std::vector<VmNeed> vmNeeds();

/// Found without loading the library. Empty if it is not installed.
QString libvirtVersion();

/// How an account that cannot open KVM's device stands to the kvm group.
struct KvmAccess {
    QString account;
    bool hasGroup = false;
    bool groupMayOpen = false;
    /// The group file names the account.
    bool isListed = false;
    /// This process has the group. It keeps those that its session had at login.
    bool isInEffect = false;

    static KvmAccess ofThisProcess();
    QString remedy() const;
};

} // namespace glovebox
