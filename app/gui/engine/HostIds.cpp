#include "engine/HostIds.h"

#include <QJsonArray>

namespace glovebox {

namespace {

QJsonObject withWindowIds(QJsonObject untrusted, const QString &host)
{
    constexpr qsizetype maxIdLength = 64;
    untrusted["host"] = host;
    for (const QString key : {"id", "sandbox", "follows", "parent"}) {
        if (const QString id = untrusted.value(key).toString(); key == "id" || !id.isEmpty())
            untrusted[key] = QString(id.left(maxIdLength).replace('@', '?') + '@' + host);
    }
    return untrusted;
}

} // namespace

QString hostOfId(const QString &id)
{
    return id.section('@', 1);
}

QString idOnHost(const QString &id)
{
    return id.section('@', 0, 0);
}

QJsonObject markedWithHost(QJsonObject untrusted, const QString &host)
{
    constexpr qsizetype maxListed = 1000;
    for (const char *key : {"sandboxes", "ended", "approvals", "closed", "grants", "disks"}) {
        if (!untrusted.value(key).isArray())
            continue;
        const QJsonArray items = untrusted.value(key).toArray();
        QJsonArray marked;
        for (qsizetype index = 0; index < std::min(items.size(), maxListed); ++index)
            marked += withWindowIds(items[index].toObject(), host);
        untrusted[key] = marked;
    }
    return untrusted.contains("id") ? withWindowIds(untrusted, host) : untrusted;
}

} // namespace glovebox
