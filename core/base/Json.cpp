#include "base/Json.h"

#include <QJsonDocument>

namespace glovebox {

namespace {

bool isNestedTooDeeply(const QByteArray &json)
{
    int depth = 0;
    bool inString = false;
    bool escaped = false;
    for (const char c : json) {
        if (escaped)
            escaped = false;
        else if (inString && c == '\\')
            escaped = true;
        else if (c == '"')
            inString = !inString;
        else if (!inString && (c == '{' || c == '['))
            ++depth;
        else if (!inString && (c == '}' || c == ']'))
            --depth;
        if (depth > deepestJson)
            return true;
    }
    return false;
}

} // namespace

Result<QJsonValue> parseJson(const QByteArray &untrusted)
{
    if (untrusted.trimmed().isEmpty())
        return badInput("Expected JSON, but the input is empty.");
    if (isNestedTooDeeply(untrusted))
        return badInput("The JSON is nested more than %1 levels deep.", deepestJson);
    QJsonParseError error;
    const QJsonDocument document = QJsonDocument::fromJson(untrusted, &error);
    if (error.error != QJsonParseError::NoError)
        return badInput("Malformed JSON at byte %1: %2.", error.offset, error.errorString());
    return document.isArray() ? QJsonValue(document.array()) : QJsonValue(document.object());
}

Result<QJsonObject> parseJsonObject(const QByteArray &untrusted)
{
    GB_LET(const QJsonValue value, parseJson(untrusted));
    if (!value.isObject())
        return badInput("Expected a JSON object, but got a list.");
    return value.toObject();
}

QByteArray toJson(const QJsonValue &value)
{
    if (value.isObject())
        return QJsonDocument(value.toObject()).toJson(QJsonDocument::Compact);
    // QJsonDocument writes only objects and lists.
    const QByteArray wrapped = QJsonDocument(QJsonArray{value}).toJson(QJsonDocument::Compact);
    return wrapped.sliced(1, wrapped.size() - 2);
}

QStringList toStringList(const QJsonValue &array)
{
    QStringList strings;
    for (const auto &item : array.toArray())
        strings += item.toString();
    return strings;
}

QJsonArray toJsonPoints(const QList<QPoint> &points)
{
    QJsonArray list;
    for (const QPoint point : points)
        list.append(QJsonArray{point.x(), point.y()});
    return list;
}

} // namespace glovebox
