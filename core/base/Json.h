#pragma once

#include "base/Result.h"

#include <QByteArray>
#include <QJsonArray>
#include <QJsonObject>
#include <QPoint>

namespace glovebox {

inline constexpr int deepestJson = 64;

/// An object or a list. Refuses nesting beyond `deepestJson` before parsing; the caller bounds the size.
Result<QJsonValue> parseJson(const QByteArray &untrusted);
Result<QJsonObject> parseJsonObject(const QByteArray &untrusted);

/// Compact, on one line.
QByteArray toJson(const QJsonValue &value);

QStringList toStringList(const QJsonValue &array);

/// [[x, y], ...]
QJsonArray toJsonPoints(const QList<QPoint> &points);

} // namespace glovebox
