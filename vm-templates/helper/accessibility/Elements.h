#pragma once

#include "../Request.h"
#include "Atspi.h"

namespace glovebox::helper {

inline constexpr size_t mostElements = 1000;

/// What shows of `frame` within `area`, in reading order, as README.md describes it.
Json visibleElements(atspi::Questions &questions, const std::string &frame, const Box &area);

/// Its name or, for want of one, its description.
std::string nameOf(atspi::Questions &questions, const std::string &object);

inline Json jsonOf(const Box &box)
{
    return {box.x, box.y, box.width, box.height};
}

} // namespace glovebox::helper
