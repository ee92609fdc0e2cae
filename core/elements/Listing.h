#pragma once

#include "elements/References.h"

namespace glovebox {

/// What an agent reads, in at most `maxLength` characters: the lines that hold every word of `query`. The guest's texts
/// are always in quotes, and on one line, so that none can pass for an element or for a word of Glovebox's.
QString listingOf(const std::vector<ScreenWindow> &windows, const QString &query, qsizetype maxLength,
                  References &references);

} // namespace glovebox
