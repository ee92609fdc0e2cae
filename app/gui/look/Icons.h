#pragma once

#include "look/Colors.h"

#include <QIcon>

namespace glovebox {

/// A drawing from resources/icons. It takes its colour when painted, so it follows the theme.
QIcon icon(const QString &name, Tone tone = Tone::Muted);

QIcon applicationIcon();

} // namespace glovebox
