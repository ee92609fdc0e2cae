#pragma once

#include "base/Result.h"
#include "vm/Hardware.h"

namespace glovebox {

/// The host's optional packages that an imported disk's hardware needs. What it does not need is empty.
struct Firmware {
    QString uefiCode;
    /// Blank. Each VM gets a copy.
    QString uefiVariables;
    QString swtpm;

    /// A failure gives the command that installs what is missing.
    static Result<Firmware> find(const Hardware &hardware);
};

} // namespace glovebox
