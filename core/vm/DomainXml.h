#pragma once

#include "vm/Firmware.h"
#include "vm/MachineSpec.h"

namespace glovebox {

/// The programs that run a VM.
struct Emulator {
    QString qemu;
    /// See Jail.h.
    QString jail;
    QString folderAlias;
    Firmware firmware;
};

QString domainXml(const MachineSpec &spec, const MachineFiles &files, const Emulator &emulator, bool kvm);

} // namespace glovebox
