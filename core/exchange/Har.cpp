#include "base/InertJson.h"
#include "base/Version.h"
#include "exchange/Export.h"

#include <QUrl>

namespace glovebox {

namespace {

/// What HAR demands of a request and of a reply, and the log does not keep.
QJsonObject harMessage()
{
    return {{"httpVersion", "HTTP/1.1"},
            {"cookies", QJsonArray()},
            {"headers", QJsonArray()},
            {"headersSize", -1},
            {"bodySize", -1}};
}

QJsonObject harRequest(const TimelineEntry &entry)
{
    const QString method = entry.text("method").section(' ', 0, 0);
    // The log has the fields of the query and of the body in one list.
    const bool hasBody = !QStringList{"GET", "HEAD", "OPTIONS"}.contains(method);
    QJsonArray fields;
    QByteArrayList query;
    for (const QJsonValue field : entry.list("fields")) {
        const QString name = field["name"].toString();
        const QString value = field["value"].toString();
        QJsonObject parameter{{"name", name}, {"value", value}};
        if (field["file"].isString())
            parameter["fileName"] = field["file"];
        fields.append(parameter);
        query += QUrl::toPercentEncoding(name) + '=' + QUrl::toPercentEncoding(value);
    }
    const QString url = entry.text("url");
    const QString origin = url.section('/', 0, 2);
    QJsonObject request = harMessage();
    request["method"] = method;
    request["url"] = QString(QUrl::toPercentEncoding(origin, "/:[]") +
                             QUrl::toPercentEncoding(url.mid(origin.size()), "/:@!$&'()*+,;=") +
                             (hasBody || query.isEmpty() ? QByteArray() : '?' + query.join('&')));
    request["queryString"] = hasBody ? QJsonArray() : fields;
    if (const Event &body = entry.requestBody; body.seq != 0) {
        request["postData"] =
            QJsonObject{{"mimeType", body.texts.value("content_type")}, {"text", body.texts.value("body")}};
        request["bodySize"] = body.facts["bytes"].toInteger(-1);
    } else if (hasBody && !fields.isEmpty()) {
        request["postData"] = QJsonObject{{"mimeType", ""}, {"params", fields}};
    }
    if (const QString omitted = entry.text("omitted"); !omitted.isEmpty())
        request["comment"] = omitted;
    return request;
}

QJsonObject harResponse(const TimelineEntry &entry)
{
    const Event &body = entry.replyBody;
    QJsonObject content{{"size", body.facts["bytes"].toInteger()},
                        {"mimeType", body.texts.value("content_type", "x-unknown")}};
    if (body.seq != 0)
        content["text"] = body.texts.value("body");
    if (body.facts["truncated"].toBool())
        content["comment"] = "The text is cut.";
    QJsonObject response = harMessage();
    // Browsers write 0 for a request that got no reply, and read `_error` and `_transferSize`.
    response["status"] = entry.result.facts["status"].toInt();
    response["statusText"] = "";
    response["redirectURL"] = "";
    response["content"] = content;
    response["_transferSize"] = entry.result.facts["bytes_received"].toInteger();
    const QString error =
        entry.wasRefused() ? "Blocked by Glovebox. " + entry.text("reason") : entry.result.texts.value("error");
    if (!error.isEmpty())
        response["_error"] = error;
    return response;
}

QJsonObject harEntry(const TimelineEntry &entry)
{
    const qint64 duration =
        entry.result.seq == 0 ? 0 : std::max<qint64>(0, entry.result.moment() - entry.opening.moment());
    return {{"startedDateTime", timestampOf(entry.opening.moment())},
            {"time", duration},
            {"request", harRequest(entry)},
            {"response", harResponse(entry)},
            {"cache", QJsonObject()},
            {"timings", QJsonObject{{"send", 0}, {"wait", duration}, {"receive", 0}}},
            {"_glovebox",
             QJsonObject{{"seq", entry.opening.seq}, {"verdict", entry.verdictName()}, {"rule", entry.rule()}}}};
}

} // namespace

Result<> exportHar(SessionTimeline &timeline, const QString &path)
{
    QJsonArray requests;
    QJsonArray connections;
    for (const TimelineEntry &entry : timeline.entries()) {
        if (entry.is(EventKind::Network) && entry.opening.texts.contains("url"))
            requests.append(harEntry(entry));
        else if (entry.is(EventKind::Network))
            connections.append(entry.opening.toJson());
    }
    const QJsonObject log{
        {"version", "1.2"},
        {"creator", QJsonObject{{"name", "Glovebox"}, {"version", productVersion()}}},
        {"entries", requests},
        {"comment", "Headers and cookies are not recorded. _connections lists what was not read as HTTP."},
        {"_connections", connections}};
    OutputFile file(path);
    file.write(toInertJson(QJsonObject{{"log", log}}) + '\n');
    return file.finish();
}

} // namespace glovebox
