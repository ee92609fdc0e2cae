#pragma once

#include <QImage>

namespace glovebox {

class TextReader;

/// The line that a terminal's cursor has left, if nothing was written on it. Otherwise null.
QRect lineLeftBlank(const QImage &before, const QImage &after);

/// Whether that line reads like "Password:" or "Enter PIN for key:".
bool asksForPassword(TextReader &reader, const QImage &screen, const QRect &line);

} // namespace glovebox
