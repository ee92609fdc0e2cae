#pragma once

#include "elements/Element.h"
#include "ocr/TextReader.h"

namespace glovebox {

/// Adds the text that the frame shows where no tree describes the window. Blocks.
void readUndescribed(TextReader &reader, const QImage &frame, ScreenWindow &window);

/// Whether a line that was read from pixels reads the same on this frame. Blocks.
bool isStillShown(TextReader &reader, const QImage &frame, const ElementLine &line);

} // namespace glovebox
