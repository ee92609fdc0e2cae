#include "http/AgentExchange.h"

#include "base/Json.h"
#include "base/Url.h"

namespace glovebox {

AgentMessage AgentMessage::response(int status, const QByteArray &contentType, const QByteArray &body)
{
    AgentMessage message{{.status = status}, body};
    if (!contentType.isEmpty())
        message.head.set("Content-Type", contentType);
    return message;
}

AgentMessage AgentMessage::json(int status, const QJsonValue &value)
{
    return response(status, "application/json", toJson(value));
}

AgentMessage AgentMessage::error(int status, const QString &message)
{
    return json(status, QJsonObject{{"error", QJsonObject{{"message", message}}}});
}

AgentMessage AgentMessage::wrongMethod(const QByteArray &allowed)
{
    AgentMessage refusal = error(405, formatted("This route takes %1.", allowed));
    refusal.head.set("Allow", allowed);
    return refusal;
}

AgentMessage AgentMessage::unknownRoute()
{
    return error(404, formatted("There is no such route. %1 lists them.", openApiPath));
}

QStringList AgentMessage::route() const
{
    const QString path = Url::ofTarget(head.target).path;
    return path.startsWith(sandboxesPath) ? path.section('/', 3).split('/', Qt::SkipEmptyParts) : QStringList();
}

QByteArray AgentMessage::token() const
{
    if (isForCdp())
        return route().value(2).toUtf8();
    const QByteArrayList words = head.value("Authorization").simplified().split(' ');
    return words.size() == 2 && words[0].toLower() == "bearer" ? words[1] : QByteArray();
}

Message AgentMessage::pack() const
{
    QJsonArray headers;
    for (const auto &[name, value] : head.headers)
        headers.append(QJsonArray{QString::fromLatin1(name), QString::fromLatin1(value)});
    return {{{"method", QString::fromLatin1(head.method)},
             {"target", QString::fromLatin1(head.target)},
             {"status", head.status},
             {"headers", headers}},
            body};
}

AgentMessage AgentMessage::unpack(const Message &message)
{
    const auto bytes = [](const QJsonValue &text) { return text.toString().toLatin1(); };
    const QJsonObject &packed = message.json;
    HttpHead head{bytes(packed["method"]), bytes(packed["target"]), packed["status"].toInt()};
    for (const QJsonValue header : packed["headers"].toArray())
        head.headers.emplace_back(bytes(header[0]), bytes(header[1]));
    return {head, message.blob};
}

} // namespace glovebox
