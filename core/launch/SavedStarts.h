#pragma once

#include "launch/Vm.h"

namespace glovebox {

// A saved start is a snapshot of a VM that has just booted and was never part of a sandbox. Each is a folder inside its
// image's, which engines can share: it counts once it has a manifest, and whoever uses or makes it holds a shared lock.

/// Null if there is none of this state format.
std::shared_ptr<const Snapshot> findSavedStart(const VmShape &shape, const QString &format);

/// Boots a VM and saves it.
Task<Result<std::shared_ptr<const Snapshot>>> makeSavedStart(EngineClient *engine, VmShape shape, CancelToken cancel);

/// For one that did not work. It is no longer found.
void discardSavedStart(const Snapshot &snapshot);

} // namespace glovebox
