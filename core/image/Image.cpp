#include "image/Image.h"

namespace glovebox {

QJsonObject Image::toJson() const
{
    return {{"name", name},
            {"hash", hash},
            {"kernel", kernel},
            {"initrd", initrd},
            {"disk", disk},
            {"arguments", kernelArguments},
            {"bytes", diskBytes},
            {"folder", folder},
            {"from_memory", startsFromMemory},
            {"session", QString(session)},
            {"packages_at", packagesAt.toMSecsSinceEpoch()},
            {"credentials", holdsCredentials}};
}

Image Image::fromJson(const QJsonObject &json)
{
    const auto text = [&json](const char *key) { return json[key].toString(); };
    return {text("name"),
            text("hash"),
            text("kernel"),
            text("initrd"),
            text("disk"),
            text("arguments"),
            json["bytes"].toInteger(),
            text("folder"),
            json["from_memory"].toBool(),
            text("session").toUtf8(),
            QDateTime::fromMSecsSinceEpoch(json["packages_at"].toInteger()),
            json["credentials"].toBool()};
}

} // namespace glovebox
