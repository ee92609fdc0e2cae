#pragma once

#include "base/Result.h"

#include <QImage>

namespace glovebox {

/// Refuses an empty picture, a side above 8,192 pixels, and more pixels than 4,096 by 4,096.
Result<> checkPictureSize(qint64 width, qint64 height);

/// The size that a PNG claims, checked, without decoding it.
Result<QSize> pictureSize(const QByteArray &untrustedPng);

/// For Format_RGB32. QImage's own comparison goes pixel by pixel.
bool areSameScreens(const QImage &one, const QImage &other);

/// The PNG that an agent gets of a whole, unscaled screen.
QByteArray pngOfScreen(const QImage &screen);

/// Whether `png` is what pngOfScreen() makes of it. That is quicker to find out than what the PNG shows.
bool isPngOfScreen(const QByteArray &png, const QImage &screen);

/// In Format_RGB32. Only the pixels are read: no text or profile chunk is unpacked.
Result<QImage> decodePicture(const QByteArray &untrustedPng);

} // namespace glovebox
