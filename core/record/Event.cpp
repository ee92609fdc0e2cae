#include "record/Event.h"

namespace glovebox {

QJsonObject Event::toJson() const
{
    QJsonObject json = facts;
    for (const auto &[name, text] : texts.asKeyValueRange())
        json[name] = text;
    json["seq"] = seq;
    json["time"] = time;
    json["kind"] = kind;
    if (action != 0)
        json["action"] = action;
    if (!pictureHash.isEmpty())
        json["picture"] = pictureHash;
    return json;
}

QString sessionPath(const QString &folder, const QString &id)
{
    return folder + '/' + id + ".sqlite";
}

} // namespace glovebox
