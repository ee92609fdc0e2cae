#pragma once

#include <QJsonObject>

namespace glovebox {

/// What the window's card says about an approval, with the answers that it can be given.
void printRequest(const QJsonObject &request);

/// Who has approved so far a request that needs signers.
QString signersOf(const QJsonObject &request);

} // namespace glovebox
