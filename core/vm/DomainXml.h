#pragma once

#include "vm/MachineSpec.h"

namespace glovebox {

/// The programs that run a VM.
struct Emulator {
    QString qemu;
    /// See Jail.h.
    QString jail;
    QString folderAlias;
};

QString domainXml(const MachineSpec &spec, const MachineFiles &files, const Emulator &emulator, bool kvm);

} // namespace glovebox
