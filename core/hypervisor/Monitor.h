#pragma once

#include "hypervisor/Libvirt.h"

#include <QJsonObject>

namespace glovebox {

// Commands to QEMU's monitor, for what libvirt has no call for. They block.

/// `descriptor`, if there is one, is passed to QEMU with the command.
Result<QJsonObject> askMonitor(const LibvirtDomain &domain, const QString &command, const QJsonObject &arguments = {},
                               int descriptor = -1);

// libvirt's own save cannot leave the memory in its file, and fixes the name and the paths of whatever is restored.
Result<> saveMachineState(const LibvirtDomain &domain, const QString &path);
Result<> loadMachineState(const LibvirtDomain &domain, const QString &path);

} // namespace glovebox
