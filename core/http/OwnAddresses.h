#pragma once

#include "policy/Host.h"

#include <QSet>

#include <optional>

namespace glovebox {

/// Where Glovebox itself listens. No policy or map leads a sandbox there.
struct OwnAddresses {
    /// Of this machine.
    QSet<quint16> enginePorts;
    /// The approvers' page as they reach it, which may be through a proxy.
    std::optional<Endpoint> page;
    /// The port of this machine that serves it.
    quint16 pagePort = 0;
    /// Raised when the page starts or stops.
    int pageVersion = 0;
};

} // namespace glovebox
