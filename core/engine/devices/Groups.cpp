#include "engine/devices/Groups.h"

#include "base/Files.h"
#include "base/Json.h"
#include "base/Units.h"
#include "policy/Demand.h"

#include <QFileInfo>

namespace glovebox {

Result<QJsonObject> Groups::all() const
{
    if (!QFileInfo::exists(m_file))
        return QJsonObject();
    const auto stored = readFile(m_file, 4 * MiB).and_then(parseJsonObject);
    if (!stored || !stored->value("groups").isObject())
        return failure("The list of groups, %1, cannot be read. Restore it, or remove it and name them again.", m_file);
    return stored->value("groups").toObject();
}

Result<> Groups::set(const QString &group, const QStringList &people, const QList<QJsonObject> &devices) const
{
    constexpr qsizetype maxGroups = 100;
    GB_LET(const QString name, parseGroupName(group));
    GB_LET(QJsonObject groups, all());
    QStringList members;
    for (const QString &person : people) {
        const auto device = std::ranges::find_if(devices, [&person](const QJsonObject &one) {
            return one["person"].toString().compare(person, Qt::CaseInsensitive) == 0;
        });
        if (device == devices.end())
            return badInput("No device is paired as %1. `glovebox web devices` lists them.", inQuotes(person));
        members += device->value("person").toString();
    }
    members.removeDuplicates();
    if (members.isEmpty() && !groups.contains(name))
        return failure(ErrorKind::NotFound, "There is no group %1.", inQuotes(name));
    if (members.isEmpty())
        groups.remove(name);
    else
        groups[name] = QJsonArray::fromStringList(members);
    if (groups.size() > maxGroups)
        return failure(ErrorKind::Refused, "There are %1 groups. Remove one first.", maxGroups);
    return writeFile(m_file, toJson(QJsonObject{{"groups", groups}}) + '\n');
}

Result<QList<QJsonObject>> Groups::addedTo(QList<QJsonObject> devices) const
{
    GB_LET(const QJsonObject groups, all());
    for (QJsonObject &device : devices) {
        QStringList names = groups.keys();
        names.removeIf([&](const QString &name) {
            return !toStringList(groups[name]).contains(device.value("person").toString(), Qt::CaseInsensitive);
        });
        device["groups"] = QJsonArray::fromStringList(names);
    }
    return devices;
}

} // namespace glovebox
