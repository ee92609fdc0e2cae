#pragma once

#include "action/Keys.h"

namespace glovebox {

/// A key of the guest's keyboard, by its code in InputEvents::key().
struct PhysicalKey {
    int code = 0;
    bool needsShift = false;
};

inline constexpr int leftShiftCode = 0x2a;

/// Empty if a US keyboard lacks the key.
std::optional<PhysicalKey> physicalKeyFor(Keysym key);

/// What the same key gives with Shift.
Keysym shifted(Keysym key);

} // namespace glovebox
