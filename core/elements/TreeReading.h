#pragma once

#include "elements/Element.h"

#include <QImage>
#include <QJsonObject>

namespace glovebox {

/// The windows in the helper's answer to `tree.read`, the topmost first, without what `frame` shows to be covered or
/// blank. With no windows there, it is one window without a tree. Blocks.
std::vector<ScreenWindow> windowsIn(const QJsonObject &untrusted, const QImage &frame);

/// A name from the guest, as it is kept and compared.
QString elementName(const QJsonValue &untrusted);

} // namespace glovebox
