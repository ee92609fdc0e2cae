#include "record/Event.h"

#include <QDateTime>

namespace glovebox {

Moment momentOf(const QString &timestamp)
{
    return std::max<Moment>(0, QDateTime::fromString(timestamp, Qt::ISODateWithMs).toMSecsSinceEpoch());
}

QString timestampOf(Moment moment)
{
    return QDateTime::fromMSecsSinceEpoch(moment).toUTC().toString(Qt::ISODateWithMs);
}

QJsonObject Event::toJson() const
{
    QJsonObject json = facts;
    for (const auto &[name, text] : texts.asKeyValueRange())
        json[name] = text;
    json.remove("sealed");
    json["seq"] = seq;
    json["time"] = time;
    json["kind"] = kind.name();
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
