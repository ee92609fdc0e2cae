#pragma once

#include "base/Result.h"

#include <memory>

#include <libvirt/libvirt-qemu.h>
#include <libvirt/libvirt.h>
#include <libvirt/virterror.h>

namespace glovebox {

using LibvirtConnection = std::shared_ptr<virConnect>;
using LibvirtDomain = std::shared_ptr<virDomain>;

/// Opens the QEMU driver inside this process, with its state under `root`. libvirt allows one root in a process.
Result<LibvirtConnection> openEmbeddedLibvirt(const QString &root);

/// "`what`: " and this thread's last libvirt error.
Failure libvirtFailure(const QString &what);

} // namespace glovebox
