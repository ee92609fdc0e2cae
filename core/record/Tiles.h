#pragma once

#include "base/Result.h"

#include <QImage>

namespace glovebox {

// A screen as tiles under zstd, which takes about as long whatever they show. Images are Format_RGB32.

/// As a key frame.
QByteArray packTiles(const QImage &screen);

/// Whether the bytes claim to unpack to the size of their tiles. `size` has been checked.
Result<> checkTiles(const QByteArray &untrusted, bool isKey, QSize size);

/// Draws them on `screen`, which unless they are a key frame is the previous one. Returns how many pixels they had.
Result<qint64> unpackTiles(const QByteArray &untrusted, bool isKey, QImage &screen);

} // namespace glovebox
