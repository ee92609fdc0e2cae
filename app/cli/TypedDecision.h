#pragma once

#include "base/Result.h"

#include <QHash>
#include <QJsonObject>

namespace glovebox {

/// The fingerprint of each card that was printed and still waits, by its id.
using ShownCards = QHash<QString, QString>;

/// The parameters of approval.decide. A decision names its request, so keys that were already on their way cannot make
/// one.
Result<QJsonObject> typedDecision(const QString &line, const ShownCards &shown);

} // namespace glovebox
