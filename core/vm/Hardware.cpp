#include "vm/Hardware.h"

namespace glovebox {

QJsonObject Hardware::toJson() const
{
    return {{"firmware", uefi ? "uefi" : "bios"}, {"tpm", tpm}, {"virtio", virtio}};
}

std::optional<Hardware> Hardware::fromJson(const QJsonValue &json)
{
    if (!json.isObject())
        return std::nullopt;
    return Hardware{json[u"firmware"] == "uefi", json[u"tpm"].toBool(), json[u"virtio"].toBool()};
}

QString Hardware::describe() const
{
    return QString(uefi ? "UEFI, " : "BIOS, ") + (tpm ? "TPM, " : "") + (virtio ? "virtio" : "SATA and e1000");
}

} // namespace glovebox
