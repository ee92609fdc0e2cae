#pragma once

#include "ocr/TextReader.h"

namespace glovebox {

/// The one of `hosts` that is written at the top of the screen, where a browser shows its address. Nothing if none
/// is, or several are, since a page can put another's name in its title or its path. Blocks.
QString hostInAddressBar(TextReader &reader, const QImage &frame, const QStringList &hosts);

} // namespace glovebox
