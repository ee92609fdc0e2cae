#pragma once

#include <QJsonObject>

namespace glovebox {

/// What the window's card says about an approval, with the answers that it can be given.
void printRequest(const QJsonObject &request);

} // namespace glovebox
