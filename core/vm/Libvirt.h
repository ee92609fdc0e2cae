#pragma once

#include "base/Result.h"

#include <memory>

// NOLINTBEGIN(bugprone-reserved-identifier): libvirt's own names, declared here to keep its header out of ours.
struct _virConnect;
struct _virDomain;

namespace glovebox {

using LibvirtConnection = std::shared_ptr<_virConnect>;
using LibvirtDomain = std::shared_ptr<_virDomain>;
// NOLINTEND(bugprone-reserved-identifier)

/// Opens the QEMU driver inside this process, with its state under `root`. libvirt allows one root in a process.
Result<LibvirtConnection> openEmbeddedLibvirt(const QString &root);

/// "`what`: " and this thread's last libvirt error.
Failure libvirtFailure(const QString &what);

} // namespace glovebox
