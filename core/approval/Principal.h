#pragma once

#include "base/Text.h"

namespace glovebox {

/// Who decides.
struct Principal {
    /// As the log names them, such as "alice (window)".
    QString name;
};

} // namespace glovebox
