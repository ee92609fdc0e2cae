#pragma once

#include "ocr/TextReader.h"

namespace glovebox {

/// The screen that an approval was given for.
struct ApprovedScreen {
    QImage frame;
    /// The controls that the action presses.
    QList<QRect> targets;
    /// Whether its keys go to whatever has the focus.
    bool usesFocus = false;
};

/// A sentence on what is no longer as the person saw it; nothing if the action would still do what they approved.
/// Blocks.
std::optional<QString> changeSince(TextReader &reader, const ApprovedScreen &seen, const QImage &now);

} // namespace glovebox
