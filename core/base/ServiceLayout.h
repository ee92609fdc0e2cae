#pragma once

#include "base/Home.h"

#include <optional>

#include <sys/types.h>

namespace glovebox {

// Where things are once `glovebox service install` has parted the engine's account from the operator's.

/// The operator's data folder, whose `sessions` is a link to the engine's. Only root can make it, so its owner is the
/// record of who the operator is.
inline constexpr auto operatorFolder = "/var/lib/glovebox-operator";
/// The engine's, which the operator can only enter. It has their socket.
inline constexpr auto operatorRuntimeFolder = "/var/lib/glovebox/operator";
inline constexpr auto serviceSignerFile = "/var/lib/glovebox/operator/signer";
/// If it exists, the operator can start no policy but those in it.
inline constexpr auto servicePoliciesFolder = "/etc/glovebox/policies";

/// Empty if the service is not installed.
std::optional<uid_t> operatorOfService();

inline bool isOperatorsHome(const Home &home)
{
    return home.runtime == operatorRuntimeFolder;
}

} // namespace glovebox
