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

} // namespace glovebox
