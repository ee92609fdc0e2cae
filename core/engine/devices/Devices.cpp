#include "engine/devices/Devices.h"

#include "base/Files.h"
#include "base/Ids.h"
#include "base/Json.h"
#include "base/Units.h"
#include "passkey/Passkey.h"

#include <QFileInfo>

namespace glovebox {

Result<QList<QJsonObject>> Devices::all() const
{
    QList<QJsonObject> devices;
    if (!QFileInfo::exists(m_file))
        return devices;
    const auto stored = readFile(m_file, 4 * MiB).and_then(parseJsonObject);
    if (!stored || !stored->value("devices").isArray())
        return failure("The list of devices, %1, cannot be read. Restore it, or remove it and pair them again.",
                       m_file);
    for (const QJsonValue device : stored->value("devices").toArray())
        devices += device.toObject();
    return devices;
}

Result<QJsonObject> Devices::find(const QString &id) const
{
    GB_LET(const auto devices, all());
    for (const QJsonObject &device : devices) {
        if (device["id"] == id)
            return device;
    }
    return failure(ErrorKind::NotFound, "There is no device %1. `glovebox web devices` lists them.", inQuotes(id));
}

Result<QJsonObject> Devices::findByCredential(const QString &untrusted) const
{
    GB_LET(const auto devices, all());
    for (const QJsonObject &device : devices) {
        if (device["credential"] == untrusted)
            return device;
    }
    return failure(ErrorKind::Refused, "This passkey is not paired, or was revoked.");
}

Result<> Devices::revoke(const QString &id)
{
    GB_LET(const QJsonObject device, find(id));
    GB_LET(auto devices, all());
    devices.removeAll(device);
    return save(devices);
}

Result<QString> Devices::invite(const QString &person)
{
    constexpr qsizetype maxNameLength = 64;
    if (person.isEmpty() || person.size() > maxNameLength || visibleText(person.simplified()) != person)
        return badInput("%1 cannot name a person. Give 1 to %2 visible characters, with single spaces between words.",
                        inQuotes(person), maxNameLength);
    GB_TRY(all());
    QString code = toBase64Url(randomBytes(18));
    m_invitations[sha256(code.toUtf8())] = {person, m_clock() + invitationLife};
    return code;
}

Result<Devices::Invitation> Devices::invitation(const QString &untrustedCode) const
{
    const auto found = m_invitations.find(sha256(untrustedCode.toUtf8()));
    if (found == m_invitations.end() || m_clock() >= found->second.deadline)
        return failure(ErrorKind::Refused, "This pairing code was used, or has expired. Ask for a new one.");
    return found->second;
}

void Devices::withdraw(const QString &code)
{
    m_invitations.erase(sha256(code.toUtf8()));
}

Result<QJsonObject> Devices::enrol(const QString &untrustedCode, const QJsonObject &untrusted, const QString &origin)
{
    constexpr qsizetype maxDevices = 200;
    GB_LET(const Invitation invited, invitation(untrustedCode));
    GB_LET(const Passkey passkey, Passkey::fromJson(untrusted));
    GB_LET(auto devices, all());
    const QString credential = untrusted["credential"].toString();
    if (fromBase64Url(credential).isEmpty())
        return badInput("The passkey has no id.");
    if (find(passkey.id()) || findByCredential(credential))
        return failure(ErrorKind::Refused, "This passkey is paired already.");
    if (devices.size() >= maxDevices)
        return failure(ErrorKind::Refused, "%1 devices are paired. Revoke one first.", maxDevices);
    devices += QJsonObject{{"id", passkey.id()},      {"person", invited.person}, {"credential", credential},
                           {"key", untrusted["key"]}, {"origin", origin},         {"paired", timestampNow()}};
    GB_TRY(save(devices));
    withdraw(untrustedCode);
    invited.taken.complete(devices.last());
    return devices.last();
}

Result<> Devices::save(const QList<QJsonObject> &devices) const
{
    QJsonArray list;
    for (const QJsonObject &device : devices)
        list += device;
    GB_TRY(makePrivateFolder(QFileInfo(m_file).absolutePath()));
    return writeFile(m_file, toJson(QJsonObject{{"devices", list}}) + '\n');
}

} // namespace glovebox
