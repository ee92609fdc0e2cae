#pragma once

#include <QByteArray>
#include <QString>

namespace glovebox {

/// From the system's cryptographic generator.
QByteArray randomBytes(qsizetype count);

/// A letter first, then letters and digits, without the ones that are easily confused.
QString randomId(qsizetype length = 8);

/// Whether `name` can be one component of a path: 1 to 64 of a-z, 0-9, "-" and "_", not starting with a sign.
bool isPlainName(const QString &name);

QByteArray sha256(const QByteArray &data);

} // namespace glovebox
