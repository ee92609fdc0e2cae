#pragma once

#include <QStringList>

namespace glovebox {

/// What a rule's `contains` can name.
QStringList sensitiveContentKinds();

bool containsSensitive(const QString &kind, const QByteArray &content);

} // namespace glovebox
