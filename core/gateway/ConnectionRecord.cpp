#include "gateway/ConnectionRecord.h"

#include "gateway/pipeline/SecretGuard.h"
#include "policy/Pattern.h"
#include "policy/SensitiveContent.h"

#include <QJsonArray>

#include <algorithm>

namespace glovebox {

namespace {

bool isConfidential(const Field &field)
{
    static const QString words = "pass(w|phrase|code)|(new|old|user|confirm)pass|psw|pwd|secret|token|cookie|"
                                 "credential|authoriz|api.?key|session";
    static const Pattern name = *Pattern::compile(
        words + "|kennwort|contrase|senha|(^|[^a-z])(pass|pw|pin|otp|totp|cvv|cvc|auth|key|sig|jwt|code)($|[^a-z])",
        "i");
    static const Pattern camelCaseEnd = *Pattern::compile("[a-z](Pass|Pw|Pin|Otp|Cvv|Cvc)$");
    // A form or JSON inside a field.
    static const Pattern nested = *Pattern::compile("(" + words + R"()\w*("?\s*[:=>]))", "i");
    // As in auth[username]: a person needs to see who signs in.
    static const Pattern account = *Pattern::compile(R"(\Aauth\.(user(name)?|login|email|db|driver|server)\z)", "i");
    const QByteArray value = field.value.toUtf8();
    return (name.isFoundIn(field.name) && !account.isFoundIn(field.name)) || camelCaseEnd.isFoundIn(field.name) ||
           nested.isFoundInBytes(value) || std::ranges::any_of(sensitiveContentKinds(), [&](const QString &kind) {
               return containsSensitive(kind, value);
           });
}

} // namespace

ShownRequest ShownRequest::of(const Request &request, qsizetype maxFields, qsizetype maxValueLength)
{
    constexpr qsizetype maxNameLength = 100;
    constexpr qsizetype maxUrlLength = 1000;
    ShownRequest shown{elided(request.possibleMethods().join(" as "), maxNameLength),
                       elided(request.url(), maxUrlLength)};
    shown.opensWebSocket = request.opensWebSocket;
    QStringList omissions{request.unreadable};
    QList<Field> fields;
    for (const int rank : {-1, 0, 1}) {
        std::ranges::copy_if(request.fields, std::back_inserter(fields),
                             [rank](const Field &field) { return int(field.isFolded) - int(field.isTyped) == rank; });
    }
    for (Field field : fields.mid(0, maxFields)) {
        if (!field.value.isEmpty() && (field.isFolded || field.isPassword || isConfidential(field)))
            field.value = "(hidden)";
        // JSON or XML that is sent as a form has its values in what reads as a name.
        if (std::ranges::any_of(field.name, [](QChar c) { return c == '{' || c == '"' || c == '<'; }))
            field = {"(hidden)", "(hidden)"};
        if (field.value.size() > maxValueLength || field.name.size() > maxNameLength)
            omissions += "Long fields are cut.";
        field.name = elided(field.name, maxNameLength);
        field.value = elided(field.value, maxValueLength);
        shown.fields += field;
    }
    if (request.fields.size() > maxFields)
        omissions += formatted("%1 more fields are not shown.", request.fields.size() - maxFields);
    omissions.removeDuplicates();
    shown.omitted = omissions.join(' ').trimmed();
    return shown;
}

QJsonObject ShownRequest::toJson() const
{
    QJsonArray list;
    for (const Field &field : fields) {
        QJsonObject json{{"name", field.name}, {field.isFile ? "file" : "value", field.value}};
        if (field.isTyped || field.isFolded)
            json[field.isTyped ? "typed" : "folded"] = true;
        list += json;
    }
    QJsonObject json{{"method", method}, {"url", url}};
    if (!list.isEmpty())
        json["fields"] = list;
    if (!omitted.isEmpty())
        json["omitted"] = omitted;
    if (opensWebSocket)
        json["websocket"] = true;
    return json;
}

QJsonObject ConnectionRecord::toJson() const
{
    QJsonObject json = request ? request->toJson() : QJsonObject();
    json["attempt"] = number;
    json["protocol"] = protocol;
    json["host"] = endpoint.host;
    json["port"] = endpoint.port;
    json["reason"] = decision.reason;
    if (!secrets.isEmpty())
        json["secrets"] = QJsonArray::fromStringList(secrets);
    if (request)
        json["classified"] = true;
    if (!harmless.isEmpty())
        json["harmless"] = harmless;
    if (write) {
        json["write"] = true;
        json["headline"] = write->headline;
        json["shape"] = write->shape;
    }
    if (write && write->step != 0)
        json["step"] = write->step;
    if (answer && !answer->request.isEmpty())
        json["request"] = answer->request;
    return decision.addedTo(json);
}

QJsonObject ConnectionOutcome::toJson() const
{
    QJsonObject json{{"attempt", number}, {"bytes_sent", bytesSent}, {"bytes_received", bytesReceived}};
    if (status != 0)
        json["status"] = status;
    if (!error.isEmpty())
        json["error"] = error;
    if (metBotCheck)
        json["bot_check"] = true;
    return json;
}

} // namespace glovebox
