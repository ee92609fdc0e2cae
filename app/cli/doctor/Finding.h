#pragma once

#include <QJsonArray>
#include <QJsonObject>

namespace glovebox {

/// `status` is "ok", "note" for what works less well or later, or "missing".
inline QJsonObject finding(const QString &check, const QString &status, const QString &detail = {},
                           const QString &remedy = {})
{
    return {{"check", check}, {"status", status}, {"detail", detail}, {"remedy", remedy}};
}

} // namespace glovebox
