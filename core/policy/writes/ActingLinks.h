#pragma once

#include "policy/writes/Outline.h"

namespace glovebox {

// Signs that a request changes something, though its method says that it only reads.

bool hasActionWord(const RequestOutline &outline);
bool hasFormToken(const RequestOutline &outline);

} // namespace glovebox
