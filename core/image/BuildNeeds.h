#pragma once

#include <QString>

#include <vector>

namespace glovebox {

struct MissingBuildNeed {
    QString name;
    QString remedy;
};

/// What this host, or the calling account, lacks for building images.
std::vector<MissingBuildNeed> missingBuildNeeds();

} // namespace glovebox
