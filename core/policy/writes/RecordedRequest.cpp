#include "policy/writes/RecordedRequest.h"

#include "base/Json.h"
#include "policy/writes/Vocabulary.h"

#include <algorithm>

namespace glovebox {

std::optional<RecordedRequest> RecordedRequest::fromEvent(const QJsonObject &untrusted)
{
    const auto host = canonicalHost(untrusted["host"].toString());
    if (!host || !untrusted.contains("url"))
        return std::nullopt;
    QStringList methods = untrusted["method"].toString().split(" as ");
    // The log holds the path decoded.
    const QByteArray target = ('/' + untrusted["url"].toString().section('/', 3)).toUtf8().toPercentEncoding("/");
    RecordedRequest recorded{Request::fromTarget(methods.takeFirst(),
                                                 {*host, static_cast<quint16>(untrusted["port"].toInt())},
                                                 untrusted["protocol"] == "https", target),
                             untrusted["omitted"].toString().isEmpty()};
    Request &request = recorded.request;
    request.methodOverrides = methods;
    request.opensWebSocket = untrusted["websocket"].toBool();
    for (const QJsonValue field : parseJson(untrusted["fields"].toString().toUtf8()).value_or(QJsonValue()).toArray()) {
        request.fields +=
            {field["name"].toString(), field["value"].toString(field["file"].toString()), field["file"].isString()};
        recorded.isWhole = recorded.isWhole && request.fields.last().value != "(hidden)";
    }
    request.isUpload = std::ranges::any_of(request.fields, &Field::isFile);
    if (untrusted["classified"].toBool()) {
        RequestEffect effect = effectOf(request);
        effect.isWrite = untrusted["write"].toBool();
        effect.harmless = untrusted["harmless"].toString();
        effect.shape = visibleText(untrusted["shape"].toString(effect.shape));
        recorded.effectOfTheTime = effect;
    }
    return recorded;
}

RequestEffect RecordedRequest::effectUnder(const QList<HarmlessShape> &ownShapes) const
{
    RequestEffect now = effectOf(request, ownShapes);
    if (!effectOfTheTime)
        return now;
    // The gateway saw more than the log holds, so its word stands unless a policy's own shape makes the difference.
    const auto isAmong = [](const QList<HarmlessShape> &shapes, const QString &name) {
        return std::ranges::find(shapes, name, &HarmlessShape::name) != shapes.end();
    };
    const QString &then = effectOfTheTime->harmless;
    const bool wasOwn = !then.isEmpty() && then != graphQlQueryShape && !isAmong(requestVocabulary().harmless, then);
    if (!wasOwn && !isAmong(ownShapes, now.harmless))
        return *effectOfTheTime;
    now.shape = effectOfTheTime->shape;
    return now;
}

} // namespace glovebox
